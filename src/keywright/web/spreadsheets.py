"""A spreadsheet on the page. The browser keeps the file and its finished rows, and sends them with each call."""

import io
import json
from typing import Any, Literal

from pydantic import BaseModel

from keywright.batch.layouts import Outcome, SheetLayout
from keywright.batch.requests import Entry, RequestFile
from keywright.errors import InputError, KeywrightError
from keywright.files.sheets import write_rows
from keywright.files.workbooks import shown
from keywright.rules.parsing import parse_request
from keywright.rules.request import REQUEST_SCHEMA, Keyword
from keywright.rules.result import Result
from keywright.web.uploads import SentFile

MAX_ROWS = 2_000
_MAX_DEFAULTS_CHARACTERS = 20_000  # every row gets a copy
_LONGEST_LABEL = 60


class KeptRow(BaseModel):
    key: str
    results: list[dict[str, Any]] | None = None
    error: str | None = None


def read(file: SentFile, defaults: dict[str, Any]) -> dict[str, Any]:
    """What each column was taken for, and each row's request or error."""
    requests = _requests(file, defaults)
    meanings = {name: "Yours: copied to the results, and fills {" + name + "}" for name in requests.carried_names}
    meanings |= {name: f"Read as {field} ({_help(field)})" for name, field in requests.field_names.items()}
    rows = [_row(requests, entry) for entry in requests.entries()]
    return {"columns": [{"name": name, "meaning": meaning} for name, meaning in meanings.items()], "rows": rows}


def results(file: SentFile, defaults: dict[str, Any], outcomes: list[KeptRow], format: Literal["xlsx", "csv"]) -> bytes:
    """The file that `batch` would write."""
    requests, kept = _requests(file, defaults), {row.key: row for row in outcomes}
    layout = SheetLayout(requests, f".{format}")
    rows = (row for entry in requests.entries() for row in layout.rows(entry, _outcome(entry, kept.get(entry.key))))
    sheet = io.BytesIO()
    write_rows(sheet, f".{format}", layout.header, rows)
    return sheet.getvalue()


def _requests(file: SentFile, defaults: dict[str, Any]) -> RequestFile:
    flags = {name: value for name, value in defaults.items() if name not in ("keywords", "document", "text")}
    if keywords := parse_request({"keywords": defaults.get("keywords", [])}).keywords:
        flags["keywords"] = list(map(_typed, keywords))  # as strings, in which a {slot} is filled
    if len(json.dumps(flags, ensure_ascii=False)) > _MAX_DEFAULTS_CHARACTERS:
        raise InputError(
            f"the form holds over {_MAX_DEFAULTS_CHARACTERS:,} characters, too many for every row; shorten it"
        )
    return RequestFile(file.upload, flags, most_rows=MAX_ROWS)


def _row(requests: RequestFile, entry: Entry) -> dict[str, Any]:
    label = str(entry.id or shown(next(iter(entry.carried.values()), "")))[:_LONGEST_LABEL]
    request = None if entry.error else requests.request(entry).to_dict()
    return {"place": entry.place, "label": label, "key": entry.key, "request": request, "error": entry.error}


def _outcome(entry: Entry, kept: KeptRow | None) -> Outcome:
    if kept and kept.results:
        return list(map(Result.from_dict, kept.results))
    return KeywrightError(entry.error or (kept and kept.error) or "not written yet")


def _typed(keyword: Keyword) -> str:
    return "{}@{:g}-{:g}".format(keyword.text, *keyword.position) if keyword.position else keyword.text


def _help(field: str) -> str:
    return REQUEST_SCHEMA[field].help.partition(";")[0]
