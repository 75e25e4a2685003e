"""The report's tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from keywright.evaluation.intervals import Difference, Score
from keywright.evaluation.measures import TEXT_MEASURES
from keywright.evaluation.ranked import published
from keywright.evaluation.ranked.findings import Findings, Written
from keywright.evaluation.ranked.layout import MODELS, ROWS
from keywright.evaluation.tables import NO_FIGURE, TRAINING_COLUMNS, literal, table, training_cells

_OTHER_MEASURES = [name for name in TEXT_MEASURES if name not in published.MEASURES]
_COMPARED = ["perplexity", "seam", "coverage_paper", "coverage", "repeat4"]
_ADDED_ROWS = {"fine-tuned-adaptive": "fine-tuned-synonyms", "fine-tuned-guided": "fine-tuned-synonyms"}


def model_name(name: str) -> str:
    """A Hub id, or the last part of a local folder's path."""
    return name if re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) else PurePath(name).name


def main_table(findings: Findings) -> Iterator[str]:
    rows = []
    for written in _table_rows(findings):
        paper = published.TABLE_2.get(written.row.name, {})
        cells: list[object] = [written.row.title, len(written.pairs)]
        for name in published.MEASURES:
            cells += [_figure(written.scores, name), format(paper[name], _spec(name)) if paper else NO_FIGURE]
        rows.append(cells)
    if rows:
        header = [cell for title in _titles(published.MEASURES) for cell in (title, "Paper")]
        yield table(["Row", "n", *header], rows, aligned=False)


def other_measures(findings: Findings) -> Iterator[str]:
    rows = [
        [written.row.title, len(written.pairs), sum(None in pair.texts for pair in written.pairs)]
        + [_figure(written.scores, name) for name in _OTHER_MEASURES]
        for written in _table_rows(findings)
    ]
    if rows:
        yield table(["Row", "n", "Failed", *_titles(_OTHER_MEASURES)], rows, aligned=False)


def claim_differences(findings: Findings) -> Iterator[tuple[published.Claim, Difference | None]]:
    for claim in published.CLAIMS:
        row, other = findings.rows.get(claim.row), findings.rows.get(claim.other)
        yield claim, row.less(other, [claim.measure]).get(claim.measure) if row and other else None


def verdict(claim: published.Claim, difference: Difference | None) -> str:
    if difference is None:
        return "Not tested"
    if not claim.sign:
        return "Did not hold" if difference.significant else "No difference found"
    agrees = difference.value * claim.sign > 0
    if difference.significant:
        return "Held" if agrees else "Reversed"
    return "Same direction, not significant" if agrees else "Not seen"


def claims(findings: Findings) -> Iterator[str]:
    rows = []
    for claim, found in claim_differences(findings):
        signed = "+" + _spec(claim.measure)
        paper = [published.TABLE_2[name][claim.measure] for name in (claim.row, claim.other) if claim.sign]
        rows.append(
            [
                claim.statement,
                f"**{verdict(claim, found)}**",
                f"{TEXT_MEASURES[claim.measure].title}: `{claim.row}` less `{claim.other}`",
                *([format(found, signed), f"{found.p:.3f}", found.n] if found else [NO_FIGURE] * 3),
                format(paper[0] - paper[1], signed) if paper else NO_FIGURE,
            ]
        )
    yield " ".join(f"{said}: {count}." for said, count in Counter(row[1] for row in rows).most_common())
    yield table(["The paper's finding", "Here", "Test", "Difference", "p", "n", "Paper"], rows, aligned=False)


def added_rows(findings: Findings) -> Iterator[str]:
    compared = [(findings.rows.get(name), findings.rows.get(other)) for name, other in _ADDED_ROWS.items()]
    rows = [
        [row.row.title, min(len(row.pairs), len(other.pairs)), *(_change(found, name) for name in _COMPARED)]
        for row, other in compared
        if row and other and (found := row.less(other, _COMPARED))
    ]
    if rows:
        yield table(["Row", "n", *_titles(_COMPARED)], rows, aligned=False)


def variants(findings: Findings) -> Iterator[str]:
    """A table for each row that was varied: its variants, each tested against it."""
    for name in ROWS:
        usual, rows = findings.rows.get(name), []
        for written in (written for written in findings.rows.values() if written.row.varies == name):
            rows.append([written.row.title, len(written.pairs), *(_figure(written.scores, m) for m in _COMPARED)])
            if usual:
                found, size = written.less(usual, _COMPARED), min(len(written.pairs), len(usual.pairs))
                rows.append([f"less `{name}`", size, *(_change(found, measure) for measure in _COMPARED)])
        if rows:
            yield table(["Row", "n", *_titles(_COMPARED)], rows, aligned=False)


def cases(findings: Findings) -> Iterator[str]:
    for name, listed in published.CASES.items():
        keywords = re.compile(rf"\b(?:{'|'.join(listed.split())})\b", re.IGNORECASE)
        rows = [
            [written.row.title, keywords.sub(r"**\g<0>**", literal(case["text"])) if "text" in case else "(failed)"]
            for written in _table_rows(findings)
            if (case := written.cases.get(name))
        ]
        if rows:
            yield f"### {name.replace('-', ' ').title()}: {listed}"
            yield table(["Row", "Story"], rows, aligned=False)


def budget(findings: Findings) -> Iterator[str]:
    trained = []
    for name, manifest in findings.models.items():
        run = manifest.run
        base = f"{model_name(manifest.base_model)} ({manifest.settings['tuning'] if run['steps'] else 'untrained'})"
        trained.append(
            [
                MODELS[name].title,
                "none" if manifest.recipe == "seq2seq" else literal(base),
                *(f"{run[count]:,}" for count in ("steps", "examples")),
                *training_cells(run),
            ]
        )
    if trained:
        header = ["Model", "Base", "Steps", "Examples", *TRAINING_COLUMNS]
        yield table(header, trained, aligned=False)
    if rows := [_writing_cost(written) for written in findings.rows.values()]:
        yield table(["Row", "Name", "n", "Limit", "Minutes writing", "Threads", "Minutes judging"], rows, aligned=False)


def _writing_cost(written: Written) -> list[object]:
    row, origin, results = written.row, written.plan.origin, written.results
    cost = [NO_FIGURE] * 3
    if row.model:
        tokens = origin.get("--zero-shot-tokens") or origin.get("--max-tokens")
        cost = [
            f"{tokens} tokens" if tokens else f"{origin['--guided-words']} words, {origin['--guided-beams']} beams",
            f"{sum(result['seconds'] for result in results) / 60:.1f}",
            ", ".join(map(str, sorted({result["threads"] for result in results}))),
        ]
    return [row.title, f"`{row.name}`", len(results), *cost, f"{written.judging_seconds / 60:.1f}"]


def _table_rows(findings: Findings) -> list[Written]:
    return [written for name, written in findings.rows.items() if name in ROWS]


def _titles(measures: Sequence[str]) -> list[str]:
    return [TEXT_MEASURES[name].title for name in measures]


def _spec(measure: str) -> str:
    return TEXT_MEASURES[measure].spec


def _figure(scores: Mapping[str, Score], measure: str) -> str:
    return format(scores[measure], _spec(measure)) if measure in scores else NO_FIGURE


def _change(differences: Mapping[str, Difference], measure: str) -> str:
    found = differences.get(measure)
    return f"{found:+{_spec(measure)}}, p {found.p:.3f}" if found else NO_FIGURE
