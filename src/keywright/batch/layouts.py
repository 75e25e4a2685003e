"""What a request's outcome looks like in each kind of results file."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from keywright.batch.requests import Entry, RequestFile
from keywright.errors import KeywrightError
from keywright.files.records import json_line
from keywright.files.sheets import Cell, delimited_header, delimited_row
from keywright.files.tables import column_key
from keywright.rules.result import Result

Outcome = list[Result] | KeywrightError

_RESULT_COLUMNS = (
    *("keywords", "prompt", "draft", "text", "words", "satisfied", "error", "positions", "remarks"),
    *("seed", "method", "model", "revision", "settings", "version"),
)
_PLAIN_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,8})(\.[0-9]{0,2}[1-9])?")  # reads the same once it is a number


class JsonLayout:
    def opening(self) -> bytes:
        return b""

    def rows(self, entry: Entry, outcome: Outcome) -> list[Any]:
        carried = {"columns": entry.carried} if entry.carried else {}
        if isinstance(outcome, KeywrightError):
            return [{"id": entry.id, "error": str(outcome), **carried}]
        return [result.to_dict() | carried for result in outcome]

    def encode(self, rows: Sequence[Any]) -> bytes:
        return "".join(map(json_line, rows)).encode()


class SheetLayout:
    def __init__(self, requests: RequestFile, suffix: str) -> None:
        self.header = ["id", *_distinct(requests.carried_names), *_RESULT_COLUMNS]
        self._defaults = requests.defaults
        self._suffix = suffix

    def opening(self) -> bytes:
        return delimited_header(self.header, self._suffix)

    def rows(self, entry: Entry, outcome: Outcome) -> list[Any]:
        asked = {name: _shown(entry.record.get(name, self._defaults.get(name))) for name in ("keywords", "prompt")}
        if isinstance(outcome, KeywrightError):
            answers: list[dict[str, Any]] = [{"satisfied": False, "error": f"{entry.place}: {outcome}"}]
        else:
            answers = list(map(_result_cells, outcome))
        own = [_restored(cell) for cell in (entry.id, *entry.carried.values())]
        return [[*own, *map((answer | asked).get, _RESULT_COLUMNS)] for answer in answers]

    def encode(self, rows: Sequence[Any]) -> bytes:
        return b"".join(delimited_row(row, self._suffix) for row in rows)


Layout = JsonLayout | SheetLayout


def _distinct(carried_names: Sequence[str]) -> Iterator[str]:
    """A column of the user's that has a result's name becomes "input NAME"."""
    taken = {*_RESULT_COLUMNS, *map(column_key, carried_names)}
    for name in carried_names:
        if column_key(name) in _RESULT_COLUMNS:
            while column_key(name) in taken:
                name = f"input {name}"
        yield name


def _result_cells(result: Result) -> dict[str, Any]:
    placed = [f"{keyword.text} at {keyword.percent:g}%" for keyword in result.keywords if keyword.percent is not None]
    return result.to_dict() | {
        "positions": "; ".join(placed),
        "remarks": "; ".join([*(f"not met: {fault.message}" for fault in result.faults), *result.notes]),
        "settings": json.dumps(result.settings),
    }


def _shown(value: Any) -> Cell:
    """A field as it would be typed in a cell."""
    if isinstance(value, str | None):
        return value
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return ", ".join('"' + item.replace('"', '""') + '"' if re.search("[,;]", item) else item for item in value)
    return json.dumps(value, ensure_ascii=False)


def _restored(cell: Cell) -> Cell:
    return json.loads(cell) if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell) else cell
