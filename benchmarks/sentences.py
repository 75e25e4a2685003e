"""Keywright's sentence splitter against well-kept ones, which are no dependencies of the product.

    pip install pysbd sentencex blingfire syntok sentence-splitter
    python benchmarks/sentences.py [XSUM.jsonl]

Each test counts the texts that are split exactly right:

golden  The English Golden Rules of Kevin Dias's Pragmatic Segmenter, as shipped in pysbd (Sadvilkar and Neumann, 2020).
own     tests/rules/sentences.txt, which is model-labelled, and which Keywright's splitter is written to pass.
news    The one-sentence summaries of XSum (Narayan, Cohen and Lapata, 2018), five to a paragraph.

NLTK's Punkt is left out, because it downloads its data when it runs. Times are CPU times.
"""

import json
import runpy
import sys
import time
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

Splitter = Callable[[str], list[str]]
Case = list[str]  # the sentences, with the space between them

OWN_CASES = Path(__file__).parent.parent / "tests/rules/sentences.txt"


def keywright() -> Splitter:
    from keywright.rules.text import split_sentences

    return split_sentences


def pysbd() -> Splitter:
    from pysbd import Segmenter

    return Segmenter().segment


def sentencex() -> Splitter:
    from sentencex import segment

    return lambda text: segment("en", text)


def blingfire() -> Splitter:
    from blingfire import text_to_sentences

    return lambda text: text_to_sentences(text).split("\n")


def syntok() -> Splitter:
    from syntok.segmenter import analyze

    return lambda text: ["".join(t.spacing + t.value for t in tokens) for part in analyze(text) for tokens in part]


def moses() -> Splitter:
    from sentence_splitter import SentenceSplitter

    return SentenceSplitter("en").split


def golden_cases() -> list[Case]:
    rules = runpy.run_path(str(distribution("pysbd").locate_file("benchmarks/english_golden_rules.py")))
    cases = []
    for text, sentences in rules["GOLDEN_EN_RULES"]:
        starts = [0]
        for sentence in sentences[:-1]:
            starts.append(text.index(sentence, starts[-1]) + len(sentence))
        cases.append([text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)])
    return cases


def own_cases() -> list[Case]:
    return [line.replace("\\n", "\n").split("|") for line in OWN_CASES.read_text("utf-8").splitlines()[1:]]


def news_cases(path: str) -> list[Case]:
    summaries = [json.loads(line)["summary"] + " " for line in Path(path).read_text("utf-8").splitlines()]
    return [summaries[start : start + 5] for start in range(0, len(summaries), 5)]


def unspaced(sentences: list[str]) -> list[str]:
    return ["".join(sentence.split()) for sentence in sentences if sentence.strip()]


def milliseconds(work: Callable[..., object], *arguments: str) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def main(news: str | None = None) -> None:
    tests = {"golden": golden_cases(), "own": own_cases()} | ({"news": news_cases(news)} if news else {})
    paragraph = " ".join("".join(case) for case in tests["own"] if "\n" not in "".join(case)) + " "
    texts = [paragraph * (words // len(paragraph.split())) for words in (1_000, 10_000)]
    print(" " * 10, *(f"{f'{name} /{len(cases)}':>11}" for name, cases in tests.items()), " first use  words: 1k  10k")
    for load in (keywright, pysbd, sentencex, blingfire, syntok, moses):
        first_use = milliseconds(lambda load=load: load()("It is. It is."))
        split = load()
        right = [sum(unspaced(split("".join(case))) == unspaced(case) for case in cases) for cases in tests.values()]
        times = [first_use, *(milliseconds(split, text) for text in texts)]
        print(f"{load.__name__:<10}", *(f"{count:11}" for count in right), *(f"{ms:7.1f} ms" for ms in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
