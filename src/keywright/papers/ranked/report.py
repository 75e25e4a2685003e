"""The paper's tables beside the published figures, rebuilt from whatever is on disk."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.evaluation.intervals import CONFIDENCE, RESAMPLES
from keywright.evaluation.measures import RBO_METHOD, TEXT_MEASURES
from keywright.evaluation.scoring import scoring_settings
from keywright.evaluation.tables import NO_FIGURE, literal
from keywright.papers import reports
from keywright.papers.ranked import published
from keywright.papers.ranked.findings import Findings, Written, verdict
from keywright.papers.ranked.systems import MODELS, Study
from keywright.papers.reports import beside, beside_paper, bullets, grid, section

_OTHER = [name for name in TEXT_MEASURES if name not in published.MEASURES]
_COMPARED = ["perplexity", "seam", "coverage_paper", "coverage", "repeat4"]
_ADDED, _CHOSEN = ("fine-tuned-adaptive", "fine-tuned-guided"), "fine-tuned-synonyms"


def write_report(out: Path) -> Path:
    if not (study := reports.load_json(out / "study.json", Study)):
        raise InputError(f"{out} holds no run of `keywright reproduce ranked`. Give --out the folder of one.")
    return reports.publish(out, lambda: _build(Findings(out, study)))


def _build(findings: Findings) -> tuple[list[str], dict[str, Any]]:
    rows, judge = findings.rows, literal(reports.model_name(findings.study.judge))
    others = (
        [row.system.title, len(row.pairs), sum(None in pair.texts for pair in row.pairs), *_figures(row, _OTHER)]
        for row in findings.table
    )
    added = (
        _less(rows[name].system.title, rows[name], rows[_CHOSEN]) for name in _ADDED if {name, _CHOSEN} <= rows.keys()
    )
    trained = reports.training_table({MODELS[name]: model for name, model in findings.models.items()})
    costs = ["Row", "Name", "n", "Limit", "Minutes writing", "Threads", "Minutes judging"]
    blocks = [
        "# Results on the ranked-keywords paper",
        f"{reports.introduction(published.CITATION)} Perplexity and seam are judged by {judge}.",
        *section("## Missing", "", bullets(f"`{name}`: {gap}" for name, gap in findings.missing.items())),
        *section(
            "## Table 2",
            "A request is a test story's first ten RAKE keywords. RAKE, as the paper ran it, keeps only words that "
            "stand alone between stop words, in reverse alphabetical order. So Coverage (RAKE) misses a keyword that "
            "stands beside another content word, and RBO (RAKE) favours words late in the alphabet. RBO compares a "
            f"story's keywords with the human story's, at {RBO_METHOD}.",
            grid(["Row", "n", *beside_paper(_titles(published.MEASURES))], map(_beside_paper, findings.table)),
        ),
        *section(
            "## Other measures",
            "Coverage (plain) is the share of the keywords that are in the story, and RBO (importance) ranks words by "
            "how much the story is about them. Seam is the judge's surprisal, in nats, at a keyword and just after it. "
            "Mean perplexity averages over stories, where Table 2 pools their tokens. A failed request misses its "
            "keywords.",
            grid(["Row", "n", "Failed", *_titles(_OTHER)], others),
        ),
        *section(
            "## What held",
            f"A finding held if its difference has the paper's sign and p is below {1 - CONFIDENCE / 100:.2f}, in a "
            f"two-sided paired randomization test of {RESAMPLES:,} draws, with no correction for the number of tests. "
            "A small sample can miss a real difference, so read the interval beside the paper's figure. "
            '"Not seen" is no difference, or one that goes the other way and is not significant.',
            _conclusions(findings),
        ),
        *section(
            "## Added methods",
            f"Each less the paper's chosen system, `{_CHOSEN}`.",
            grid(["Row", "n", *_titles(_COMPARED)], added),
        ),
        *section("## Checkpoints and PPLM's strength", "", grid(["Row", "n", *_titles(_COMPARED)], _variants(rows))),
        *section("## Tables 4 and 6 to 8: stories side by side", "Keywords in bold; unedited.", _cases(findings)),
        *section(
            "## Budget",
            "Minutes are by the clock. A story that several rows share is judged once, at the first one's cost.",
            [*trained, *grid(costs, map(_cost, rows.values()))],
        ),
        *section("## Departures from the paper", "", bullets(findings.departures())),
    ]
    return blocks, {
        "settings": scoring_settings() | {"rbo": RBO_METHOD} | findings.study._asdict(),
        "missing": findings.missing,
        "rows": {name: {"measures": row.scores, "origin": row.origin} for name, row in rows.items()},
        "findings": [
            conclusion._asdict() | {"verdict": verdict(conclusion, found), "difference": found}
            for conclusion, found in findings.conclusions.items()
        ],
        "models": findings.models,
        "departures": list(findings.departures()),
    }


def _titles(measures: Sequence[str]) -> list[str]:
    return [TEXT_MEASURES[name].title for name in measures]


def _figures(row: Written, measures: Sequence[str]) -> list[str]:
    return [
        format(row.scores[name], TEXT_MEASURES[name].spec) if name in row.scores else NO_FIGURE for name in measures
    ]


def _beside_paper(row: Written) -> list[object]:
    paper = published.TABLE_2.get(row.system.name)
    figures = (format(paper[name], TEXT_MEASURES[name].spec) if paper else NO_FIGURE for name in published.MEASURES)
    return [row.system.title, len(row.pairs), *beside(_figures(row, published.MEASURES), figures)]


def _less(title: str, row: Written, other: Written) -> list[object]:
    found = {n: f"{d:+{TEXT_MEASURES[n].spec}}, p {d.p:.3f}" for n, d in row.less(other, _COMPARED).items()}
    return [title, min(len(row.pairs), len(other.pairs)), *(found.get(name, NO_FIGURE) for name in _COMPARED)]


def _conclusions(findings: Findings) -> list[str]:
    rows = []
    for conclusion, found in findings.conclusions.items():
        title, spec = TEXT_MEASURES[conclusion.measure]
        paper = [
            published.TABLE_2[name][conclusion.measure]
            for name in (conclusion.row, conclusion.other)
            if conclusion.sign
        ]
        here = [f"{found:+{spec}}", f"{found.p:.3f}", found.n] if found else [NO_FIGURE] * 3
        there = f"{paper[0] - paper[1]:+{spec}}" if paper else NO_FIGURE
        test = f"{title}: `{conclusion.row}` less `{conclusion.other}`"
        rows.append([conclusion.statement, f"**{verdict(conclusion, found)}**", test, *here, there])
    counts = " ".join(f"{said}: {count}." for said, count in Counter(row[1] for row in rows).most_common())
    return [counts, *grid(["The paper's finding", "Here", "Test", "Difference", "p", "n", "Paper"], rows)]


def _variants(rows: dict[str, Written]) -> Iterator[list[object]]:
    """Each checkpoint and point of a sweep, and then its difference from the row that it varies."""
    for row in rows.values():
        if usual := row.system.varies:
            yield [row.system.title, len(row.pairs), *_figures(row, _COMPARED)]
            if usual in rows:
                yield _less(f"less `{usual}`", row, rows[usual])


def _cases(findings: Findings) -> Iterator[str]:
    for name, listed in published.CASES.items():
        keywords = re.compile(rf"\b(?:{'|'.join(listed.split())})\b", re.IGNORECASE)
        rows = (
            [row.system.title, keywords.sub(r"**\g<0>**", literal(case["text"])) if "text" in case else "(failed)"]
            for row in findings.table
            if (case := row.cases.get(name))
        )
        yield from section(f"### {name.replace('-', ' ').title()}: {listed}", "", grid(["Row", "Story"], rows))


def _cost(row: Written) -> list[object]:
    cost = [NO_FIGURE] * 3
    if row.system.model:
        cost = [
            " ".join(f"`{flag} {value}`" for flag, value in row.origin.items() if flag.startswith("--") and value),
            f"{sum(result['seconds'] for result in row.results) / 60:.1f}",
            ", ".join(map(str, sorted({result["threads"] for result in row.results}))),
        ]
    return [row.system.title, f"`{row.system.name}`", len(row.results), *cost, f"{row.judging_seconds / 60:.1f}"]
