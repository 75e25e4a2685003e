"""A spreadsheet on the page. The browser keeps the file, its settings and its texts, and sends them with each call."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel

from keywright.batch import shops
from keywright.batch.cells import cell_value
from keywright.batch.html_cells import shown_text
from keywright.batch.own_table import OwnTable
from keywright.batch.recorders import Outcome, SheetRecorder
from keywright.batch.requests import Entry, Into, RequestFile, digest, too_many_rows
from keywright.batch.slots import listed, lone_slot, slot_for
from keywright.errors import InputError, NoTextError
from keywright.files.tables import column_key
from keywright.files.workbooks import Row, shown
from keywright.rules.request import REQUEST_SCHEMA, Task
from keywright.rules.result import Result
from keywright.web.uploads import SentFile
from keywright.writer import checked_plan

MAX_ROWS = 2_000
_MAX_SETTINGS_CHARACTERS = 20_000  # every row gets a copy
_LONGEST_GLIMPSE = 80
_PREVIEWED_ROWS = 4
_NEW_COLUMN = "Text"
_SOURCE_FIELDS = {"summary": "document", "fit": "text"}


class Settings(BaseModel):
    """How one column is filled."""

    into: str
    task: Task = "text"
    sources: list[str] = []  # the columns that give the facts, the document or the text to fit
    keywords_column: str = ""
    by_name: bool = False  # whether a column that is named for a field sets it
    typed: dict[str, str | bool] = {}  # request fields, as they would be typed in cells
    rules: dict[str, Any] = {}  # further ones, as in a request


class KeptRow(BaseModel):
    number: int
    results: list[dict[str, Any]] | None = None
    error: str | None = None


def outline(file: SentFile) -> dict[str, Any]:
    """All that holds whatever the settings are, and a guess at those."""
    table = OwnTable(file.upload)
    rows = list(_limited_rows(table))
    if not rows:
        raise InputError(f"{file.name} has no rows; give each text a row, under a header")
    columns = list(filter(column_key, table.columns))
    naming = table.columns.index(name) if (name := shops.name_column(columns)) else 0
    labels = [_glimpse(row.cells[naming]) for row in rows]
    names = {label for label, count in Counter(labels).items() if count == 1 and any(map(str.isalpha, label))}
    return {
        "columns": columns,
        "preview": [dict(zip(table.columns, map(_glimpse, row.cells), strict=False)) for row in rows[:_PREVIEWED_ROWS]],
        # A row's identity is the same in a file that has been mended or sorted.
        "rows": [
            {"number": row.number, "label": label, "identity": digest(label if label in names else row.cells)[:16]}
            for row, label in zip(rows, labels, strict=True)
        ],
        "guess": _guess(table, columns).model_dump(),
        "likely": {name: _likely(columns, name) for name in ("", *columns)},
    }


def requests(file: SentFile, settings: Settings) -> list[dict[str, Any]]:
    """Each row that has something to write about, with its request or the reason why none can be met."""
    read = _requests(OwnTable(file.upload), settings)
    return [_row(read, entry) for entry in read.entries()]


def filled(file: SentFile, texts: dict[str, dict[int, str]], fitted_from: dict[str, str]) -> bytes:
    """The file itself, with these texts by their column and row. Some columns' are `fitted_from` a column."""
    table, content = OwnTable(file.upload), io.BytesIO()
    rows = list(_limited_rows(table))

    def cells(column: str) -> Iterator[tuple[int, str]]:
        source = table.place(fitted_from[column]) if column in fitted_from else None
        for row in rows:
            if row.number in texts[column] and not table.holds_formula(row, column):
                original = "" if source is None else row.cells[source]
                try:
                    yield row.number, table.cell(column, texts[column][row.number], original)
                except InputError as error:
                    raise InputError(f"row {row.number}: {error}") from None

    table.write(content, {column: cells(column) for column in texts})
    return content.getvalue()


