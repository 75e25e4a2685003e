"""The paper's tables beside the published figures, rebuilt from whatever is complete on disk."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from keywright.evaluation.control import OUTCOMES
from keywright.evaluation.plot import Panel, plot_breakdowns
from keywright.evaluation.rouge import ROUGE_METHOD, ROUGE_TYPES
from keywright.evaluation.scoring import rouge_settings, scoring_settings
from keywright.evaluation.tables import NO_FIGURE, literal, tenth_label
from keywright.files.atomic import replace_file
from keywright.papers import reports
from keywright.papers.positions import published
from keywright.papers.positions.findings import Findings
from keywright.papers.positions.systems import CORPORA, FULL, GUIDED, TITLES, Study
from keywright.papers.reports import beside, beside_paper, bullets, grid, section

_PLOT = "table-2.png"
_DEPARTURES = (
    "A keyword's position token is the tenth of its first occurrence in the reference, which is the one scored. The "
    "paper's code gives that of the occurrence drawn.",
    "Sentences are found by rule instead of by Punkt, and the commonest words are counted on up to 5,000 texts.",
    "The paper does not say how it removes keywords for ROUGE; here every occurrence is removed.",
    "The guided rows are an addition. They use the +Pos+Len model and the same phrases, with targets counted in "
    "ordinary words, so by the paper's counting a keyword can fall in the next tenth, or be missed for its case.",
)


def write_report(out: Path) -> Path:
    return reports.publish(out, partial(_build, out))


def _build(out: Path) -> tuple[list[str], dict[str, Any]]:
    studies = (reports.load_json(out / name / "study.json", partial(Study, out / name)) for name in CORPORA)
    found = [Findings(study) for study in studies if study]
    gaps = {name: ["not run"] for name in CORPORA} | {findings.corpus: findings.missing for findings in found}
    missing = {name: parts for name, parts in gaps.items() if parts}
    if panels := [row for findings in found if (row := list(_panels(findings)))]:
        replace_file(out / _PLOT, plot_breakdowns(panels, "png"))

    def by_corpus(part: Callable[[Findings], Iterable[str]]) -> list[str]:
        return [block for one in found for block in section(f"### {one.study.source.title}", "", part(one))]

    blocks = [
        "# Keyword positions: a reproduction",
        f"{reports.introduction(published.CITATION)} Scores are percentages. Words are counted and keywords matched "
        'as in the paper, except where a row says "ordinary words".',
        *section("## Missing", "", bullets(f"{CORPORA[name].title}: {', '.join(p)}" for name, p in missing.items())),
        *section("## Training", "", by_corpus(lambda findings: reports.training_table(findings.models))),
        *section(
            "## Table 1: keywords and their positions",
            "Include: every keyword is in the text. Position: each also first occurs in its target tenth. Length: the "
            "text is in the reference's 5-word bucket. Refused and failed requests are among the n, as misses.",
            by_corpus(_control),
        ),
        *section("## Table 2: one keyword, by target position", f"![By target tenth]({_PLOT})", by_corpus(_breakdown)),
        *section("## Table 3: ROUGE, one keyword", f"{ROUGE_METHOD}.", by_corpus(_rouge)),
        *section(
            "## Tables 4 and 5: moving a keyword through the text",
            "From the first run. Positions here are in ordinary words.",
            by_corpus(_cases),
        ),
        "## Departures from the paper",
        *bullets(_DEPARTURES),
        *by_corpus(lambda findings: bullets(findings.departures())),
    ]
    corpora = {
        findings.corpus: {
            "rows": {system.name: row for system, row in findings.rows.items()},
            "models": findings.models,
            "departures": [*_DEPARTURES, *findings.departures()],
        }
        for findings in found
    }
    return blocks, {"settings": scoring_settings() | rouge_settings(), "missing": missing, "corpora": corpora}


def _size(row: dict[str, Any]) -> str:
    return f"{row['paper_counting']['include'].n:,}" + f" x {len(row['runs'])} runs" * (len(row["runs"]) > 1)


def _control(findings: Findings) -> list[str]:
    rows = []
    for system, row in findings.rows.items():
        paper = published.CONTROL[findings.corpus].get((system.control, system.keywords or 0), (NO_FIGURE,) * 2)
        countings = {TITLES[system.control]: "paper_counting", "Guided, ordinary words": "contract_counting"}
        for title, counting in list(countings.items())[: 1 + (system.control == GUIDED)]:
            *placed, length = row[counting].values()
            rows.append([system.keywords, title, _size(row), row["failed"], *beside(placed, paper), length])
    return grid(["Keywords", "Control", "n", "Failed", *beside_paper(["Include", "Position"]), "Length"], rows)


def _breakdowns(findings: Findings) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    for (control, keywords), row in findings.rows.items():
        if keywords == 1 and control in ("keyword", FULL, GUIDED):
            yield TITLES[control], row["by_tenth"], published.BREAKDOWN.get((findings.corpus, control), {})


def _panels(findings: Findings) -> Iterator[Panel]:
    for title, by_tenth, paper in _breakdowns(findings):
        yield Panel(f"{findings.study.source.title}: {title}", by_tenth, paper.get("correct", ()))


def _breakdown(findings: Findings) -> Iterator[str]:
    for title, by_tenth, paper in _breakdowns(findings):
        header = [cell for outcome, name in OUTCOMES.items() for cell in [name, "Paper"][: 1 + (outcome in paper)]]
        rows = []
        for tenth, scores in by_tenth.items():
            cells = ([score, *paper.get(outcome, ())[tenth // 10 :][:1]] for outcome, score in scores.items())
            rows.append([tenth_label(tenth), scores["correct"].n, *(cell for pair in cells for cell in pair)])
        yield from section(f"{title}:", "", grid(["Target", "n", *header], rows))


def _rouge(findings: Findings) -> Iterator[str]:
    removed, kept = [], []
    for (control, _), row in findings.rows.items():
        if row["rouge"]:
            paper = published.ROUGE.get((findings.corpus, control), (NO_FIGURE,) * 3)
            removed.append([TITLES[control], _size(row), *beside(row["rouge_without_keywords"].values(), paper)])
            kept.append([TITLES[control], _size(row), *row["rouge"].values()])
    yield from section("Keywords removed:", "", grid(["Control", "n", *beside_paper(ROUGE_TYPES.values())], removed))
    yield from section("Keywords kept:", "", grid(["Control", "n", *ROUGE_TYPES.values()], kept))


def _cases(findings: Findings) -> Iterator[str]:
    for system, cases in findings.cases.items():
        rows = []
        for request, result in cases:
            places = (found["percent"] for found in result.get("keywords", ()))
            landed = ", ".join("missing" if percent is None else f"{percent:g}%" for percent in places)
            asked, text = ", ".join(map(str, request.keywords)), result.get("error") or result["text"]
            rows.append([literal(asked), landed or "failed", literal(text)])
        yield from section(f"{TITLES[system.control]}:", "", grid(["Asked", "Landed", "Text"], rows))
