"""A file of requests, read through once so that a wrong file is refused before any model loads."""

import hashlib
import json
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from keywright.batch.columns import Columns, header_marks
from keywright.errors import InputError
from keywright.files.records import parse_json_line, read_json_lines
from keywright.files.tables import TABLE_SUFFIXES, open_table
from keywright.files.workbooks import WORKBOOK_SUFFIXES
from keywright.rules.parsing import parse_id, parse_request
from keywright.rules.request import Request

OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass
class Entry:
    """A line or row of the file: a request's fields, or what is wrong with it."""

    place: str
    id: str | int | None = None
    carried: dict[str, str] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


class RequestFile:
    """The entries wait in a temporary file: memory stays flat, and the original may change or be a pipe."""

    def __init__(self, name: str, defaults: Mapping[str, Any]) -> None:
        parse_request({}, {"keywords": [], **defaults} | _stand_ins(defaults))
        self.name = name
        self.defaults = defaults
        self.carried_names: list[str] = []
        self.count = 0
        self.most_results = 0
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        digest = hashlib.sha256()
        for entry in self._read():
            self.count += 1
            self.most_results += self._check(entry)
            self._spool.write(json.dumps(vars(entry)).encode() + b"\n")
            digest.update(json.dumps([entry.id, [*entry.carried.items()], entry.record], sort_keys=True).encode())
        if not self.count:
            raise InputError(f"{name} has no requests; write one in each row, under a header such as id,keywords,words")
        self.digest = digest.hexdigest()

    def entries(self, start: int = 0) -> Iterator[Entry]:
        return (Entry(**json.loads(line)) for line in islice(self._lines(), start, None))

    def requests(self, start: int = 0) -> Iterator[Request]:
        """Those of the entries that have no error."""
        return (parse_request(entry.record, self.defaults) for entry in self.entries(start) if entry.error is None)

    def _lines(self) -> Iterator[bytes]:
        offset = 0  # each reader keeps its own
        for _ in range(self.count):
            self._spool.seek(offset)
            line = self._spool.readline()
            offset += len(line)
            yield line

    def _check(self, entry: Entry) -> int:
        """How many results the entry can give."""
        if entry.error is None:
            try:
                return parse_request(entry.record, self.defaults).n or 1
            except InputError as error:
                entry.error = str(error)
        return 1

    def _read(self) -> Iterator[Entry]:
        path = Path(self.name)
        if path.suffix.lower() in OTHER_SPREADSHEETS:
            raise InputError(f"cannot read {path.suffix} files; save {path} as .xlsx or .csv")
        return self._table_entries(path) if path.suffix.lower() in TABLE_SUFFIXES else self._json_entries()

    def _json_entries(self) -> Iterator[Entry]:
        for number, line in read_json_lines(self.name):
            entry = Entry(f"line {number}")
            try:
                entry.record = parse_json_line(line)
                entry.id = parse_id(entry.record.get("id"))
            except InputError as error:
                entry.error = str(error)
            yield entry

    def _table_entries(self, path: Path) -> Iterator[Entry]:
        unit = "row" if path.suffix.lower() in WORKBOOK_SUFFIXES else "line"
        with open_table(path, header_marks(self.defaults)) as table:
            if not table.columns:
                return
            try:
                columns = Columns(table.columns, self.defaults)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            self.carried_names = columns.carried_names
            for number, cells, fault in table.rows:
                entry = Entry(f"{unit} {number}", columns.typed("id", cells), columns.carried(cells), error=fault)
                try:
                    entry.record = {} if fault else columns.record(cells)
                except InputError as error:
                    entry.record = {"keywords": columns.typed("keywords", cells), "cells": cells}
                    entry.error = str(error)
                yield entry


def _stand_ins(defaults: Mapping[str, Any]) -> dict[str, str]:
    """What the flags may leave to each request, so that they can be checked alone."""
    if defaults.get("task") == "summary":
        return {"document": "A document."}
    return {} if "prompt" in defaults else {"prompt": "A prompt."}
