"""What a table's columns mean: request fields, or the user's own, which are carried through and fill {slots}."""

import difflib
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from keywright.batch import shops
from keywright.batch.cells import cell_value, refuse_error
from keywright.batch.html_cells import is_html, shown_text
from keywright.batch.slots import (
    ReadSlot,
    filled_list,
    filled_text,
    is_unfilled,
    lone_slot,
    opens_with_slot,
    slot_names,
)
from keywright.errors import InputError
from keywright.files.sheets import unguarded
from keywright.files.tables import column_key, column_place, is_filled
from keywright.files.workbooks import Row, shown
from keywright.rules.request import REQUEST_SCHEMA
from keywright.rules.schema import mistaken_names

_FIELDS = {column_key(name): name for name in REQUEST_SCHEMA}
SLOTTED_FIELDS = [name for name, spec in REQUEST_SCHEMA.items() if spec.slots]
_WHOLE_TEXTS = ("document", "text")  # a flag's may have slots, but braces in a cell's are its own
_SUBJECTS = ("prompt", "keywords", "facts", *_WHOLE_TEXTS)  # the fields that say what a text is about
_MISTAKEN_NAMES = mistaken_names(REQUEST_SCHEMA)
# As like a field's name as a slip would be, but meant.
_ORDINARY_NAME = re.compile(
    r"speed|works|worlds?|beans|heading|attributes|order(id|no|date)?|minutes|face(s|ts)|factors|lever|text.*"
    r"|item|from|form(s|at|ula|al)|voices|vice"
    rf"|({'|'.join(_FIELDS)})(id|no|url|name|type)"
)


def header_marks(flags: Mapping[str, Any]) -> list[str]:
    """The names that tell a header from the lines around it. A lone N is as likely to be an answer."""
    return [*(name for name in REQUEST_SCHEMA if name != "n"), "keyword", *named_columns(flags)]


def named_columns(flags: Mapping[str, Any]) -> list[str]:
    return list(slot_names(list(flags.values())))


