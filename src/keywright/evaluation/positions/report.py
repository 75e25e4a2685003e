"""The report of a reproduction, rebuilt from whatever is complete on disk."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keywright.evaluation.intervals import CONFIDENCE
from keywright.evaluation.journal import replace_file
from keywright.evaluation.plot import Panel, plot_breakdowns
from keywright.evaluation.positions import published, sections
from keywright.evaluation.positions.departures import ALWAYS, departures
from keywright.evaluation.positions.findings import Findings, gather
from keywright.evaluation.positions.layout import CORPORA, SYSTEM_TITLES, read_study
from keywright.evaluation.rouge import ROUGE_METHOD
from keywright.evaluation.scoring import rouge_settings, scoring_settings
from keywright.evaluation.tables import literal
from keywright.version import __version__

REPORT_NAME, SCORES_NAME, PLOT_NAME = "report.md", "scores.json", "table-2.png"

_INTRODUCTION = (
    f'"Paper" figures are from {published.CITATION}. Scores are percentages, each with a {CONFIDENCE}% bootstrap '
    "interval over requests. Words are counted and keywords matched as in the paper, except where a row says "
    f'"ordinary words". Scored by Keywright {__version__}; `{SCORES_NAME}` has every score and setting.'
)
_TABLES: tuple[tuple[str, str, Callable[[Findings], Iterator[str]]], ...] = (
    ("Training", "", sections.budget_section),
    (
        "Table 1: keywords and their positions",
        "Include: every keyword is in the text. Position: each also first occurs in its target tenth. Length: the text "
        "is in the reference's 5-word bucket. Failed requests are among the n, as misses.",
        sections.control_section,
    ),
    (
        "Table 2: one keyword, by target position",
        f"![Where keywords landed for each target tenth]({PLOT_NAME})",
        sections.breakdown_section,
    ),
    ("Table 3: ROUGE, one keyword", f"{ROUGE_METHOD}.", sections.rouge_section),
    (
        "Tables 4 and 5: moving a keyword through the text",
        "From the first run. Positions here are in ordinary words.",
        sections.case_section,
    ),
)


def write_report(out: Path) -> Path:
    from filelock import FileLock

    # Reading is under the lock too, so that an older view of the results never replaces a newer one.
    with FileLock(out / ".lock"):
        found = [gather(study) for name in CORPORA if (study := read_study(out / name))]
        if grid := [panels for findings in found if (panels := _panels(findings))]:
            replace_file(out / PLOT_NAME, plot_breakdowns(grid, "png"))
        replace_file(out / SCORES_NAME, json.dumps(_scores(found), indent=1) + "\n")
        replace_file(out / REPORT_NAME, "\n\n".join(_blocks(found)) + "\n")
    return out / REPORT_NAME


def _blocks(found: Sequence[Findings]) -> Iterator[str]:
    yield "# Keyword positions: a reproduction"
    yield _INTRODUCTION
    if missing := _missing(found):
        yield "## Missing"
        yield _bullets([f"{CORPORA[name].title}: {', '.join(parts)}" for name, parts in missing.items()])
    for title, explanation, section in _TABLES:
        filled = [(findings, blocks) for findings in found if (blocks := list(section(findings)))]
        if filled:
            yield from filter(None, [f"## {title}", explanation])
        for findings, blocks in filled:
            yield from (f"### {findings.study.source.title}", *blocks)
    yield "## Departures from the paper"
    yield _bullets(ALWAYS)
    for findings in found:
        if listed := list(departures(findings)):
            yield from (f"### {findings.study.source.title}", _bullets(listed))


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {literal(line)}" for line in lines)


def _missing(found: Sequence[Findings]) -> dict[str, list[str]]:
    missing = {name: ["not run"] for name in CORPORA} | {findings.study.corpus: findings.missing for findings in found}
    return {name: parts for name, parts in missing.items() if parts}


def _panels(findings: Findings) -> list[Panel]:
    return [
        Panel(
            f"{findings.study.source.title}: {SYSTEM_TITLES[row.system]}",
            findings.rows[row].by_tenth,
            published.BREAKDOWN.get((findings.study.corpus, row.system), {}).get("correct", ()),
        )
        for row in sections.BREAKDOWN_ROWS
        if row in findings.rows
    ]


def _scores(found: Sequence[Findings]) -> dict[str, Any]:
    corpora = {
        findings.study.corpus: {
            "rows": {row.name: asdict(scores) for row, scores in findings.rows.items()},
            "models": {folder: asdict(manifest) for folder, manifest in findings.models.items()},
            "departures": [*ALWAYS, *departures(findings)],
        }
        for findings in found
    }
    return {"settings": scoring_settings() | rouge_settings(), "missing": _missing(found), "corpora": corpora}
