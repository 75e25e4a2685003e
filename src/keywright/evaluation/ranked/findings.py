"""Whatever a reproduction has on disk, measured. No model is loaded."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from keywright.engines.manifest import Manifest, read_manifest
from keywright.evaluation.intervals import Difference, Sample, Score, paired_difference
from keywright.evaluation.journal import read_journal
from keywright.evaluation.measures import Fluency, Passage, passages, text_samples
from keywright.evaluation.pairing import Pair, read_requests, text_of
from keywright.evaluation.ranked.layout import MODELS, ROWS, USUAL_ROWS, Folder, Row, RowPlan, Study
from keywright.evaluation.ranked.readings import stored_readings
from keywright.evaluation.ranked.requests import CASE_REQUESTS
from keywright.rules.request import Request


def read_row(folder: Folder, row: Row, requests: Iterable[Request]) -> tuple[list[Pair], list[dict[str, Any]]]:
    """The first requests, as far as each has a result, so that any two rows are paired as far as the shorter goes."""
    by_id = {result.get("id"): result for result in read_journal(folder.results(row))}
    answered = list(takewhile(lambda request: request.id in by_id, requests))
    results = [by_id[request.id] for request in answered]
    return [Pair(request, (text_of(by_id[request.id]),)) for request in answered], results


class Written:
    """A row's texts and their measures."""

    def __init__(self, folder: Folder, plan: RowPlan, requests: list[Request], known: dict[Passage, Fluency]) -> None:
        self.plan, self.row = plan, plan.row
        self.pairs, self.results = read_row(folder, self.row, requests)
        self.cases: dict[Any, dict[str, Any]] = {case.get("id"): case for case in read_journal(folder.cases(self.row))}
        self.judging_seconds = sum(record["seconds"] for record in read_journal(folder.readings(self.row)))
        self.unjudged = sum(passage not in known for passage in passages(self.pairs))
        self._readings = {} if self.unjudged else known

    def samples(self, size: int | None = None) -> dict[str, Sample]:
        """Over its first texts."""
        return self._samples if size in (None, len(self.pairs)) else text_samples(self.pairs[:size], self._readings)

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return text_samples(self.pairs, self._readings)

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {name: sample.score() for name, sample in self._samples.items()}

    def less(self, other: "Written", measures: list[str]) -> dict[str, Difference]:
        """The paired difference in each of these measures that both rows have."""
        size = min(len(self.pairs), len(other.pairs))
        ours, theirs = self.samples(size), other.samples(size)
        return {name: paired_difference(ours[name], theirs[name]) for name in measures if name in ours.keys() & theirs}

    def gaps(self) -> list[str]:
        cases = len(CASE_REQUESTS) - len(self.cases) if self.row.shows_cases else 0
        counts = [
            (max(self.plan.size - len(self.pairs), 0), f"of {self.plan.size:,} stories not written"),
            (cases, "of the paper's examples not written"),
            (self.unjudged, "not judged for perplexity"),
        ]
        return [f"{count:,} {what}" for count, what in counts if count]


@dataclass(frozen=True)
class Findings:
    study: Study
    models: dict[str, Manifest]
    rows: dict[str, Written]  # those with any text, in the table's order, then checkpoints and sweeps
    missing: dict[str, str]  # by row


def gather(folder: Folder, study: Study) -> Findings:
    plans, requests = folder.plans(), read_requests(str(folder.requests))
    known = stored_readings(folder, study.judge)
    variants = sorted(plans.keys() - ROWS, key=lambda name: (name.rpartition("-")[0], plans[name].row.setting))
    begun = {name: Written(folder, plans[name], requests, known) for name in [*ROWS, *variants] if name in plans}
    missing = {name: "not begun" for name in USUAL_ROWS if name not in begun}
    missing |= {name: "; ".join(gaps) for name, written in begun.items() if (gaps := written.gaps())}
    models = {name: manifest for name in MODELS if (manifest := read_manifest(folder.model(name)))}
    return Findings(study, models, {name: written for name, written in begun.items() if written.pairs}, missing)
