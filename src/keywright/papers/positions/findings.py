"""The scores of whatever rows of a study are complete on disk, and how it differs from the paper."""

from collections.abc import Iterator
from typing import Any

from keywright.engines.manifest import read_manifest
from keywright.evaluation.control import control_scores, position_breakdown
from keywright.evaluation.pairing import Pair, text_of
from keywright.evaluation.rouge import rouge_scores
from keywright.evaluation.scoring import pairs_aimed_at_references
from keywright.files.journal import Journal
from keywright.papers.models import with_defaults
from keywright.papers.positions import published
from keywright.papers.positions.systems import GUIDED, KEYWORD_COUNTS, SHARED_SETTINGS, TITLES, Study, System
from keywright.papers.reports import changes
from keywright.rules.parsing import parse_request
from keywright.rules.request import Request
from keywright.training.positions import PositionsRecipe

_Results = list[dict[str, Any]]  # one for each request, in their order


class Findings:
    def __init__(self, study: Study) -> None:
        self.study, self.corpus, work = study, study.folder.name, study.work()
        found = {
            study.model(*job).relative_to(study.folder).as_posix(): read_manifest(study.model(*job)) for job in work
        }
        self.models = {name: manifest for name, manifest in found.items() if manifest}
        self.missing = [f"{name} (not trained)" for name in found if name not in self.models]
        self.rows: dict[System, dict[str, Any]] = {}
        self.cases: dict[System, list[tuple[Request, dict[str, Any]]]] = {}
        for system in sorted({system for _, system in work}, key=lambda s: (s[1] or 0, list(TITLES).index(s[0]))):
            requests = list(map(parse_request, study.asked(system)))
            complete: dict[int, _Results] = {}
            for run in (run for run, other in work if other == system):
                written = {result.get("id"): result for result in Journal(study.results(run, system))}
                results = [written[request.id] for request in requests if request.id in written]
                if results and len(results) == len(requests):
                    complete[run] = results
                else:
                    state = f"{len(results):,} of {len(requests):,} texts" if results else "not begun"
                    self.missing.append(f"run-{run}/{system.name} ({state})")
            if complete and system.keywords is None:
                self.cases[system] = list(zip(requests, complete[1], strict=True))
            elif complete:
                self.rows[system] = _score(system, requests, complete)

    def departures(self) -> Iterator[str]:
        study = self.study
        if study.runs != published.RUNS:
            yield f"Training runs: {study.runs} (paper: {published.RUNS})."
        if study.preset != "paper":
            yield "One model, trained with controls hidden at random, serves all five conditions (paper: one each)."
        if study.size < study.test_records:
            yield f"A row has {study.size:,} of the test file's {study.test_records:,} texts (paper: all)."
        if study.guided_size < min(study.size, study.test_records):
            yield f"A guided row has the first {study.guided_size:,}." if study.guided_size else "No guided rows."
        if again := sum(len(list(Journal(study.redrawn(count)))) for count in KEYWORD_COUNTS):
            yield f"Guided requests that were drawn again, since their phrases had no room: {again:,}."
        if not (model := next(iter(self.models.values()), None)):
            return
        paper = with_defaults("positions", PositionsRecipe.preset("paper", model.task))
        compared = {name: paper[name] for name in SHARED_SETTINGS if model.source_tokens or name != "source_tokens"}
        if changed := changes(with_defaults("positions", model.settings), compared):
            yield f"Training: {changed}."
        if model.source_tokens:
            chosen = ": the sentences that hold its keywords, then the lead and central ones"
            which = chosen * (model.settings["shorten"] == "sentences")
            yield f"The model reads {model.source_tokens:,} tokens of a document{which} (paper: 1,024 in all)."
        beams = {system.control == GUIDED: row["decoding"].get("beams") for system, row in self.rows.items()}
        if beams.get(False) and (
            changed := changes({"beams": beams[False]}, {"beams": model.decoding.get("beams", 1)})
        ):
            yield f"Decoding of the unenforced rows: {changed}."
        if beams.get(True):
            yield f"Beams of the guided rows: {beams[True]}."


def _score(system: System, requests: list[Request], complete: dict[int, _Results]) -> dict[str, Any]:
    """A request's share is its mean over the runs. The breakdown and ROUGE are for rows of one keyword."""
    by_request = zip(requests, *complete.values(), strict=True)
    pairs = [Pair(request, tuple(map(text_of, results))) for request, *results in by_request]
    as_paper = pairs_aimed_at_references(pairs, "paper")
    summaries = pairs if system.keywords == 1 and requests[0].task == "summary" else []
    return {
        "runs": list(complete),
        "failed": sum(pair.texts.count(None) for pair in pairs),
        "decoding": next((r["settings"] for results in complete.values() for r in results if "settings" in r), {}),
        "paper_counting": control_scores(as_paper, "paper"),
        "contract_counting": control_scores(pairs, "contract"),
        "by_tenth": position_breakdown(as_paper, "paper") if system.keywords == 1 else {},
        "rouge": rouge_scores(summaries, remove_keywords=False),
        "rouge_without_keywords": rouge_scores(summaries, remove_keywords=True),
    }
