"""Whatever a reproduction has on disk, measured, and how it differs from the paper. No model is loaded."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from keywright.engines.manifest import read_manifest
from keywright.evaluation.fluency import Fluency, Passage
from keywright.evaluation.intervals import Difference, Sample, paired_difference
from keywright.evaluation.measures import passages, text_samples
from keywright.evaluation.pairing import Pair, text_of
from keywright.files.journal import Journal
from keywright.papers.models import with_defaults
from keywright.papers.ranked import published
from keywright.papers.ranked.systems import (
    MODELS,
    SYSTEMS,
    USUAL,
    Begun,
    Study,
    System,
    begun_systems,
    journal,
    paper_settings,
)
from keywright.papers.reports import changes
from keywright.rules.parsing import parse_request

_BILSTM_SETTINGS = ("minutes", "max_steps", "width", "vocabulary", "dropout", "batch_size")
_DEPARTURES = (
    "PPLM steps against the gradient and has the KL term in its loss, as PPLM's own code does. The paper's equations "
    "add the gradient, which would steer away from the keywords.",
    "The paper does not give RBO's p, nor say how it averages perplexity or counts a story's words.",
    "Each request has its own seed, the same in every row. The paper used one seed for all, so its zero-shot stories "
    "are nearly identical, and their Distinct-4 is low.",
    "The Bi-LSTM is not OpenNMT's. Where the paper gives no size for it, OpenNMT's default is called the paper's.",
    "Obscene synonyms are left out of the bag of words.",
    "Table 3, the paper's human rating, is not made here. `keywright rate` writes its sheets from these rows.",
)


def answered(out: Path, system: System) -> tuple[list[Pair], list[dict[str, Any]]]:
    """The first requests, as far as each has a result, so that any two rows are paired as far as the shorter goes."""
    by_id = {result.get("id"): result for result in journal(out, "rows", system)}
    records = list(takewhile(lambda record: record["id"] in by_id, Journal(out / "requests.jsonl")))
    pairs = [Pair(parse_request(record), (text_of(by_id[record["id"]]),)) for record in records]
    return pairs, [by_id[record["id"]] for record in records]


def stored_readings(out: Path, judge: str) -> dict[Passage, Fluency]:
    """Those of every row, since rows that share seeds often write the same story."""
    return {
        Passage(record["text"], tuple(map(tuple, record["spans"]))): Fluency(**record["fluency"])
        for path in out.glob("judged/*.jsonl")
        for record in Journal(path)
        if record["judge"] == judge
    }


class Written:
    """A system's texts and their measures."""

    def __init__(self, out: Path, begun: Begun, known: dict[Passage, Fluency]) -> None:
        self.system, size, self.origin = begun
        self.pairs, self.results = answered(out, self.system)
        self.cases = {case.get("id"): case for case in journal(out, "cases", self.system)}
        self.judging_seconds = sum(record["seconds"] for record in journal(out, "judged", self.system))
        unjudged = sum(passage not in known for passage in passages(self.pairs))
        self._readings = {} if unjudged else known
        self._samples = text_samples(self.pairs, self._readings) if self.pairs else {}
        self.scores = {name: sample.score() for name, sample in self._samples.items()}
        lacking = {
            f"of {size:,} stories not written": size - len(self.pairs),
            "of the paper's examples not written": (len(published.CASES) - len(self.cases)) * self.system.shows_cases,
            "not judged for perplexity": unjudged,
        }
        self.gaps = "; ".join(f"{count:,} {what}" for what, count in lacking.items() if count > 0)

    def less(self, other: "Written", measures: Sequence[str]) -> dict[str, Difference]:
        """The paired difference in each of these measures that both have."""
        ours, theirs = self._first(len(other.pairs)), other._first(len(self.pairs))
        return {name: paired_difference(ours[name], theirs[name]) for name in measures if name in ours.keys() & theirs}

    def _first(self, size: int) -> dict[str, Sample]:
        return self._samples if size >= len(self.pairs) else text_samples(self.pairs[:size], self._readings)


class Findings:
    def __init__(self, out: Path, study: Study) -> None:
        self.study, begun, known = study, begun_systems(out), stored_readings(out, study.judge)
        variants = sorted(
            begun.keys() - SYSTEMS, key=lambda name: (name.rpartition("-")[0], begun[name].system.setting)
        )
        written = {name: Written(out, begun[name], known) for name in [*SYSTEMS, *variants] if name in begun}
        self.rows = {name: row for name, row in written.items() if row.pairs}
        self.table = [row for name, row in self.rows.items() if name in SYSTEMS]
        self.models = {name: manifest for name in MODELS if (manifest := read_manifest(out / "models" / name))}
        self.missing = {name: "not begun" for name in USUAL if name not in begun}
        self.missing |= {name: row.gaps for name, row in written.items() if row.gaps}
        self.conclusions: dict[published.Conclusion, Difference | None] = {}
        for conclusion in published.CONCLUSIONS:
            row, other = self.rows.get(conclusion.row), self.rows.get(conclusion.other)
            self.conclusions[conclusion] = (
                row.less(other, [conclusion.measure]).get(conclusion.measure) if row and other else None
            )

    def departures(self) -> Iterator[str]:
        if sizes := [len(row.pairs) for row in self.table]:
            yield (
                f"A row has {' to '.join(f'{size:,}' for size in sorted({min(sizes), max(sizes)}))} of the test file's "
                f"{self.study.test_stories:,} stories (paper: all {published.TEST_STORIES:,} of its own split). "
                "Distinct-4 falls as stories are added, so compare it only between rows of one size."
            )
        for name, model in self.models.items():
            stated = paper_settings(name)
            compared = _BILSTM_SETTINGS if name == "seq2seq" else ("minutes", "max_steps", "epochs", *stated, "model")
            used, paper = with_defaults(model.recipe, model.settings), with_defaults(model.recipe, stated)
            if changed := changes(used, {setting: paper[setting] for setting in compared}):
                yield f"{MODELS[name]} model: {changed}."
            if (
                name not in ("zero-shot", "low-resource")
                and (count := model.run["records"]) != published.TRAINING_STORIES
            ):
                yield f"{MODELS[name]} model: {count:,} training stories (paper: {published.TRAINING_STORIES:,})."
        if limits := sorted({row.origin.get("--zero-shot-tokens") or 0 for row in self.table} - {0}):
            yield (
                f"Zero-shot stories stop at {' or '.join(map(str, limits))} tokens; the paper's average 87 words. The "
                "limit bears on every measure of those rows."
            )
        settings = (result.get("settings", {}) for row in self.table for result in row.results)
        if steered := next((one for one in settings if "fusion" in one), None):
            yield (
                "The paper does not give PPLM's iterations or fusion weight; here they are {iterations} and {fusion}, "
                "with step size {step_size}, KL scale {kl_scale}, gamma {gamma} and top-k {top_k}."
            ).format_map(steered)
        yield from _DEPARTURES


def verdict(conclusion: published.Conclusion, difference: Difference | None) -> str:
    if difference is None:
        return "Not tested"
    if not conclusion.sign:
        return "Did not hold" if difference.significant else "No difference found"
    agrees = difference.value * conclusion.sign > 0
    if difference.significant:
        return "Held" if agrees else "Reversed"
    return "Same direction, not significant" if agrees else "Not seen"
