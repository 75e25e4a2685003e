"""A file of requests, read through once so that a wrong file is refused before any model loads."""

import hashlib
import json
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from keywright.batch.columns import Columns, header_marks, without_slots
from keywright.batch.html_cells import is_html, spans_to_keep
from keywright.batch.own_table import OwnTable, discard
from keywright.batch.slots import slot_names
from keywright.errors import InputError
from keywright.files.records import parse_json_line, read_json_lines
from keywright.files.tables import is_table, is_workbook, open_table
from keywright.files.text import Source
from keywright.files.workbooks import Row, TypedCell
from keywright.rules.parsing import parse_id, parse_request
from keywright.rules.request import TASK_INPUTS, Request
from keywright.rules.styles import with_style


class Into(NamedTuple):
    """The column of the user's own table that gets the texts."""

    table: OwnTable
    column: str
    by_name: bool = False  # whether a column that is named for a field sets it


@dataclass
class Entry:
    """A line or row of the file: a request's fields, or what is wrong with it."""

    unit: str
    number: int
    id: str | int | None = None
    carried: dict[str, str] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    key: str = ""  # its own in the file, and the same for as long as its request is; an entry with an error has none

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"


class RequestFile:
    """The entries wait in a temporary file: memory stays flat, and the original may change or be a pipe.

    `flags` are the fields that are set for every request. `reader` reads a table's rows. The keywords and avoided
    words of a `style`, which are among the flags, count even for a request that has its own.
    """

    def __init__(
        self,
        source: Source,
        flags: Mapping[str, Any],
        into: Into | None = None,
        most_rows: int | None = None,
        reader: type[Columns] = Columns,
        style: Mapping[str, Any] | None = None,
    ) -> None:
        self.name, self.flags, self.into = str(source), flags, into
        self.defaults = without_slots(flags) if is_table(source) else flags
        self._style = {
            name: [item for item in value if not any(slot_names(item))]
            for name, value in (style or {}).items()
            if name in ("keywords", "avoid")
        }
        parse_request({}, {"keywords": [], **_stand_ins(self.defaults), **self.defaults, "keep": None})
        if into and (self.defaults.get("n") or 1) > 1:
            raise InputError("a cell holds one text; leave out the number of drafts")
        self.passed_over = 0  # rows that give nothing to write about
        self.carried_names: list[str] = []
        self.field_names: dict[str, str] = {}  # the request field that each column sets
        self.count = 0
        self.most_results = 0
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, discard, self._spool)
        seen = Counter[str]()
        for entry in self._table_entries(source, reader) if is_table(source) else self._json_entries(source):
            if self.count == most_rows:
                raise too_many_rows(source, most_rows)
            self.count += 1
            self.most_results += self._check(entry, seen)
            carried = {
                name: cell.parts if isinstance(cell, TypedCell) else cell for name, cell in entry.carried.items()
            }
            self._spool.write(json.dumps(vars(entry) | {"carried": carried}).encode() + b"\n")
        if not self.count and self.passed_over:
            raise InputError(f"in every row of {source}, the cells to write from are empty; name other columns")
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
        record = with_style(entry.record)
        shared = {name: value for name, value in self._style.items() if record.get(name) is not None}
        return parse_request(record | {"style": shared}, self.defaults)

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
            entry = Entry("line", number)
            try:
                entry.record = parse_json_line(line)
                entry.id = parse_id(entry.record.get("id"))
            except InputError as error:
                entry.error = str(error)
            yield entry

    def _table_entries(self, source: Source, reader: type[Columns]) -> Iterator[Entry]:
        into = self.into
        with into.table.open() if into else open_table(source, header_marks(self.flags)) as table:
            if not table.columns:
                return
            try:
                by_name, is_ragged = (into.by_name, is_workbook(source)) if into else (True, False)
                columns = reader(table.columns, self.flags, by_name, is_ragged)
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
            self.carried_names, self.field_names = columns.carried_names, columns.fields
            for row in table.rows:
                if entry := self._table_entry(columns, row):
                    yield entry
                else:
                    self.passed_over += 1

    def _table_entry(self, columns: Columns, row: Row) -> Entry | None:
        entry = Entry("row", row.number, carried=columns.carried(row.cells))
        try:
            entry.id = columns.typed("id", row.cells)
            if row.fault and not (self.into and row.cell_faults):  # there, a cell that is not read stays as it is
                entry.error = row.fault
            elif (record := columns.record(row)) is None:
                return None
            elif self.into and self.into.table.holds_formula(row, self.into.column):
                raise InputError(f"its cell in {self.into.column} holds a formula; clear it, or fill another column")
            else:
                entry.record = record
                if record.get("text") and any(map(is_html, row.cells)):
                    entry.record["keep"] = spans_to_keep(self.request(entry), row.cells)
        except InputError as error:
            entry.record, entry.error = columns.unread(row.cells), str(error)
        return entry


def too_many_rows(source: Source, limit: int) -> InputError:
    return InputError(f"{source} is over the limit of {limit:,} rows; split it, or use `keywright batch`")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _stand_ins(defaults: Mapping[str, Any]) -> dict[str, Any]:
    """What the flags may leave to each request, so that they can be checked alone."""
    needed = TASK_INPUTS.get(defaults.get("task", "story"))
    stand_ins: dict[str, Any] = {needed: "A text."} if needed else {}
    if defaults.get("per_word"):
        return stand_ins | {"keywords": ["word"]}
    is_list = defaults.get("each") or defaults.get("form") not in (None, "message")
    return stand_ins | ({"items": 1} if is_list else {})
