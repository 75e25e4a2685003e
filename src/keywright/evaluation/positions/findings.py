"""The scores of whatever rows of a study are complete on disk."""

from dataclasses import dataclass, field
from typing import Any

from keywright.engines.manifest import Manifest, read_manifest
from keywright.evaluation.control import Breakdown, control_scores, position_breakdown
from keywright.evaluation.intervals import Score
from keywright.evaluation.journal import read_journal
from keywright.evaluation.pairing import Pair, read_requests, text_of
from keywright.evaluation.positions.layout import Row, Study
from keywright.evaluation.rouge import rouge_scores
from keywright.evaluation.scoring import pairs_aimed_at_references
from keywright.rules.request import Request

_Results = list[dict[str, Any]]  # one for each request, in their order


@dataclass(frozen=True)
class RowScores:
    """A request's share is its mean over the runs, so an interval is over requests and not over training."""

    runs: list[int]
    failed: int  # over all runs
    decoding: dict[str, Any]
    paper_counting: dict[str, Score]
    contract_counting: dict[str, Score]
    by_tenth: Breakdown  # by the paper's counting; this and ROUGE are for rows of one keyword
    rouge: dict[str, Score]
    rouge_without_keywords: dict[str, Score]


@dataclass(frozen=True)
class Findings:
    study: Study
    models: dict[str, Manifest]  # by folder, within the study's
    rows: dict[Row, RowScores] = field(default_factory=dict)
    cases: dict[Row, list[tuple[Request, dict[str, Any]]]] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)


def gather(study: Study) -> Findings:
    manifests = {folder.relative_to(study.folder).as_posix(): read_manifest(folder) for folder in study.models()}
    findings = Findings(study, {name: manifest for name, manifest in manifests.items() if manifest})
    findings.missing.extend(f"{name} (not trained)" for name, manifest in manifests.items() if not manifest)
    work = study.work()
    for row in dict.fromkeys(row for _, row in work):
        drawn = study.requests_file(row.keywords)
        requests = read_requests(str(drawn))[: study.row_size(row)] if drawn.is_file() else []
        complete: dict[int, _Results] = {}
        for run in (run for run, other in work if other == row):
            written = {result.get("id"): result for result in read_journal(study.results_file(run, row))}
            results = [written[request.id] for request in requests if request.id in written]
            if results and len(results) == len(requests):
                complete[run] = results
            else:
                progress = f"{len(results):,} of {len(requests):,} texts" if results else "not begun"
                findings.missing.append(f"run-{run}/{row.name} ({progress})")
        if complete and row.keywords is None:
            findings.cases[row] = list(zip(requests, complete[1], strict=True))
        elif complete:
            findings.rows[row] = _score(row, requests, complete)
    return findings


def _score(row: Row, requests: list[Request], complete: dict[int, _Results]) -> RowScores:
    by_request = zip(requests, *complete.values(), strict=True)
    pairs = [Pair(request, tuple(map(text_of, results))) for request, *results in by_request]
    as_paper = pairs_aimed_at_references(pairs, "paper")
    summaries = pairs if row.keywords == 1 and requests[0].task == "summary" else []
    return RowScores(
        runs=list(complete),
        failed=sum(pair.texts.count(None) for pair in pairs),
        decoding=next(iter(complete.values()))[0]["origin"]["decoding"],
        paper_counting=control_scores(as_paper, "paper"),
        contract_counting=control_scores(pairs, "contract"),
        by_tenth=position_breakdown(as_paper, "paper") if row.keywords == 1 else {},
        rouge=rouge_scores(summaries, remove_keywords=False),
        rouge_without_keywords=rouge_scores(summaries, remove_keywords=True),
    )