def without_slots(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that are the same for every row."""
    return {name: value for name, value in flags.items() if not any(slot_names(value))}


class Columns:
    """Refuses a header that would have requests misread. `flags` are the fields that were set for every row.

    Unless `by_name` is off, a column that is named for a field sets it. One named "text" is always carried, since it
    may be the user's own; only a row to fit reads it as a field.
    """

    def __init__(
        self, names: Sequence[str], flags: Mapping[str, Any], by_name: bool = True, is_ragged: bool = False
    ) -> None:
        self._is_ragged = is_ragged  # whether cells may lie beyond the last name
        self._names = list(names)
        while self._names and not self._names[-1]:
            self._names.pop()
        self._keys = [column_key(name) for name in self._names]
        self._place = cache(self._find)
        self._is_woocommerce = shops.is_woocommerce(self._keys)
        self._templates = {name: flags[name] for name in (*SLOTTED_FIELDS, *_WHOLE_TEXTS) if name in flags}
        self._task = without_slots(flags).get("task")
        named = {_FIELDS[key]: place for place, key in enumerate(self._keys) if key in _FIELDS and by_name}
        self._carried = {
            place: name or f"column {place + 1}"
            for place, name in enumerate(self._names)
            if place not in named.values() or self._keys[place] == "text"
        }
        bound = {field: lone_slot(value) for field, value in flags.items() if field not in self._templates}
        self._field_places = named | {field: self._place(name) for field, name in bound.items() if name}
        slotted = set(map(self._place, named_columns(flags)))
        if by_name:
            self._check_names(slotted)

    @property
    def carried_names(self) -> list[str]:
        return list(self._carried.values())

    @property
    def fields(self) -> dict[str, str]:
        """The request field that each column sets, by the column's name."""
        may_fit = self._task == "fit" or "task" in self._field_places
        return {self._names[place]: field for field, place in self._field_places.items() if field != "text" or may_fit}

    def carried(self, cells: Sequence[str]) -> dict[str, str]:
        return {name: cells[place] for place, name in self._carried.items()}

    def typed(self, field: str, cells: Sequence[str]) -> str | None:
        place = self._field_places.get(field)
        return None if place is None else shown(cells[place]).strip() or None

    def unread(self, cells: Sequence[str]) -> dict[str, Any]:
        """What stands for the record of a row that has none."""
        return {"keywords": self.typed("keywords", cells), "cells": cells}

    def record(self, row: Row) -> dict[str, Any] | None:
        """None for a row that gives nothing to write about. Only the cells that are needed are read."""

        def read(place: int, field: str | None = None) -> str:
            if fault := row.cell_faults.get(place):
                raise InputError(fault)
            return self._read(field, row.cells[place]).strip()

        @cache
        def slot(name: str) -> str:
            refuse_error(f"{{{name}}}", cell := read(self._place(name)))
            return cell

        if not self._is_ragged and is_filled(row.cells[len(self._names) :]):
            raise InputError("it has more cells than the header has names; put quotes around a cell with commas in it")
        typed_task = read(self._field_places["task"], "task") if "task" in self._field_places else ""
        task = cell_value("task", typed_task) if typed_task else self._task
        wanted = [field for field in self._field_places if field != "text" or task == "fit"]
        cells = {field: read(self._field_places[field], field) for field in wanted}
        return self._filled({field: cell_value(field, cell) for field, cell in cells.items() if cell}, slot)

    def _read(self, field: str | None, cell: str) -> str:
        """A setting is not read as it shows, since a temperature of 0.75 may show as 0.8."""
        if not is_text(field):
            return cell
        text = shown(cell)
        if field == "id":
            return text
        if self._is_woocommerce or is_html(text):
            text = shops.with_line_breaks(text)
        return shown_text(unguarded(text))

    def _filled(self, given: dict[str, Any], slot: ReadSlot) -> dict[str, Any] | None:
        templates = {name: value for name, value in (self._templates | given).items() if self._has_slots(name, given)}
        subjects = [templates[name] for name in _SUBJECTS if name in templates]
        if given.keys().isdisjoint(_SUBJECTS) and is_unfilled(subjects, slot):
            return None
        if any(is_unfilled(templates.get(name), slot) for name in _WHOLE_TEXTS):
            return None
        if not all(map(slot, slot_names(subjects))) and shops.is_bare_variant(self._keys, slot):
            return None
        if "keywords" not in templates:
            raise InputError("the keywords cell is empty; fill it in, or write [] for a text without keywords")
        if is_unfilled(prompt := templates.get("prompt", ""), slot) and opens_with_slot(prompt):
            raise InputError(f"the cell for {{{next(slot_names(prompt))}}} is empty; fill it in")
        record = given | {
            name: filled_list(name, value, slot) if isinstance(value, list) else filled_text(value, slot)
            for name, value in templates.items()
        }
        if is_unfilled(templates.get("facts"), slot):  # with none, the text would be free to invent them
            known = [*map(slot, slot_names(prompt)), *(item for item in record["keywords"] if isinstance(item, str))]
            record["facts"] = "; ".join(dict.fromkeys(item.partition("@")[0] for item in known if item)) or prompt
        return {name: value for name, value in record.items() if value != ""}

    @staticmethod
    def _has_slots(field: str, given: Mapping[str, Any]) -> bool:
        return field in SLOTTED_FIELDS or field not in given

    def _check_names(self, slotted: set[int]) -> None:
        if "satisfied" in self._keys and "text" in self._keys:
            raise InputError("these are results, not requests; give the file of requests here")
        for place, (name, key) in enumerate(zip(self._names, self._keys, strict=True)):
            if name and (self._keys.count(key) if key in _FIELDS else self._names.count(name)) > 1:
                raise InputError(f"two columns are named {name!r}; rename or remove one")
            if key not in _FIELDS and place not in slotted and (field := _nearly(key, self._keys)):
                raise InputError(
                    f'the column {name!r} is not a field; did you mean "{field}"? '
                    "If the columns are your own, pass --into with the one to fill"
                )
        if "keywords" not in self._keys and "keywords" not in self._templates:
            raise InputError(
                f'there is no "keywords" column among {self._listing()}; name the one that lists them, as in '
                '--keywords "{Tags}". To get this same file back with one column filled, add --into COLUMN'
            )

    def _find(self, name: str) -> int:
        if (place := column_place(self._names, name)) is None:
            raise InputError(
                f"no column fills {{{name}}}; the columns are {self._listing()}. Doubled braces stay as braces"
            )
        return place

    def _listing(self) -> str:
        return ", ".join(filter(None, self._names))


def is_text(field: str | None) -> bool:
    """Whether a cell for this field, or for a slot, is read as it shows."""
    return field is None or field == "id" or REQUEST_SCHEMA[field].is_text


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
