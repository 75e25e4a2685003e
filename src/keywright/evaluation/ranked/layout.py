"""The rows of the paper's table, and where a reproduction keeps their models and texts."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from keywright.errors import InputError
from keywright.evaluation.journal import replace_file
from keywright.rules.parsing import parse_request
from keywright.rules.request import Request


class Trained(NamedTuple):
    title: str
    recipe: str
    preset: str | None  # None for the user's choice


FINE_TUNED = "fine-tuned"
MODELS = {
    "seq2seq": Trained("Bi-LSTM", "seq2seq", None),
    "zero-shot": Trained("Zero-shot", "ranked", "zero-shot"),
    "low-resource": Trained("Low-resource", "ranked", "low-resource"),
    FINE_TUNED: Trained("Fine-tuned", "ranked", None),
}
_ATTRIBUTE_TITLES = {
    "weighted": "Weighted",
    "pop": "Weighted + Pop",
    "synonyms": "Weighted + Pop + Synonyms",
    "adaptive": "Adaptive",
}


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    model: str | None  # a folder under models/; None for the human stories
    fields: dict[str, Any] = field(default_factory=dict)  # what the row adds to each request
    varies: str | None = None  # for a checkpoint or a point of a sweep: the row that it is compared with
    setting: float = 0  # and its step, or the value swept

    @property
    def method(self) -> str | None:
        return self.fields.get("method")

    @property
    def shows_cases(self) -> bool:
        return bool(self.model and not self.varies)

    def request(self, record: dict[str, Any] | None = None) -> Request:
        """A test request as this row writes it; without one, the row's settings alone."""
        return parse_request((record or {"keywords": []}) | self.fields)


def _rows_of(model: str, *attributes: str) -> list[Row]:
    title = MODELS[model].title
    perturbed = (
        Row(f"{model}-{name}", f"{title}, {_ATTRIBUTE_TITLES[name]}", model, {"method": "pplm", "attribute": name})
        for name in attributes
    )
    return [Row(model, title, model, {"method": "sample"}), *perturbed]


ROWS = {
    row.name: row
    for row in [
        *_rows_of("seq2seq"),
        *_rows_of("zero-shot", "weighted", "synonyms"),
        *_rows_of("low-resource", "weighted", "synonyms"),
        *_rows_of(FINE_TUNED, *_ATTRIBUTE_TITLES),
        Row("fine-tuned-guided", "Fine-tuned, guided", FINE_TUNED, {"method": "guided"}),
        Row("human", "Human stories", None),
    ]
}
OPTIONAL_ROWS = ("zero-shot", "fine-tuned-adaptive")
USUAL_ROWS = tuple(name for name in ROWS if name not in OPTIONAL_ROWS)


def checkpoint_row(step: int) -> Row:
    row, folder = ROWS[FINE_TUNED], f"{FINE_TUNED}/step-{step}"
    return Row(f"{row.name}-step-{step}", f"{row.title}, step {step:,}", folder, row.fields, row.name, step)


def sweep_row(row: Row, setting: str, value: float) -> Row:
    """`setting` is spelled as its flag is."""
    named = replace(row, name=f"{row.name}-{setting}-{value:g}", title=f"{row.title}, {setting} {value:g}")
    return replace(named, fields=row.fields | {setting.replace("-", "_"): value}, varies=row.name, setting=value)


@dataclass(frozen=True)
class Study:
    """What all the rows of one folder share."""

    test_corpus: str
    test_stories: int
    judge: str


@dataclass(frozen=True)
class RowPlan:
    row: Row
    size: int  # the requests that the last command asked of it
    origin: dict[str, Any]  # all that its texts depend on, and so must share


@dataclass(frozen=True)
class Folder:
    """Only the process that holds a row's lock writes that row's files."""

    path: Path

    @property
    def requests(self) -> Path:
        return self.path / "requests.jsonl"

    def model(self, name: str) -> Path:
        return self.path / "models" / name

    def results(self, row: Row) -> Path:
        return self.path / "rows" / f"{row.name}.jsonl"

    def cases(self, row: Row) -> Path:
        return self.path / "cases" / f"{row.name}.jsonl"

    def readings(self, row: Row) -> Path:
        return self.path / "judged" / f"{row.name}.jsonl"

    def lock(self, name: str = "shared") -> Path:
        return self.path / ".locks" / name

    def study(self) -> Study | None:
        path = self.path / "study.json"
        return _read(path, lambda stored: Study(**stored)) if path.is_file() else None

    def plans(self) -> dict[str, RowPlan]:
        """Of every row that was begun."""
        paths = sorted(self.path.glob("plans/*.json"))
        plans = (_read(path, lambda stored: RowPlan(**stored | {"row": Row(**stored["row"])})) for path in paths)
        return {plan.row.name: plan for plan in plans}

    def save(self, record: Study | RowPlan) -> None:
        for part in ("rows", "cases", "judged", "plans"):
            (self.path / part).mkdir(exist_ok=True)
        name = "study" if isinstance(record, Study) else f"plans/{record.row.name}"
        replace_file(self.path / f"{name}.json", json.dumps(asdict(record), indent=2) + "\n")


def _read(path: Path, build: Any) -> Any:
    try:
        return build(json.loads(path.read_bytes()))
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or choose another --out.") from None
