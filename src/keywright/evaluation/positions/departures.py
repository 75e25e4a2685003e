"""How a reproduction differs from the paper, read from its models and results."""

from collections.abc import Iterator, Mapping
from typing import Any

from keywright.evaluation.positions import published
from keywright.evaluation.positions.findings import Findings
from keywright.evaluation.positions.models import SHARED_SETTINGS, with_defaults
from keywright.training.positions import PositionsRecipe
from keywright.training.settings import flag_name

ALWAYS = (
    "A keyword's position token is the tenth of its first occurrence in the reference, which is the one scored. The "
    "paper's code gives that of the occurrence drawn.",
    "Sentences are found by rule instead of by Punkt, and the commonest words are counted on up to 5,000 texts.",
    "The paper does not say how it removes keywords for ROUGE; here every occurrence is removed.",
    "The guided rows are an addition. They use the +Pos+Len model and the same phrases, with targets counted in "
    "ordinary words, so by the paper's counting a keyword can fall in the next tenth, or be missed for its case. A "
    "refused or failed request counts as a miss.",
)


def departures(findings: Findings) -> Iterator[str]:
    study = findings.study
    if study.runs != published.RUNS:
        yield f"Training runs: {study.runs} (paper: {published.RUNS})."
    if study.preset != "paper":
        yield "One model, trained with controls hidden at random, serves all five conditions (paper: one each)."
    if study.size < study.test_records:
        yield f"A row has {study.size:,} of the test file's {study.test_records:,} texts (paper: the whole test set)."
    if study.guided_size < min(study.size, study.test_records):
        yield f"A guided row has the first {study.guided_size:,} of them." if study.guided_size else "No guided rows."
    manifest = next(iter(findings.models.values()), None)
    if manifest is None:
        return
    paper = with_defaults(PositionsRecipe.preset("paper", manifest.task))
    compared = [name for name in SHARED_SETTINGS if manifest.task == "summary" or name != "source_tokens"]
    if changed := changes(with_defaults(manifest.settings), {name: paper[name] for name in compared}):
        yield f"Training: {changed}."
    if manifest.task == "summary" and manifest.settings["shorten"] == "sentences":
        yield (
            f"The model reads {manifest.source_tokens:,} tokens of a document: the sentences that hold the keywords "
            "it is given, then the lead and central ones (paper: the first 1,024 tokens)."
        )
    decoding = {row.guided: scores.decoding for row, scores in findings.rows.items()}
    if False in decoding and (changed := changes(decoding[False], manifest.decoding)):
        yield f"Decoding of the unenforced rows: {changed}."
    if True in decoding:
        yield f"Beams of the guided rows: {decoding[True]['beams']}."


def changes(used: Mapping[str, Any], paper: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{flag_name(name)} {_shown(used[name])} (paper: {_shown(value)})"
        for name, value in paper.items()
        if used[name] != value
    )


def _shown(value: Any) -> str:
    return "unset" if value is None else str(value)
