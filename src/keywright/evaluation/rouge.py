"""ROUGE against each request's reference, as written and with the keywords removed."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from keywright.evaluation.intervals import Sample, Score
from keywright.evaluation.locating import keyword_forms
from keywright.evaluation.pairing import Pair
from keywright.rules.text import fold_characters, split_sentences

ROUGE_TYPES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-L"}
ROUGE_METHOD = (
    "F1 from rouge-score, with stemming; ROUGE-L is its rougeLsum, over sentences found by rule. Without keywords: "
    "every whole occurrence of each keyword, in any case and whatever the punctuation, is first removed from both texts"
)


def rouge_scores(pairs: Sequence[Pair], *, remove_keywords: bool) -> dict[str, Score]:
    return {name: sample.score() for name, sample in rouge_samples(pairs, remove_keywords=remove_keywords).items()}


def rouge_samples(pairs: Sequence[Pair], *, remove_keywords: bool) -> dict[str, Sample]:
    """Over the requests that have a reference. A missing text scores zero."""
    rows = []
    for pair in pairs:
        if pair.request.reference is not None:
            removed = [form for forms in keyword_forms(pair.request) for form in forms] if remove_keywords else []
            reference = _prepared(pair.request.reference, removed)
            rows.append([_f1(reference, _prepared(text or "", removed)) for text in pair.texts])
    if not rows:
        return {}
    means = {name: [fmean(draft[name] for draft in row) for row in rows] for name in ROUGE_TYPES}
    return {name: Sample.percentage(values, share=False) for name, values in means.items()}


def _prepared(text: str, removed: Sequence[str]) -> str:
    """One sentence a line. Phrases are removed as ROUGE reads words: runs of a to z and digits, in lower case."""
    text = "\n".join(split_sentences(fold_characters(text))).lower()
    phrases = filter(None, (re.findall("[a-z0-9]+", phrase.lower()) for phrase in removed))
    for words in sorted(phrases, key=len, reverse=True):
        pattern = f"(?<![a-z0-9]){'[^a-z0-9]+'.join(words)}(?![a-z0-9])"
        text = re.sub(pattern, lambda match: "\n" if "\n" in match.group() else " ", text)
    return text


@lru_cache(maxsize=8192)
def _f1(reference: str, text: str) -> dict[str, float]:
    return {name: score.fmeasure for name, score in _scorer().score(reference, text).items()}


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # Left to choose its tokenizer, the scorer logs a line, and so configures the caller's root logger.
    return RougeScorer(list(ROUGE_TYPES), tokenizer=DefaultTokenizer(use_stemmer=True))
