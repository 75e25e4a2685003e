"""Finding today's requests in the journals of releases that read cells otherwise.

Those of 0.3.0 hold the results' own rows in order, and digests of the whole job.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any

from keywright.batch.cells import cell_value
from keywright.batch.columns import SLOTTED_FIELDS, Columns, is_text
from keywright.batch.recorders import RESULT_COLUMNS
from keywright.batch.requests import RequestFile, digest
from keywright.batch.slots import SLOT, ReadSlot
from keywright.errors import InputError
from keywright.files.journal import Journal
from keywright.files.list_items import unmarked
from keywright.files.tables import is_table
from keywright.files.workbooks import shown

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


class _ColumnsOf040(Columns):
    """HTML is taken as it stands, a slot is one phrase, and an empty one fails its row."""

    def _read(self, field: str | None, cell: str) -> str:
        return shown(cell) if is_text(field) else cell

    def _filled(self, given: dict[str, Any], slot: ReadSlot) -> dict[str, Any]:
        def fill(found: re.Match[str]) -> str:
            if not found[1] and not slot(found[2]):
                raise InputError("a cell is empty")
            return found[1] or cell_value("prompt", slot(found[2]))

        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(filled, value))
            return SLOT.sub(fill, value) if isinstance(value, str) else value

        record = self._templates | given
        if "keywords" not in record:
            raise InputError("the keywords cell is empty")
        return record | {name: filled(record[name]) for name in SLOTTED_FIELDS if name in record}


class _ColumnsOf030(_ColumnsOf040):
    def unread(self, cells: Sequence[str]) -> dict[str, Any]:
        fields = {place: field for field, place in self._field_places.items()}
        return super().unread([self._read(fields.get(place), cell) for place, cell in enumerate(cells)])

    def typed(self, field: str, cells: Sequence[str]) -> str | None:
        return super().typed(field, list(map(str, cells)))

    def _read(self, field: str | None, cell: str) -> str:
        return _cell_as_it_was_read(field, cell)


def keys_today(requests: RequestFile) -> dict[str, str]:
    """By the keys that 0.4.0 gave. A row whose lists are now read otherwise is left out: its text may break them."""
    if not is_table(requests.name):
        return {}
    then = RequestFile(requests.name, requests.flags, reader=_ColumnsOf040)
    earlier = {entry.number: (entry.key, _lists(entry.record)) for entry in then.entries() if entry.key}
    pairs = ((entry, *earlier[entry.number]) for entry in requests.entries() if entry.key and entry.number in earlier)
    return {key: entry.key for entry, key, lists in pairs if lists == _lists(entry.record)}


def _lists(record: Mapping[str, Any]) -> str:
    return digest([record.get("keywords"), record.get("avoid")])


def upgraded(journal: Journal, requests: RequestFile, rows_digest: str) -> list[dict[str, Any]] | None:
    """Its lines in today's format. None if the requests or flags have changed, since no row says what it asked."""
    header, *records = journal
    job, as_read = header["job"], requests
    flags = next((flags for flags in _spellings(requests.flags) if digest(flags) == job["other flags"]), None)
    if flags is not None and is_table(requests.name):
        as_read = RequestFile(requests.name, flags, reader=_ColumnsOf030)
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
