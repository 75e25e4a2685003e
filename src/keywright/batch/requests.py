"""A file of requests, read through once so that a wrong file is refused before any model loads."""

import contextlib
import hashlib
import json
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from keywright.batch.columns import Columns, header_marks
from keywright.errors import InputError
from keywright.files.records import parse_json_line, read_json_lines
from keywright.files.tables import is_table, open_table, row_unit
from keywright.files.text import Source
from keywright.files.workbooks import TypedCell, shown
from keywright.rules.parsing import parse_id, parse_request
from keywright.rules.request import REQUEST_SCHEMA, TASK_INPUTS, Request

ReadCell = Callable[[str | None, str], str]


@dataclass
class Entry:
    """A line or row of the file: a request's fields, or what is wrong with it."""

    place: str
    id: str | int | None = None
    carried: dict[str, str] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    key: str = ""  # its own in the file, and the same for as long as its request is; an entry with an error has none


def _as_shown(field: str | None, cell: str) -> str:
    """A setting is not read as it shows, since a temperature of 0.75 may show as 0.8."""
    is_text = field is None or field == "id" or REQUEST_SCHEMA[field].kind.json.get("type") in ("string", "array")
    return shown(cell) if is_text else cell


class RequestFile:
    """The entries wait in a temporary file: memory stays flat, and the original may change or be a pipe.

    `read_cell` gives the text to read from a table's cell, and is told the field that its column sets.
    """

    def __init__(
        self, source: Source, defaults: Mapping[str, Any], read_cell: ReadCell = _as_shown, most_rows: int | None = None
    ) -> None:
        parse_request({}, {"keywords": [], **_stand_ins(defaults), **defaults})
        self.name = str(source)
        self.defaults = defaults
        self.carried_names: list[str] = []
        self.field_names: dict[str, str] = {}  # the request field that each column sets
        self.count = 0
        self.most_results = 0
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, self._spool)
        seen = Counter[str]()
        for entry in self._table_entries(source, read_cell) if is_table(source) else self._json_entries(source):
            if self.count == most_rows:
                raise InputError(
                    f"{source} is over the limit of {most_rows:,} rows; split it, or use `keywright batch`"
                )
            self.count += 1
            self.most_results += self._check(entry, seen)
            carried = {
                name: cell.parts if isinstance(cell, TypedCell) else cell for name, cell in entry.carried.items()
            }
            self._spool.write(json.dumps(vars(entry) | {"carried": carried}).encode() + b"\n")
        if not self.count:
            raise InputError(f"{source} has no requests; write one in each row, under a header such as id,keywords")

    def entries(self) -> Iterator[Entry]:
        offset = 0  # each reader keeps its own
        for _ in range(self.count):
            self._spool.seek(offset)
            offset += len(line := self._spool.readline())
            fields = json.loads(line)
            carried = {
                name: cell if isinstance(cell, str) else TypedCell(*cell) for name, cell in fields["carried"].items()
            }
            yield Entry(**fields | {"carried": carried})

    def request(self, entry: Entry) -> Request:
        return parse_request(entry.record, self.defaults)

    def requests(self) -> Iterator[Request]:
        """Those of the entries that have no error."""
        return (self.request(entry) for entry in self.entries() if entry.error is None)

    def _check(self, entry: Entry, seen: Counter[str]) -> int:
        """Give the entry its key or its error, and say how many results it can give."""
        if entry.error is not None:
            return 1
        try:
            request = self.request(entry)
        except InputError as error:
            entry.error = str(error)
            return 1
        asked = digest(request.to_dict() | {"reference": None})[:24]
        seen[asked] += 1
        entry.key = f"{asked}-{seen[asked]}"
        return request.n or 1

    def _json_entries(self, source: Source) -> Iterator[Entry]:
        for number, line in read_json_lines(source):
            entry = Entry(f"line {number}")
            try:
                entry.record = parse_json_line(line)
                entry.id = parse_id(entry.record.get("id"))
            except InputError as error:
                entry.error = str(error)
            yield entry

    def _table_entries(self, source: Source, read_cell: ReadCell) -> Iterator[Entry]:
        with open_table(source, header_marks(self.defaults)) as table:
            if not table.columns:
                return
            try:
                columns = Columns(table.columns, self.defaults)
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
            self.carried_names, self.field_names = columns.carried_names, columns.fields
            fields = list(map(columns.fields.get, table.columns))
            for number, cells, fault in table.rows:
                entry = Entry(f"{row_unit(source)} {number}", carried=columns.carried(cells), error=fault)
                try:
                    cells = [*map(read_cell, fields, cells), *cells[len(fields) :]]
                    entry.record = {} if fault else columns.record(cells)
                except InputError as error:
                    entry.record = {"keywords": columns.typed("keywords", cells), "cells": cells}
                    entry.error = str(error)
                entry.id = columns.typed("id", cells)
                yield entry


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _stand_ins(defaults: Mapping[str, Any]) -> dict[str, str]:
    """What the flags may leave to each request, so that they can be checked alone."""
    needed = TASK_INPUTS.get(defaults.get("task", "story"))
    return {needed: "A text."} if needed else {}


def _discard(spool: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # a full disk has been reported already
        spool.close()
