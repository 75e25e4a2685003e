"""What a request's outcome looks like in each kind of results file."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from keywright.batch.requests import Entry, RequestFile
from keywright.errors import KeywrightError
from keywright.files.records import json_line
from keywright.files.sheets import SHEET_SUFFIXES, Cell, delimited_row, write_rows
from keywright.files.tables import column_key, is_workbook
from keywright.files.word_lists import join_list
from keywright.files.workbooks import TypedCell
from keywright.rules.result import Result

Outcome = list[Result] | KeywrightError
Answer = list[dict[str, Any]] | str  # each draft as a recorder holds it, or the reason why there is none

RESULT_COLUMNS = (
    *("keywords", "prompt", "draft", "text", "words", "satisfied", "error", "positions", "remarks"),
    *("seed", "method", "model", "revision", "settings", "version", "evidence", "changes", "written_by", "request"),
)
_PLAIN_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,8})(\.[0-9]{0,2}[1-9])?")  # reads the same once it is a number


class Recorder(ABC):
    """An answer holds nothing of its row but the request, so it stays good when the rows around it change."""

    def answer(self, outcome: Outcome) -> Answer:
        return str(outcome) if isinstance(outcome, KeywrightError) else list(map(self._draft, outcome))

    def rows(self, entry: Entry, outcome: Outcome) -> list[Any]:
        return self.placed(entry, self.answer(outcome))

    def write(self, file: BinaryIO, placed: Iterable[list[Any]]) -> None:
        """A whole file, from the rows of each entry."""
        file.writelines(map(self.encode, placed))

    @abstractmethod
    def placed(self, entry: Entry, answer: Answer) -> list[Any]: ...

    @abstractmethod
    def encode(self, rows: Sequence[Any]) -> bytes: ...

    @abstractmethod
    def _draft(self, result: Result) -> dict[str, Any]: ...


class JsonRecorder(Recorder):
    def placed(self, entry: Entry, answer: Answer) -> list[Any]:
        own = {name: cell.json if isinstance(cell, TypedCell) else cell for name, cell in entry.carried.items()}
        records = [{"id": entry.id, "error": answer}] if isinstance(answer, str) else answer
        return [record | ({"columns": own} if own else {}) for record in records]

    def encode(self, rows: Sequence[Any]) -> bytes:
        return "".join(map(json_line, rows)).encode()

    def _draft(self, result: Result) -> dict[str, Any]:
        return result.to_dict()


class SheetRecorder(Recorder):
    def __init__(self, requests: RequestFile, suffix: str) -> None:
        self.header = ["id", *_distinct(requests.carried_names), *RESULT_COLUMNS]
        self._defaults = requests.flags
        self._has_types = is_workbook(requests.name)
        self._suffix = suffix

    def write(self, file: BinaryIO, placed: Iterable[list[Any]]) -> None:
        write_rows(file, self._suffix, self.header, (row for rows in placed for row in rows))

    def placed(self, entry: Entry, answer: Answer) -> list[Any]:
        asked = {name: _typed(entry.record.get(name, self._defaults.get(name))) for name in ("keywords", "prompt")}
        drafts = [{"satisfied": False, "error": f"{entry.place}: {answer}"}] if isinstance(answer, str) else answer
        own = [_restored(entry.id), *(cell if self._has_types else _restored(cell) for cell in entry.carried.values())]
        return [[*own, *map((draft | asked).get, RESULT_COLUMNS)] for draft in drafts]

    def encode(self, rows: Sequence[Any]) -> bytes:
        return b"".join(delimited_row(row, self._suffix) for row in rows)

    def _draft(self, result: Result) -> dict[str, Any]:
        placed = [f"{word.text} at {word.percent:g}%" for word in result.keywords if word.percent is not None]
        changes = [(change.before, result.text[change.start : change.end]) for change in result.changes]
        cells = result.to_dict() | {
            "positions": "; ".join(placed),
            "remarks": "; ".join([*(f"not met: {fault.message}" for fault in result.faults), *result.notes]),
            "settings": json.dumps(result.settings),
            "evidence": "\n".join(dict.fromkeys(claim.quoted for claim in result.claims if claim.quoted)),
            "changes": "\n".join(f"{before or '(added)'} → {after or '(dropped)'}" for before, after in changes),
            "written_by": "; ".join([*result.written_by, *result.costs()]),
            "request": json.dumps(result.request, ensure_ascii=False),
        }
        return {name: cells[name] for name in RESULT_COLUMNS if name in cells and name != "keywords"}


def recorder_for(requests: RequestFile, suffix: str) -> Recorder:
    return SheetRecorder(requests, suffix) if suffix in SHEET_SUFFIXES else JsonRecorder()


def _distinct(carried_names: Sequence[str]) -> Iterator[str]:
    """A column of the user's that has a result's name becomes "input NAME"."""
    reserved = set(map(column_key, RESULT_COLUMNS))
    taken = {*reserved, *map(column_key, carried_names)}
    for name in carried_names:
        if column_key(name) in reserved:
            while column_key(name) in taken:
                name = f"input {name}"
        yield name


def _typed(value: Any) -> Cell:
    """A field as it would be typed in a cell."""
    if isinstance(value, str | None):
        return value
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return join_list(value)
    return json.dumps(value, ensure_ascii=False)


def _restored(cell: Cell) -> Cell:
    return json.loads(cell) if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell) else cell
