"""Lists of words as people type them: in a cell, in a text file or down a spreadsheet's column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from keywright.errors import InputError
from keywright.files.records import read_document
from keywright.files.tables import SEPARATORS, TABLE_SUFFIXES, column_key, is_filled, split_rows
from keywright.files.workbooks import WORKBOOK_SUFFIXES, Row, open_sheets
from keywright.rules.text import is_word

_MOST_ROWS = 100_000
# Quoted, with perhaps a position after it, or else up to a separator. The comma of 5,000 is not one.
_ITEM = re.compile(
    r"""\s*+(?: ["“„] (?P<quoted>(?:[^"“”\n]|"")*+) ["”“] (?P<position>@[\w-]+)? [ ]*+ (?=[,;，、\t\n]|$)
            | (?P<plain>(?:[^,;，、\t\n]|(?<=\d),(?=\d{3}(?!\d)))++) )""",
    re.VERBOSE,
)
_MARKER = re.compile(r"\s*(?:[•◦▪●○■□☐·‣\uf0b7]\s*|[-*+–—]\s+(?:\[[ xX]\]\s+)?|\(?\d{1,4}[.)](?:\s+|(?=[^\W\d_])))")
_HEADING = re.compile(r"#+\s.*|.*:|```\w*|sep=.")
_COLUMN_NAME = re.compile(
    r"(key|spelling|vocabulary|avoid|avoided|banned)?(word|term|phrase)(s|list)?|avoid|vocabulary"
)


@dataclass(frozen=True)
class WordList:
    words: list[str]
    headings: list[str]  # the lines that were taken for titles and left out


def split_list(text: str) -> list[str]:
    """The items between commas, semicolons or line breaks, without their bullets. Quotes keep an item whole."""
    lines = (_unmarked(line) for line in text.splitlines())
    items = (match["plain"] or _unquoted(match) for line in lines for match in _ITEM.finditer(line))
    return [item.strip() for item in items if item.strip()]


def read_word_list(name: str) -> WordList:
    path = Path(name)
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        found = _from_grid(name, _sheet_rows(path))
    else:
        text = read_document(name)
        lines = text.splitlines(keepends=True)
        if text.lstrip().startswith(('["', "[\n", "{")):
            raise InputError(f"{name} is JSON, not a word list; write one word or phrase on each line")
        if suffix in TABLE_SUFFIXES or any("\t" in _unmarked(line).strip() for line in lines):
            marks = SEPARATORS if suffix == ".csv" else "\t"
            separator = max(marks, key=lambda mark: sum(mark in line for line in lines))
            found = _from_grid(name, split_rows(path, lines, separator))
        else:
            found = _from_lines([line.strip() for line in lines], whole=False)
    if not found.words:
        raise InputError(f"{name} has no words; write one word or phrase on each line, or put commas between them")
    return found


def _from_lines(lines: list[str], whole: bool) -> WordList:
    """`whole` lines are a column's cells, one item each."""
    lines = [line if is_word(line) else "" for line in lines]
    titles = _title_lines(lines)
    headings = [line for line in lines[:titles] if line] + list(filter(_HEADING.fullmatch, lines[titles:]))
    body = [line for line in lines[titles:] if line and not _HEADING.fullmatch(line)]
    if len(body) > 1 and _is_column_name(body[0]) and not _MARKER.match(body[0]) and not body[0].startswith('"'):
        headings.append(body.pop(0))
    if len(body) > 2 and all(re.match(rf"{number}\s+\S", line) for number, line in enumerate(body, 1)):
        body = [line.split(maxsplit=1)[1] for line in body]
    words = map(_unmarked, body) if whole and len(body) > 1 else split_list("\n".join(body))
    return WordList(list(dict.fromkeys(words)), headings)


def _title_lines(lines: list[str]) -> int:
    """How many lines stand above the list: those before its first bullet, or one set apart from a solid block."""
    filled = [number for number, line in enumerate(lines) if line]
    marked = [number for number in filled if _MARKER.match(lines[number])]
    if len(marked) > 1 and marked == filled[-len(marked) :] and len(filled) - len(marked) <= 2:
        return marked[0]
    if len(filled) < 2 or filled[1] == filled[0] + 1 or filled[-1] - filled[1] != len(filled) - 2:
        return 0
    first, rest = lines[filled[0]], [lines[number] for number in filled[1:]]
    reads_as_title = first[0].isupper() and " " in first and len(split_list("\n".join(rest))) > 1
    return filled[1] if reads_as_title else 0


def _from_grid(name: str, rows: Iterable[Row]) -> WordList:
    grid = []
    for row in rows:
        if row.fault:
            raise InputError(f"{name}, line {row.number}: {row.fault}")
        grid.append([cell.strip() for cell in row.cells])
    filled = [cells for cells in grid if is_filled(cells)]
    for above, cells in enumerate(filled[:-1][:10]):
        named = [column for column, cell in enumerate(cells) if _is_column_name(cell)]
        if named and (above == 0 or cells[named[0]][0].isupper() or _width(filled[above - 1]) < _width(cells)):
            if _width(cells) == 1 and _width(filled[above + 1]) > 1:  # a title, such as "Spelling words"
                continue
            column = (cell for row in filled[above + 1 :] for cell in row[named[0] : named[0] + 1])
            words = map(_unmarked, filter(is_word, column))
            headings = [" ".join(filter(None, row)) for row in filled[: above + 1]]
            return WordList(list(dict.fromkeys(words)), headings)
    if len(filled) == 1 and _width(filled[0]) > 1:
        return WordList(list(dict.fromkeys(filter(is_word, filled[0]))), [])
    if len(filled) > 1 and all(re.fullmatch(r"\d+[.)]?", cells[0]) for cells in filled if _width(cells) > 1):
        grid = [cells[1:] if _width(cells) > 1 else cells for cells in grid]
    if sum(_width(cells) > 1 for cells in grid) > 1:
        raise InputError(f'{name} has several columns; write "word" above the one to read, or keep only that one')
    return _from_lines([cell for cells in grid for cell in [*filter(None, cells)] or [""]], whole=True)


def _sheet_rows(path: Path) -> list[Row]:
    with open_sheets(path) as sheets:
        read = {name: list(islice(rows, _MOST_ROWS + 1)) for name, rows in sheets.items()}
    filled = {name: rows for name, rows in read.items() if any(row.fault or is_filled(row.cells) for row in rows)}
    if len(filled) > 1:
        names = " and ".join(map(repr, filled))
        raise InputError(f"{path} has words on each of the sheets {names}. Hide or remove all but one.")
    rows = next(iter(filled.values()), [])
    if len(rows) > _MOST_ROWS:
        raise InputError(f"{path} is over the limit of {_MOST_ROWS:,} rows for a word list; split it into parts")
    return rows


def _is_column_name(cell: str) -> bool:
    return bool(_COLUMN_NAME.fullmatch(column_key(cell)))


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _unmarked(line: str) -> str:
    return line[marker.end() :] if (marker := _MARKER.match(line)) else line


def _unquoted(item: re.Match[str]) -> str:
    return item["quoted"].replace('""', '"') + (item["position"] or "")
