"""Reading the journals of release 0.3.0, which hold the results' own rows in order, and digests of the whole job."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, product
from typing import Any

from keywright.batch.layouts import RESULT_COLUMNS
from keywright.batch.requests import RequestFile, digest
from keywright.files.journal import Journal
from keywright.files.list_items import unmarked
from keywright.files.tables import is_table

_COLUMNS = RESULT_COLUMNS[: RESULT_COLUMNS.index("version") + 1]
_DEFAULT_MODELS = {
    "story": "keywright:story",
    "text": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "summary": "facebook/bart-large-cnn",
}
_ITEM = re.compile(
    r"""\s*+(?: ["“„] (?P<quoted>(?:[^"“”\n]|"")*+) ["”“] (?P<position>@[\w-]+)? [ ]*+ (?=[,;，、\t\n]|$)
            | (?P<plain>(?:[^,;，、\t\n]|(?<=\d),(?=\d{3}(?!\d)))++) )""",
    re.VERBOSE,
)


def upgraded(journal: Journal, requests: RequestFile, rows_digest: str) -> list[dict[str, Any]] | None:
    """Its lines in today's format. None if the requests or flags have changed, since no row says what it asked."""
    header, *records = journal
    job, as_read = header["job"], requests
    flags = next((flags for flags in _spellings(requests.defaults) if digest(flags) == job["other flags"]), None)
    if flags is not None and is_table(requests.name):
        as_read = RequestFile(requests.name, flags, _cell_as_it_was_read)
    if flags is None or job["other requests"] != _requests_digest(as_read):
        return None
    done = [record for record in records if "rows" in record]
    by_default = job["another model"] == digest(_DEFAULT_MODELS)
    lines: list[dict[str, Any]] = []
    for entry, record in zip(as_read.entries(), done, strict=False):
        if entry.key and not record["failed"]:
            drafts = list(map(_draft, record["rows"]))
            model = digest(drafts[0]["model"]) if by_default else job["another model"]
            lines.append({"key": entry.key, "model": model, "answer": drafts})
    workbooks = [{"output": record["workbook"]} for record in records if "workbook" in record]
    if workbooks or not journal.path.name.lower().endswith(".xlsx.journal"):
        lines += [*workbooks, {"placed": True}]
        if len(done) == requests.count and [e.key for e in as_read.entries()] == [e.key for e in requests.entries()]:
            lines.append({"finished": rows_digest})
    return lines


def _spellings(flags: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The digest was taken with the spaces of `--avoid "best, cheap"` still in the words."""
    yield flags
    avoid = flags.get("avoid", [])
    one_flag = ([False] + [True] * count for count in range(len(avoid)))
    for spaced in chain(one_flag, product([False, True], repeat=min(len(avoid), 10))):
        yield {**flags, "avoid": [" " * (True in spaced[n : n + 1]) + word for n, word in enumerate(avoid)]}


def _cell_as_it_was_read(field: str | None, cell: str) -> str:
    """With no number formats and a simpler list grammar. A row that is now read otherwise gets another key."""
    if field not in ("keywords", "avoid") or cell.strip()[:1] in ("", "[", "#"):
        return cell
    found = (item for line in cell.strip().splitlines() for item in _ITEM.finditer(unmarked(line)))
    items = (item["plain"] or item["quoted"].replace('""', '"') + (item["position"] or "") for item in found)
    return json.dumps([item.strip() for item in items if item.strip()])


def _draft(row: dict[str, Any] | list[Any]) -> dict[str, Any]:
    if isinstance(row, dict):
        return {name: value for name, value in row.items() if name != "columns"}
    return dict(zip(_COLUMNS, row[-len(_COLUMNS) :], strict=True))


def _requests_digest(requests: RequestFile) -> str:
    hashed = hashlib.sha256()
    for entry in requests.entries():
        hashed.update(json.dumps([entry.id, [*entry.carried.items()], entry.record], sort_keys=True).encode())
    return hashed.hexdigest()
