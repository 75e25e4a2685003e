"""The words of a list that is a table."""

import re
from collections.abc import Iterable
from dataclasses import replace

from keywright.errors import InputError
from keywright.files.list_items import unmarked, visible
from keywright.files.list_lines import (
    WordList,
    are_defined,
    cell_items,
    from_entries,
    from_lines,
    holds_item,
    is_column_name,
    with_definitions,
)
from keywright.files.tables import is_filled
from keywright.files.workbooks import Row, shown

_TOTAL = re.compile(r"(grand )?totals?(:.*)?", re.IGNORECASE)
_DEFINITION_NAME = re.compile(r"(meaning|definition|translation|back)s?", re.IGNORECASE)
_COUNTER = re.compile(r"\d+[.)]?|(?:[a-z]|[ivx]+)[.)]", re.IGNORECASE)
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
        beside = next((at for at, name in enumerate(filled[above]) if _DEFINITION_NAME.fullmatch(name)), None)
        others = (cell for row in body for at, cell in enumerate(row) if cell and at not in (column, beside))
        found = from_column(body, column, beside, filled[: above + 1] + totals)
        return replace(found, has_other_text=not all(map(_FIGURE.fullmatch, others)))
    if len(filled) == 1 and _width(filled[0]) > 1:
        is_header = is_column_name(filled[0][0]) and _DEFINITION_NAME.fullmatch(filled[0][1])
        return from_column([] if is_header else [[cell] for cell in filled[0]])
    rows = [[*filter(None, cells)] for cells in grid]
    if len(filled) > 1 and all(_COUNTER.fullmatch(row[0]) for row in rows if len(row) > 1):
        rows = [row[1:] if len(row) > 1 else row for row in rows]
    wide_rows = [row for row in rows if len(row) > 1]
    if len(wide_rows) < 2:
        return from_lines([cell for row in rows for cell in row or [""]], whole=True)
    if all(_FIGURE.fullmatch(row[1]) for row in wide_rows[1:]):  # counts, under a header of any name or none
        top = rows.index(wide_rows[0]) + (not _FIGURE.fullmatch(wide_rows[0][1]))
        return from_column(rows[top:], above=[row for row in rows[:top] if row])
    if not are_defined(wide_rows, longer_by=1):
        raise InputError('the list has several columns; write "word" above the one to read, or keep only that one')
    if grid[rows.index(wide_rows[0])][0]:  # then a row that lacks its first cell goes on with a definition
        rows = [row for row, cells in zip(rows, grid, strict=True) if not row or cells[0] or len(row) > 1]
    found = from_lines([row[0] if row else "" for row in rows], whole=True)
    return replace(found, definitions=from_column(wide_rows, beside=1).definitions)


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


def from_column(
    rows: list[list[str]], column: int = 0, beside: int | None = None, above: Iterable[list[str]] = ()
) -> WordList:
    """The words of one column, with the definitions in the column `beside` it. The rows `above` are headings."""
    rows = [row for row in rows if holds_item(_cell(row, column))]
    entries = with_definitions([unmarked(row[column]) or row[column] for row in rows])
    entries = [(term, _cell(row, beside) or own) for row, (term, own) in zip(rows, entries, strict=True)]
    return from_entries(entries, cell_items, [" ".join(filter(None, row)) for row in above])


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))
