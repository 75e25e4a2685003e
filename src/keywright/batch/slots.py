"""Filling the {slots} of a request's fields from a row's cells."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from keywright.batch.cells import cell_value
from keywright.files.word_lists import split_list
from keywright.rules.kinds import is_typed_position

ReadSlot = Callable[[str], str]  # from a column's name to its cell in the row

SLOT = re.compile(r"\{(\{\w[^{}\n]*\})\}|\{(\*?\w[^{}\n]*)\}")  # eBay's column is *Title
_SLOT_ITEM = re.compile(r'(?:^|(?<=,))\s*+(\{\w[^{}"\n]*\})(?=@|\s*(?:,|$))')
_CLAUSE = re.compile(r"(?:\{[^{}\n]*\}|[,.!?](?=\S)|[^,;.!?\n])*+[,;.!?]*+\s*+")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


def slot_for(column: str) -> str:
    """Without the marks that a slot cannot hold. The column is found all the same."""
    return "{" + re.sub(r"^\W+|[{}\n]", "", column) + "}"


def slot_names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from slot_names(item)
    elif isinstance(value, str):
        yield from (slot[2] for slot in SLOT.finditer(value) if slot[2])


def lone_slot(value: Any) -> str | None:
    """The column's name, if the value is a slot and nothing else."""
    slot = SLOT.fullmatch(value.strip()) if isinstance(value, str) else None
    return slot[2] if slot else None


def listed(typed: str) -> list[str]:
    """The items of a typed list. A slot is one, whatever its column is called."""
    return split_list(_SLOT_ITEM.sub(lambda item: f'"{item[1]}"', typed))


def is_unfilled(value: Any, cell: ReadSlot) -> bool:
    """Whether it has slots, and the cells of all are empty."""
    names = list(slot_names(value))
    return bool(names) and not any(map(cell, names))


def opens_with_slot(text: str) -> bool:
    """Whether its first sentence has one."""
    slot = next((slot for slot in SLOT.finditer(text) if slot[2]), None)
    return slot is not None and not _SENTENCE_END.search(text, 0, slot.start())


def filled_text(text: str, cell: ReadSlot) -> str:
    """A clause whose cells are all empty is left out: "Waterproof: {Waterproof}" would else say the opposite."""
    kept = "".join(clause for clause in _CLAUSE.findall(text) if not is_unfilled(clause, cell))
    return _filled(text if kept == text else kept.rstrip(" ,;\n"), cell)


def filled_list(field: str, items: list[Any], cell: ReadSlot) -> list[Any]:
    """A slot alone, or with only a position after it, gives the items that its cell lists."""
    filled = []
    for item in items:
        if not isinstance(item, str):
            filled.append(item)
            continue
        head, at, position = item.rpartition("@")
        phrase, place = (head, at + position) if at and is_typed_position(position) else (item, "")
        if name := lone_slot(phrase):
            listed = cell_value(field, cell(name)) if cell(name) else []
            filled += [each + place if isinstance(each, str) else each for each in listed]
        elif all(map(cell, slot_names(item))):
            filled.append(_filled(item, cell))
    return filled


def _filled(text: str, cell: ReadSlot) -> str:
    return SLOT.sub(lambda slot: slot[1] or cell_value("prompt", cell(slot[2])), text)