def log(file: SentFile, settings: Settings, outcomes: list[KeptRow], format: Literal["xlsx", "csv"]) -> bytes:
    """The results as `batch` would write them."""
    read, kept = _requests(OwnTable(file.upload), settings), {row.number: row for row in outcomes}
    recorder, content = SheetRecorder(read, f".{format}"), io.BytesIO()
    recorder.write(content, (recorder.rows(entry, _outcome(entry, kept.get(entry.number))) for entry in read.entries()))
    return content.getvalue()


def _limited_rows(table: OwnTable) -> Iterator[Row]:
    with table.open() as opened:
        for count, row in enumerate(opened.rows):
            if count == MAX_ROWS:
                raise too_many_rows(table.source, MAX_ROWS)
            yield row


def _glimpse(cell: str) -> str:
    text = " ".join(shown_text(shops.with_line_breaks(shown(cell))).split())
    return text if len(text) <= _LONGEST_GLIMPSE else text[: _LONGEST_GLIMPSE - 1] + "…"


def _guess(table: OwnTable, columns: list[str]) -> Settings:
    keys = list(map(column_key, columns))
    into = shops.description_column(columns) or _NEW_COLUMN
    own = Settings(
        into=into,
        sources=shops.fact_columns(columns),
        keywords_column=shops.keywords_column(columns) or "",
        typed=_likely(columns, into),
    )
    if "keywords" not in keys or shops.is_shop(keys):
        return own
    is_story = not (own.sources or shops.name_column(columns))
    own = own.model_copy(update={"task": "story", "typed": {}}) if is_story else own
    named = own.model_copy(update={"by_name": True})
    try:
        entries = list(_requests(table, named).entries())
    except InputError:
        return own
    return named if sum(entry.error is None for entry in entries) >= len(entries) / 2 else own


def _likely(columns: list[str], into: str) -> dict[str, str | bool]:
    request = shops.likely_request(columns, into)
    return {name: value if isinstance(value, bool) else str(value) for name, value in request.items()}


def _requests(table: OwnTable, settings: Settings) -> RequestFile:
    flags = {"keywords": [], **settings.rules, "task": settings.task}
    for name, typed in settings.typed.items():
        if typed := typed.strip() if isinstance(typed, str) else typed:
            flags[name] = _flag(name, typed)
    if settings.keywords_column:
        flags["keywords"] = [*flags["keywords"], slot_for(settings.keywords_column)]
    if settings.sources:
        texts = "\n\n".join(map(slot_for, settings.sources))
        field = _SOURCE_FIELDS.get(settings.task)
        flags |= {field: texts} if field else {"facts": shops.facts_from(settings.sources)}
    if len(json.dumps(flags, ensure_ascii=False)) > _MAX_SETTINGS_CHARACTERS:
        raise InputError(
            f"the settings hold over {_MAX_SETTINGS_CHARACTERS:,} characters, too many for every row; shorten them"
        )
    return RequestFile(table.source, flags, Into(table, settings.into, settings.by_name), MAX_ROWS)


def _flag(name: str, typed: str | bool) -> Any:
    if isinstance(typed, bool) or name not in REQUEST_SCHEMA:
        return typed
    return listed(typed) if REQUEST_SCHEMA[name].is_list else typed if lone_slot(typed) else cell_value(name, typed)


def _row(read: RequestFile, entry: Entry) -> dict[str, Any]:
    row = {"number": entry.number, "key": entry.key, "request": None, "error": entry.error}
    if entry.error is None:
        row["request"] = (request := read.request(entry)).to_dict()
        try:
            checked_plan(request)
        except InputError as error:
            row["error"] = str(error)
    return row


def _outcome(entry: Entry, kept: KeptRow | None) -> Outcome:
    if kept and kept.results:
        return list(map(Result.from_dict, kept.results))
    return NoTextError(entry.error or (kept and kept.error) or "not written yet")
