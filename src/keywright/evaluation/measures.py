"""The ranked-keywords paper's measures: fluency, keyword coverage, rank-biased overlap, repetition and length."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keywright.evaluation.fluency import Fluency, Passage
from keywright.evaluation.intervals import Sample
from keywright.evaluation.locating import keyword_forms, keyword_spans
from keywright.evaluation.pairing import Pair
from keywright.keywords.importance import ranked_words
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords
from keywright.rules.request import Request
from keywright.rules.text import count_words, normalize

if TYPE_CHECKING:
    from keywright.evaluation.judge import Judge

JUDGE = "openai-community/gpt2-medium"
RBO_METHOD = "p = 1 (average overlap), to the depth of the shorter list, as in the rbo package by default"


class Measure(NamedTuple):
    title: str
    spec: str  # the format of its figures


TEXT_MEASURES = {
    "perplexity": Measure("Perplexity", ".2f"),
    "mean_perplexity": Measure("Mean perplexity", ".2f"),
    "seam": Measure("Seam", ".2f"),
    "rbo_paper": Measure("RBO (RAKE)", ".3f"),
    "rbo_importance": Measure("RBO (importance)", ".3f"),
    "coverage_paper": Measure("Coverage (RAKE)", ".3f"),
    "coverage": Measure("Coverage (plain)", ".3f"),
    "repeat4": Measure("Repeat-4", ".3f"),
    "distinct4": Measure("Distinct-4", ".3f"),
    "words": Measure("Words", ".1f"),
}


_Part = tuple[float, float]
_NOT_COUNTED = (0.0, 0.0)


def load_judge(name: str, device: str | None) -> "Judge":
    from keywright.evaluation.judge import Judge  # which imports torch

    return Judge(name, device)


def passages(pairs: Sequence[Pair]) -> list[Passage]:
    """What there is to judge, each once."""
    found = (_passage(pair.request, text) for pair in pairs for text in pair.texts if text is not None)
    return [passage for passage in dict.fromkeys(found) if passage.text]


def text_samples(pairs: Sequence[Pair], readings: Mapping[Passage, Fluency] | None = None) -> dict[str, Sample]:
    """The measures that apply to any of the requests. A missing text misses its keywords, and is not otherwise read."""

    def over_drafts(part: Callable[[Request, str | None], _Part]) -> np.ndarray:
        return np.array([np.mean([part(pair.request, text) for text in pair.texts], axis=0) for pair in pairs])

    def of_texts(measure: Callable[[str], float]) -> np.ndarray:
        return over_drafts(lambda _, text: _NOT_COUNTED if text is None else (measure(text), 1))

    def coverage(part: Callable[[Request, str | None], _Part]) -> Sample:
        """Where each text has all of its keywords or none, this is a share of the requests."""
        parts = over_drafts(part)
        return Sample(parts, whole=1 if np.isin(parts[:, 0], (0, 1)).all() else None)

    def of_readings(part: Callable[[Fluency], _Part]) -> np.ndarray:
        def read(request: Request, text: str | None) -> _Part:
            reading = readings.get(_passage(request, text)) if readings and text else None
            return part(reading) if reading and reading.tokens else _NOT_COUNTED

        return over_drafts(read)

    samples = {
        "perplexity": Sample(of_readings(lambda read: (read.surprisal, read.tokens)), np.exp),
        "mean_perplexity": Sample(of_readings(lambda read: (np.exp(read.surprisal / read.tokens), 1))),
        "seam": Sample(of_readings(lambda read: (sum(read.seams), len(read.seams)))),
        "rbo_paper": Sample(over_drafts(partial(_overlap, paper_keywords))),
        "rbo_importance": Sample(over_drafts(partial(_overlap, ranked_words))),
        "coverage_paper": coverage(_paper_coverage),
        "coverage": coverage(_plain_coverage),
        "repeat4": Sample(of_texts(lambda text: len(set(grams := _four_grams(text))) < len(grams)), whole=1),
        "distinct4": _distinct_four_grams(pairs),
        "words": Sample(of_texts(count_words)),
    }
    return {name: sample for name, sample in samples.items() if sample.parts[:, 1].any()}


def rank_biased_overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """Webber, Moffat and Zobel (2010) at p = 1: the mean, over depths d, of the share of the top d that is common."""
    depths = range(1, min(len(first), len(second)) + 1)
    return fmean(len(set(first[:depth]) & set(second[:depth])) / depth for depth in depths) if depths else 0.0


# A reproduction measures each text again whenever it rewrites its report.
@lru_cache(maxsize=16384)
def _passage(request: Request, text: str) -> Passage:
    return Passage(plain := normalize(text), keyword_spans(request, plain))


@lru_cache(maxsize=16384)
def _ranked(ranking: Callable[[str], list[str]], text: str) -> list[str]:
    return [word.lower() for word in ranking(normalize(text))]


def _overlap(ranking: Callable[[str], list[str]], request: Request, text: str | None) -> _Part:
    if request.reference is None:
        wanted = [normalize(keyword.text).lower() for keyword in request.by_weight()]
    else:
        wanted = _ranked(ranking, request.reference)
    return (rank_biased_overlap(wanted[:MOST_KEYWORDS], _ranked(ranking, text or "")), 1) if wanted else _NOT_COUNTED


def _paper_coverage(request: Request, text: str | None) -> _Part:
    extracted = _ranked(paper_keywords, text or "")[: max(MOST_KEYWORDS, len(request.keywords))]
    covered = [any(normalize(form).lower() in extracted for form in forms) for forms in keyword_forms(request)]
    return (fmean(covered), 1) if covered else _NOT_COUNTED


def _plain_coverage(request: Request, text: str | None) -> _Part:
    return (len(_passage(request, text or "").spans) / len(request.keywords), 1) if request.keywords else _NOT_COUNTED


def _four_grams(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"[\w']+", normalize(text).lower())
    return [tuple(words[start : start + 4]) for start in range(len(words) - 3)]


def _distinct_four_grams(pairs: Sequence[Pair]) -> Sample:
    """Resampling texts would repeat them, and so lower this measure. Instead each request is credited with the 4-grams
    that leaving it out would lose, as in a jackknife, and with an equal share of the rest."""
    grams = [[gram for text in pair.texts for gram in _four_grams(text or "")] for pair in pairs]
    holders = Counter(gram for held in grams for gram in set(held))
    shared = sum(count > 1 for count in holders.values()) / max(sum(map(bool, grams)), 1)
    parts = [(sum(holders[gram] == 1 for gram in set(held)) + shared * bool(held), len(held)) for held in grams]
    return Sample(np.array(parts, dtype=float), partial(np.minimum, 1))
