"""The words of a list that is a table."""

import re
from collections.abc import Iterable

from keywright.errors import InputError
from keywright.files.list_items import cell_item, unmarked, visible
from keywright.files.list_lines import (
    WordList,
    are_defined,
    from_lines,
    holds_item,
    is_column_name,
    non_empty,
    without_definitions,
)
from keywright.files.tables import is_filled
from keywright.files.workbooks import Row, shown

_TOTAL = re.compile(r"(grand )?totals?(:.*)?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+<>$£€ ]*+\d[\d.,:/ ]*+[%KkM€]?")


def cell_grid(rows: Iterable[Row]) -> list[list[str]]:
    grid = []
    for row in rows:
        if row.fault:
            raise InputError(f"line {row.number}: {row.fault}")
        grid.append([" ".join(visible(shown(cell)).split()) for cell in row.cells])
    return grid


def from_grid(grid: list[list[str]]) -> WordList:
    filled = [cells for cells in grid if is_filled(cells)]
    if header := find_header(filled):
        above, column = header
        body, totals = [row for row in filled[above + 1 :] if row != filled[above]], []
        while len(body) > 1 and _is_total(body[-1]):
            totals.append(body.pop())
        return from_column([cell for row in body for cell in row[column : column + 1]], filled[: above + 1] + totals)
    if len(filled) == 1 and _width(filled[0]) > 1:
        is_header = is_column_name(filled[0][0]) and filled[0][1].lower() in ("meaning", "definition", "translation")
        return from_column([] if is_header else filled[0], [])
    rows = [[*filter(None, cells)] for cells in grid]
    if len(filled) > 1 and all(re.fullmatch(r"\d+[.)]?", row[0]) for row in rows if len(row) > 1):
        rows = [row[1:] if len(row) > 1 else row for row in rows]
    wide_rows = [row for row in rows if len(row) > 1]
    if len(wide_rows) < 2:
        return from_lines([cell for row in rows for cell in row or [""]], whole=True)
    if all(_FIGURE.fullmatch(row[1]) for row in wide_rows[1:]):  # counts, under a header of any name or none
        top = rows.index(wide_rows[0]) + (not _FIGURE.fullmatch(wide_rows[0][1]))
        return from_column([row[0] for row in rows[top:] if row], [row for row in rows[:top] if row])
    if not are_defined(wide_rows, longer_by=1):
        raise InputError('the list has several columns; write "word" above the one to read, or keep only that one')
    found = from_lines([row[0] if row else "" for row in rows], whole=True)
    return WordList(found.words, found.headings, [row[1] for row in wide_rows])


def find_header(rows: list[list[str]]) -> tuple[int, int] | None:
    """The row and column of the cell that names the words below it."""
    for above, cells in enumerate(rows[:-1][:10]):
        wide = _width(cells) > 1
        named = [column for column, cell in enumerate(cells) if is_column_name(cell, wide)]
        is_title = not wide and _width(rows[above + 1]) > 1  # such as "Spelling words"
        if not named or is_title:
            continue
        if above == 0 or cells[named[0]][0].isupper() or _width(rows[above - 1]) < _width(cells):
            return above, named[0]
    return None


def _is_total(cells: list[str]) -> bool:
    label, *figures = filter(None, cells)
    is_summed = bool(figures) and (":" in label or all(map(_FIGURE.fullmatch, figures)))
    return is_summed and label[0].isupper() and bool(_TOTAL.fullmatch(label))


def from_column(cells: list[str], above: list[list[str]]) -> WordList:
    terms, definitions = without_definitions([unmarked(cell) or cell for cell in cells if holds_item(cell)])
    return WordList(non_empty(map(cell_item, terms)), [" ".join(filter(None, row)) for row in above], definitions)


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))
