"""Every score of one system's results, with what is needed to read them, and its differences from another's."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal

from keywright.errors import MissingExtraError
from keywright.evaluation import intervals
from keywright.evaluation.control import Breakdown, control_samples, position_breakdown
from keywright.evaluation.intervals import Difference, Sample, Score, paired_difference
from keywright.evaluation.locating import aimed_at_reference
from keywright.evaluation.measures import RBO_METHOD, passages, text_samples
from keywright.evaluation.pairing import Pair, Pairing
from keywright.evaluation.rouge import ROUGE_METHOD, rouge_samples
from keywright.extras import require
from keywright.keywords.counting import Counting
from keywright.version import __version__

if TYPE_CHECKING:
    from keywright.evaluation.judge import Judge

Targets = Literal["request", "reference"]
_IDS_NAMED = 3


@dataclass(frozen=True)
class Evaluation:
    method: str
    scores: dict[str, Score]
    rouge: dict[str, Score]
    rouge_without_keywords: dict[str, Score]
    measures: dict[str, Score]
    by_tenth: Breakdown
    counts: dict[str, int]
    settings: dict[str, Any]
    notes: list[str]
    samples: dict[str, dict[str, Sample]] = field(repr=False)  # behind the four groups of scores, by their names

    def to_dict(self) -> dict[str, Any]:
        plain = {name: score.value for name, score in (self.scores | self.measures).items()}
        return plain | {name: value for name, value in asdict(self).items() if name != "samples"}

    def less(self, other: "Evaluation") -> dict[str, dict[str, Difference]]:
        """The paired difference in each score that both have, given that they answer the same requests."""
        return {
            group: {
                name: paired_difference(sample, other.samples[group][name])
                for name, sample in samples.items()
                if name in other.samples[group]
            }
            for group, samples in self.samples.items()
        }


def evaluate(
    pairing: Pairing, counting: Counting = "contract", targets: Targets = "request", judge: "Judge | None" = None
) -> Evaluation:
    """Score the texts alone: what a result says of its own keywords and length is not read."""
    if counting == "paper":
        require("the paper's way of counting words", "nltk", extra="evaluate")
    pairs = pairs_aimed_at_references(pairing.pairs, counting) if targets == "reference" else pairing.pairs
    counts = _counts(pairs, pairing)
    notes = _notes(counts, pairing)
    settings = {
        "counting": counting,
        "targets": targets,
        "rbo": RBO_METHOD,
        **scoring_settings(),
        "models": _distinct(result.get("model") for result in pairing.results),
        "revisions": _distinct(result.get("revision") for result in pairing.results),
        "decoding": _distinct(map(_decoding, pairing.results)),
    }
    samples = {"scores": control_samples(pairs, counting), "rouge": {}, "rouge_without_keywords": {}}
    claimed = sum(result.get("satisfied") is True and not result.get("request") for result in pairing.results)
    met = samples["scores"]["position"].score().value == 100 or counts["failed"] or counts["missing"]
    if claimed == counts["texts"] and not met and (counting, targets) == ("contract", "request"):
        notes.append("the results claim to meet rules that they miss here; if `batch` had flags, repeat them")
    if counts["with_reference"]:
        try:
            require("ROUGE", "rouge_score", extra="evaluate")
        except MissingExtraError as error:
            notes.append(str(error))
        else:
            samples["rouge"] = rouge_samples(pairs, remove_keywords=False)
            samples["rouge_without_keywords"] = rouge_samples(pairs, remove_keywords=True)
            settings |= rouge_settings()
    readings = {}
    if judge:
        readings = dict(judge.read(passages(pairs)))
        settings |= {"judge": judge.name, "judge_revision": judge.revision}
        if long := sum(reading.windows > 1 for reading in readings.values()):
            notes.append(f"texts of over {judge.window:,} tokens, judged whole in overlapping windows: {long:,}")
    samples["measures"] = text_samples(pairs, readings)
    methods = _distinct(result.get("method") for result in pairing.results if not result.get("error"))
    return Evaluation(
        method=", ".join(map(str, methods)) or "unknown",
        **{group: {name: sample.score() for name, sample in named.items()} for group, named in samples.items()},
        by_tenth=position_breakdown(pairs, counting),
        counts=counts,
        settings=settings,
        notes=notes,
        samples=samples,
    )


def pairs_aimed_at_references(pairs: Sequence[Pair], counting: Counting) -> list[Pair]:
    return [replace(pair, request=aimed_at_reference(pair.request, counting)) for pair in pairs]


def scoring_settings() -> dict[str, Any]:
    bootstrap = {"confidence": intervals.CONFIDENCE, "resamples": intervals.RESAMPLES, "seed": intervals.SEED}
    return {"intervals": intervals.INTERVALS, "bootstrap": bootstrap, "keywright": __version__}


def rouge_settings() -> dict[str, Any]:
    return {"rouge": ROUGE_METHOD, "rouge_score": version("rouge-score")}


def _counts(pairs: Sequence[Pair], pairing: Pairing) -> dict[str, int]:
    requests = [pair.request for pair in pairs]
    return {
        "requests": len(pairs),
        "texts": sum(text is not None for pair in pairs for text in pair.texts),
        "failed": len(pairing.failed),
        "missing": len(pairing.missing),
        "surplus": len(pairing.surplus),
        "with_drafts": sum(len(pair.texts) > 1 for pair in pairs),
        "with_keywords": sum(bool(request.keywords) for request in requests),
        "with_position": sum(any(keyword.position for keyword in request.keywords) for request in requests),
        "with_length": sum(request.words is not None for request in requests),
        "with_reference": sum(request.reference is not None for request in requests),
    }


def _notes(counts: dict[str, int], pairing: Pairing) -> list[str]:
    notes = [
        f"{what}: {len(ids):,} ({', '.join(ids[:_IDS_NAMED])}{', ...' * (len(ids) > _IDS_NAMED)})"
        for what, ids in [
            ("requests that failed, counted as misses", pairing.failed),
            ("requests that lack a result, counted as misses", pairing.missing),
            ("ids of results that answer no request, not scored", pairing.surplus),
        ]
        if ids
    ]
    if counts["with_drafts"]:
        notes.append(f"requests with several drafts, each scored by their mean: {counts['with_drafts']:,}")
    for what, name in [
        ("no keyword, so any text meets Include", "with_keywords"),
        ("no position, so including their keywords meets Position", "with_position"),
        ("no length, so any text meets Length", "with_length"),
    ]:
        if unasked := counts["requests"] - counts[name]:
            notes.append(f"requests that set {what}: {unasked:,}")
    return notes


def _decoding(result: dict[str, Any]) -> Any:
    settings = result.get("settings")
    return {name: value for name, value in settings.items() if name != "words"} if isinstance(settings, dict) else None


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value, sort_keys=True): value for value in values if value is not None}.values())
