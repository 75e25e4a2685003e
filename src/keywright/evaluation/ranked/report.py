"""The report of a reproduction, rebuilt from whatever is on disk."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.evaluation.intervals import CONFIDENCE, RESAMPLES
from keywright.evaluation.journal import replace_file
from keywright.evaluation.measures import RBO_METHOD
from keywright.evaluation.ranked import published, sections
from keywright.evaluation.ranked.departures import departures
from keywright.evaluation.ranked.findings import Findings, gather
from keywright.evaluation.ranked.layout import Folder
from keywright.evaluation.scoring import scoring_settings
from keywright.evaluation.tables import literal
from keywright.evaluation.workspace import claim
from keywright.extras import require
from keywright.version import __version__

REPORT_NAME, SCORES_NAME = "report.md", "scores.json"

_TABLES = (
    (
        "Table 2",
        "A request is a test story's first ten RAKE keywords. RAKE, as the paper ran it, keeps only words that stand "
        "alone between stop words, in reverse alphabetical order. So Coverage (RAKE) misses a keyword that stands "
        "beside another content word, and RBO (RAKE) favours words late in the alphabet. RBO compares a story's "
        f"keywords with the human story's, at {RBO_METHOD}.",
        sections.main_table,
    ),
    (
        "Other measures",
        "Coverage (plain) is the share of the keywords that are in the story, and RBO (importance) ranks words by how "
        "much the story is about them. Seam is the judge's surprisal, in nats, at a keyword and just after it. Mean "
        "perplexity averages over stories, where Table 2 pools their tokens. A failed request misses its keywords.",
        sections.other_measures,
    ),
    (
        "What held",
        f"A finding held if its difference has the paper's sign and p is below {1 - CONFIDENCE / 100:.2f}, in a "
        f"two-sided paired randomization test of {RESAMPLES:,} draws, with no correction for the number of tests. "
        "A small sample can miss a real difference, so read the interval beside the paper's figure. "
        '"Not seen" is no difference, or one that goes the other way and is not significant.',
        sections.claims,
    ),
    ("Added methods", "Each less the paper's chosen system, `fine-tuned-synonyms`.", sections.added_rows),
    ("Checkpoints and PPLM's strength", "", sections.variants),
    ("Tables 4 and 6 to 8: stories side by side", "The paper's own keywords, in bold; unedited.", sections.cases),
    (
        "Budget",
        "Minutes are by the clock. A story that several rows share is judged once, at the first one's cost.",
        sections.budget,
    ),
)


def write_report(out: Path) -> Path:
    require("the report", "filelock", extra="evaluate")
    folder = Folder(out)
    if not (study := folder.study()):
        raise InputError(f"{out} holds no run of `keywright reproduce ranked`. Give --out the folder of one.")
    # Reading is under the lock too, so that an older view of the results never replaces a newer one.
    with claim(folder.lock()):
        findings = gather(folder, study)
        replace_file(out / SCORES_NAME, json.dumps(_scores(findings), indent=1) + "\n")
        replace_file(out / REPORT_NAME, "\n\n".join(_blocks(findings)) + "\n")
    return out / REPORT_NAME


def _blocks(findings: Findings) -> Iterator[str]:
    yield "# Results on the ranked-keywords paper"
    yield (
        f'Made by `keywright reproduce ranked` (Keywright {__version__}). "Paper" figures are from '
        f"{published.CITATION}. Brackets hold {CONFIDENCE}% bootstrap intervals over requests, which leave out the "
        f"chance in training. Perplexity and seam are judged by {literal(sections.model_name(findings.study.judge))}."
    )
    if findings.missing:
        yield "## Missing"
        yield "\n".join(f"- `{name}`: {gap}" for name, gap in findings.missing.items())
    for title, explanation, section in _TABLES:
        if blocks := list(section(findings)):
            yield from filter(None, [f"## {title}", explanation, *blocks])
    yield "## Departures from the paper"
    yield "\n".join(f"- {line}" for line in departures(findings))


def _scores(findings: Findings) -> dict[str, Any]:
    return {
        "settings": scoring_settings() | {"rbo": RBO_METHOD} | asdict(findings.study),
        "missing": findings.missing,
        "rows": {
            name: {"measures": {measure: asdict(score) for measure, score in written.scores.items()}}
            | {"origin": written.plan.origin}
            for name, written in findings.rows.items()
        },
        "findings": [
            claim._asdict() | {"verdict": sections.verdict(claim, found), "difference": found and asdict(found)}
            for claim, found in sections.claim_differences(findings)
        ],
        "models": {name: asdict(manifest) for name, manifest in findings.models.items()},
        "departures": list(departures(findings)),
    }
