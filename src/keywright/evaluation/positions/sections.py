"""The report's tables for one corpus, each beside the paper's figures."""

from collections.abc import Iterator
from typing import Any

from keywright.evaluation.control import OUTCOMES
from keywright.evaluation.positions import published
from keywright.evaluation.positions.findings import Findings, RowScores
from keywright.evaluation.positions.layout import FULL_CONDITION, GUIDED, SYSTEM_TITLES, Row
from keywright.evaluation.rouge import ROUGE_TYPES
from keywright.evaluation.tables import NO_FIGURE, TRAINING_COLUMNS, literal, table, tenth_label, training_cells
from keywright.rules.request import Request

BREAKDOWN_ROWS = (Row("keyword", 1), Row(FULL_CONDITION, 1), Row(GUIDED, 1))


def budget_section(findings: Findings) -> Iterator[str]:
    rows = []
    for folder, manifest in findings.models.items():
        run = manifest.run
        rows.append(
            [
                literal(folder),
                literal(f"{manifest.base_model} ({manifest.settings['tuning']})"),
                manifest.settings["seed"],
                *(f"{run[name]:,}" for name in ("records", "steps", "examples")),
                *training_cells(run),
            ]
        )
    if rows:
        header = ["Model", "Base", "Seed", "Training texts", "Steps", "Examples", *TRAINING_COLUMNS]
        yield table(header, rows)


def control_section(findings: Findings) -> Iterator[str]:
    rows = []
    for row, scores in _in_order(findings):
        paper = published.CONTROL[findings.study.corpus].get((row.system, row.keywords or 0), (NO_FIGURE,) * 2)
        countings = [(SYSTEM_TITLES[row.system], scores.paper_counting)]
        if row.guided:
            countings.append(("Guided, ordinary words", scores.contract_counting))
        for title, measured in countings:
            beside = [measured["include"], paper[0], measured["position"], paper[1], measured["length"]]
            rows.append([row.keywords, title, _sample(scores), scores.failed, *beside])
    if rows:
        yield table(["Keywords", "Control", "n", "Failed", "Include", "Paper", "Position", "Paper", "Length"], rows)


def breakdown_section(findings: Findings) -> Iterator[str]:
    for row in filter(findings.rows.__contains__, BREAKDOWN_ROWS):
        paper = published.BREAKDOWN.get((findings.study.corpus, row.system), {})
        header = ["Target", "n"]
        for outcome, title in OUTCOMES.items():
            header += [title, "Paper"] if outcome in paper else [title]
        rows = []
        for tenth, scores in findings.rows[row].by_tenth.items():
            cells: list[object] = [tenth_label(tenth), scores["correct"].n]
            for outcome, score in scores.items():
                cells += [score, paper[outcome][tenth // 10]] if outcome in paper else [score]
            rows.append(cells)
        yield f"{SYSTEM_TITLES[row.system]}:"
        yield table(header, rows)


def rouge_section(findings: Findings) -> Iterator[str]:
    removed, kept = [], []
    for row, scores in _in_order(findings):
        if scores.rouge:
            paper = published.ROUGE.get((findings.study.corpus, row.system), (NO_FIGURE,) * 3)
            opening = [SYSTEM_TITLES[row.system], _sample(scores)]
            beside = zip(scores.rouge_without_keywords.values(), paper, strict=True)
            removed.append([*opening, *(cell for cells in beside for cell in cells)])
            kept.append([*opening, *scores.rouge.values()])
    if removed:
        yield "Keywords removed:"
        yield table(["Control", "n", *(cell for title in ROUGE_TYPES.values() for cell in (title, "Paper"))], removed)
        yield "Keywords kept:"
        yield table(["Control", "n", *ROUGE_TYPES.values()], kept)


def case_section(findings: Findings) -> Iterator[str]:
    for row, cases in findings.cases.items():
        yield f"{SYSTEM_TITLES[row.system]}:"
        yield table(["Asked", "Landed", "Text"], [_case_cells(*case) for case in cases], aligned=False)


def _case_cells(request: Request, result: dict[str, Any]) -> list[str]:
    asked = literal(", ".join(map(str, request.keywords)))
    if "error" in result:
        return [asked, "failed", literal(result["error"])]
    landed = ("missing" if found["percent"] is None else f"{found['percent']:g}%" for found in result["keywords"])
    return [asked, ", ".join(landed), literal(result["text"])]


def _in_order(findings: Findings) -> list[tuple[Row, RowScores]]:
    return sorted(findings.rows.items(), key=lambda item: (item[0].keywords, list(SYSTEM_TITLES).index(item[0].system)))


def _sample(scores: RowScores) -> str:
    n = scores.paper_counting["include"].n
    return f"{n:,}" if len(scores.runs) == 1 else f"{n:,} x {len(scores.runs)} runs"
