"""The paper's figures, examples and conclusions."""

from typing import NamedTuple

CITATION = 'WenXin Dong, "Ranked Keywords to Story Generation" (Stanford CS224N project report)'
TRAINING_STORIES, TEST_STORIES = 42_132, 5_555

MEASURES = ("perplexity", "rbo_paper", "coverage_paper", "repeat4", "distinct4", "words")
TABLE_2 = {
    row: dict(zip(MEASURES, figures, strict=True))
    for row, figures in {
        "seq2seq": (21.6, 0.708, 0.717, 0.834, 0.594, 46.5),
        "zero-shot-weighted": (12.54, 0.048, 0.063, 0.373, 0.514, 86.68),
        "zero-shot-synonyms": (12.19, 0.041, 0.046, 0.332, 0.526, 87.56),
        "low-resource": (28.84, 0.220, 0.255, 0.206, 0.941, 34.90),
        "low-resource-weighted": (32.67, 0.261, 0.296, 0.197, 0.959, 35.41),
        "low-resource-synonyms": (33.22, 0.259, 0.298, 0.184, 0.949, 34.70),
        "fine-tuned": (23.99, 0.646, 0.708, 0.115, 0.958, 45.50),
        "fine-tuned-weighted": (26.16, 0.666, 0.729, 0.144, 0.962, 45.43),
        "fine-tuned-pop": (26.02, 0.671, 0.738, 0.124, 0.962, 45.43),
        "fine-tuned-synonyms": (25.74, 0.681, 0.746, 0.142, 0.962, 45.50),
    }.items()
}

CASES = {
    "table-4": "thought take safely paranoid nervous made luckily grace flight crashes",
    "table-6": "week test studying relieved Katie got class",
    "table-7": "woke wished vomiting snowstorm school running instead ill hurricane day",
    "table-8": "walked turned park hot got go",
}


class Conclusion(NamedTuple):
    """That a measure is higher in one row than in another (1), lower (-1), or no different (0)."""

    statement: str
    measure: str
    row: str
    other: str
    sign: int


_COVERAGE, _TUNED, _LOW = "coverage_paper", "fine-tuned", "low-resource"
_WEIGHTED, _POP, _SYNONYMS = (f"{_TUNED}-{attribute}" for attribute in ("weighted", "pop", "synonyms"))
CONCLUSIONS = (
    Conclusion("Fine-tuning uses more keywords than PPLM alone", _COVERAGE, _TUNED, "zero-shot-weighted", 1),
    Conclusion("Fine-tuning uses more keywords than 200 examples do", _COVERAGE, _TUNED, _LOW, 1),
    Conclusion("PPLM does not help the zero-shot model", _COVERAGE, "zero-shot-weighted", "zero-shot", 0),
    Conclusion("PPLM helps the low-resource model use keywords", _COVERAGE, f"{_LOW}-synonyms", _LOW, 1),
    Conclusion("PPLM costs the low-resource model fluency", "perplexity", f"{_LOW}-synonyms", _LOW, 1),
    Conclusion("PPLM helps the fine-tuned model use keywords", _COVERAGE, _SYNONYMS, _TUNED, 1),
    Conclusion("PPLM raises the fine-tuned model's RBO", "rbo_paper", _SYNONYMS, _TUNED, 1),
    Conclusion("PPLM costs the fine-tuned model fluency", "perplexity", _WEIGHTED, _TUNED, 1),
    Conclusion("PPLM makes the fine-tuned model repeat itself", "repeat4", _WEIGHTED, _TUNED, 1),
    Conclusion("Popping lessens repetition", "repeat4", _POP, _WEIGHTED, -1),
    Conclusion("Popping raises coverage", _COVERAGE, _POP, _WEIGHTED, 1),
    Conclusion("Synonyms raise coverage", _COVERAGE, _SYNONYMS, _POP, 1),
    Conclusion("Synonyms lower perplexity", "perplexity", _SYNONYMS, _POP, -1),
    Conclusion("The Bi-LSTM's RBO is above the chosen system's", "rbo_paper", "seq2seq", _SYNONYMS, 1),
    Conclusion("The Bi-LSTM repeats itself more", "repeat4", "seq2seq", _TUNED, 1),
)
