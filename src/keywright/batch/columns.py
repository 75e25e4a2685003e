"""What a table's columns mean: request fields, or the user's own, which are carried through and fill {slots}."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from keywright.batch.cells import cell_value
from keywright.errors import InputError
from keywright.files.tables import column_key, is_filled
from keywright.rules.request import REQUEST_SCHEMA
from keywright.rules.schema import mistaken_names

_FIELDS = {column_key(name): name for name in REQUEST_SCHEMA}
_SLOTTED_FIELDS = [name for name, spec in REQUEST_SCHEMA.items() if spec.slots]
_SLOT = re.compile(r"\{(\{\w[^{}\n]*\})\}|\{(\w[^{}\n]*)\}")
_MISTAKEN_NAMES = mistaken_names(REQUEST_SCHEMA)
# As like a field's name as a slip would be, but meant.
_ORDINARY_NAME = re.compile(
    r"speed|works|worlds?|beans|heading|attributes|order(id|no|date)?|minutes|face(s|ts)|factors|lever|text.*"
    rf"|({'|'.join(_FIELDS)})(id|no|url|name|type)"
)


def header_marks(defaults: Mapping[str, Any]) -> list[str]:
    """The names that tell a header from the lines around it. A lone N is as likely to be an answer."""
    return [*(name for name in REQUEST_SCHEMA if name != "n"), "keyword", *_slot_names(defaults)]


class Columns:
    """Refuses a header that would have requests misread. `defaults` are the fields that flags have set.

    A column named "text" is always carried, since it may be the user's own; only a row to fit reads it as a field.
    """

    def __init__(self, names: Sequence[str], defaults: Mapping[str, Any]) -> None:
        self._names = list(names)
        while self._names and not self._names[-1]:
            self._names.pop()
        self._keys = [column_key(name) for name in self._names]
        self._defaults = {name: defaults[name] for name in _SLOTTED_FIELDS if name in defaults}
        self._task = defaults.get("task")
        self._carried = {
            place: name or f"column {place + 1}"
            for place, name in enumerate(self._names)
            if self._keys[place] not in _FIELDS or self._keys[place] == "text"
        }
        self._check()

    @property
    def carried_names(self) -> list[str]:
        return list(self._carried.values())

    @property
    def fields(self) -> dict[str, str]:
        """The request field that each column sets, by the column's name."""
        may_fit = self._task == "fit" or "task" in self._keys
        named = zip(self._names, self._keys, strict=True)
        return {name: _FIELDS[key] for name, key in named if key in _FIELDS and (key != "text" or may_fit)}

    def carried(self, cells: Sequence[str]) -> dict[str, str]:
        return {name: cells[place] for place, name in self._carried.items()}

    def typed(self, key: str, cells: Sequence[str]) -> str | None:
        return (cells[self._keys.index(key)].strip() or None) if key in self._keys else None

    def record(self, cells: Sequence[str]) -> dict[str, Any]:
        if is_filled(cells[len(self._names) :]):
            raise InputError("it has more cells than the header has names; put quotes around a cell with commas in it")
        row = {key: cell.strip() for key, cell in zip(self._keys, cells, strict=False)}
        task = cell_value("task", row["task"]) if row.get("task") else self._task
        read = {key: field for key, field in _FIELDS.items() if row.get(key) and (field != "text" or task == "fit")}
        given = {field: cell_value(field, row[key]) for key, field in read.items()}
        record = self._defaults | given
        if "keywords" not in record:
            raise InputError("the keywords cell is empty; fill it in, or write [] for a text without keywords")
        return record | {name: self._filled(record[name], row) for name in _SLOTTED_FIELDS if name in record}

    def _filled(self, value: Any, row: Mapping[str, str]) -> Any:
        def fill(slot: re.Match[str]) -> str:
            escaped, name = slot.groups()
            if escaped:
                return escaped
            self._check_slot(name)
            if not row[column_key(name)]:
                raise InputError(f"the cell for {slot.group()} is empty; fill it in")
            return cell_value("prompt", row[column_key(name)])

        if isinstance(value, list):
            return [self._filled(item, row) for item in value]
        return _SLOT.sub(fill, value) if isinstance(value, str) else value

    def _check(self) -> None:
        if "satisfied" in self._keys and "text" in self._keys:
            raise InputError("these are results, not requests; give the file of requests here")
        slots = {column_key(name) for name in _slot_names(self._defaults)}
        for name, key in zip(self._names, self._keys, strict=True):
            if name and (self._keys.count(key) if key else self._names.count(name)) > 1:
                raise InputError(f"two columns are named {name!r}; rename or remove one")
            if key not in _FIELDS and key not in slots and (field := _nearly(key, self._keys)):
                raise InputError(
                    f'the column {name!r} is not a field; did you mean "{field}"? '
                    "If it is your own, give it a name less like that"
                )
        if "keywords" not in self._keys and "keywords" not in self._defaults:
            raise InputError(f'there is no "keywords" column among {self._listing()}; add one, or pass --keywords-file')
        for name in _slot_names(self._defaults):
            self._check_slot(name)

    def _check_slot(self, name: str) -> None:
        if column_key(name) not in self._keys:
            raise InputError(
                f"no column fills {{{name}}}; the columns are {self._listing()}. Doubled braces stay as braces"
            )

    def _listing(self) -> str:
        return ", ".join(filter(None, self._names))


def _nearly(key: str, present: Sequence[str]) -> str | None:
    """The field that a column's name was probably meant to be."""
    if key in _MISTAKEN_NAMES:
        return _MISTAKEN_NAMES[key]
    if "avoid" in key and "avoid" not in present:
        return "avoid"
    if _ORDINARY_NAME.fullmatch(key):
        return None
    alike = [field for field in _FIELDS if len(field) > 3 and field[0] == key[:1]]
    near = difflib.get_close_matches(key, alike, n=1, cutoff=0.8)
    near += [field for field in alike if sorted(field) == sorted(key)]
    return _FIELDS[near[0]] if near else None


def _slot_names(fields: Mapping[str, Any]) -> Iterator[str]:
    for name in _SLOTTED_FIELDS:
        value = fields.get(name, ())
        for text in [value] if isinstance(value, str) else value:
            yield from (slot[2] for slot in _SLOT.finditer(text) if slot[2])
