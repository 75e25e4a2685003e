"""Reading results back, from JSON Lines or a table."""

import contextlib
import json
import unicodedata
from collections.abc import Iterator
from typing import Any

from keywright.errors import InputError
from keywright.files.records import parse_json_line, read_json_lines
from keywright.files.sheets import unguarded
from keywright.files.tables import is_table, read_table
from keywright.files.text import Source

_TEXT_COLUMNS = ("id", "text", "error", "method", "model", "revision", "version")
_JSON_COLUMNS = ("draft", "seed", "words", "settings", "request")


def read_results(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each result's place and record. A table's row gives what it can of a record, and needs only a `text`."""
    if not is_table(source):
        for number, line in read_json_lines(source):
            try:
                yield f"line {number}", parse_json_line(line)
            except InputError as error:
                raise InputError(f"{source}, line {number}: {error}") from None
        return
    for number, cells in read_table(source, ["text", "id", "error"], as_shown=True):
        place = f"row {number}"
        if cells is None:
            raise InputError(f"{source}, {place}: it has more cells than the header; put quotes around its text")
        if cells.get("text") or cells.get("error") or cells.get("id", "").lower() not in ("", "total"):
            yield place, _record(cells)


def _record(cells: dict[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = {name: unguarded(cells[name].strip()) or None for name in _TEXT_COLUMNS if name in cells}
    for name in _JSON_COLUMNS:
        with contextlib.suppress(ValueError, RecursionError):  # empty, or spoilt by a spreadsheet
            cell = cells.get(name, "")
            value = json.loads(cell if cell.startswith("{") else unicodedata.normalize("NFKC", cell))
            record[name] = int(value) if isinstance(value, float) and value.is_integer() else value
    return {name: value for name, value in record.items() if value is not None or name in ("id", "text")}
