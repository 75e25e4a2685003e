"""Rows of CSV, TSV and xlsx files as spreadsheets save them."""

import contextlib
import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from keywright.errors import InputError
from keywright.files.text import Source, Upload, open_text, suffix_of
from keywright.files.workbooks import WORKBOOK_SUFFIXES, Row, open_sheets, shown
from keywright.rules.request import MAX_DOCUMENT_CHARACTERS

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
SEPARATORS = "\t,;|"  # a table of one column gets the first, which leaves the commas in its cells alone
_HEADER_SEARCH_LINES = 30
_LONGEST_CELL = MAX_DOCUMENT_CHARACTERS
_LONGEST_HEADER = 100_000
_MOST_COLUMNS = 1_000
_SEPARATOR_LINE = re.compile(r'"?sep=."?\s*')  # which Excel obeys, and does not show


@dataclass(frozen=True)
class Origin:
    """Where a table lies in its file."""

    header_number: int = 0
    sheet: str = ""  # of a workbook
    separator: str = ""  # of delimited text
    lines_above: int = 0  # likewise


@dataclass(frozen=True)
class Table:
    columns: list[str]  # as typed
    rows: Iterator[Row]  # numbered as a spreadsheet shows them, each with at least a cell for every column
    origin: Origin


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: "Sentence 1" is "sentence1"."""
    return re.sub(r"[\W_]+", "", name).casefold()


def column_place(columns: Sequence[str], name: str) -> int | None:
    """Of the column that has this very name or, failing that, this `column_key`."""
    key = column_key(name)
    places = [place for place, column in enumerate(columns) if column == name.strip()]
    places = places or [place for place, column in enumerate(columns) if key and column_key(column) == key]
    if len(places) > 1:
        raise InputError(f"two columns are named {name!r}; rename or remove one")
    return places[0] if places else None


def is_table(source: Source) -> bool:
    """Or else JSON Lines, as a pipe always is. Excel saves its "Unicode Text" tables as .txt."""
    suffix = suffix_of(source)
    if suffix in OTHER_SPREADSHEETS:
        raise InputError(f"cannot read {suffix} files; save {source} as .xlsx or .csv")
    if suffix not in (".txt", ".tab") or not (isinstance(source, Upload) or Path(source).is_file()):
        return suffix in TABLE_SUFFIXES
    with open_text(source) as file:
        return not any(line.lstrip().startswith(('{"', '{ "', "[{")) for line in islice(file, _HEADER_SEARCH_LINES))


def is_workbook(source: Source) -> bool:
    return suffix_of(source) in WORKBOOK_SUFFIXES


def read_table(
    source: Source, known_columns: Collection[str], as_shown: bool = False
) -> Iterator[tuple[int, dict[str, str] | None]]:
    """Each row's number and its cells by `column_key`; None for a row with more cells than the header."""
    with open_table(source, known_columns) as table:
        header = [column_key(name) for name in table.columns]
        for number, cells, fault, *_ in table.rows:
            if fault:
                raise InputError(f"{source}, row {number}: {fault}")
            texts = map(shown if as_shown else str, cells)
            yield number, None if is_filled(cells[len(header) :]) else dict(zip(header, texts, strict=False))


@contextlib.contextmanager
def open_table(source: Source, known_columns: Collection[str], any_header: bool = False) -> Iterator[Table]:
    """The table under the early line that names `known_columns`, on whichever sheet or separator shows them.

    With `any_header`, if no line names one, the fullest is the header. Lines above the header, empty rows and repeats
    of it are not rows.
    """
    known = dict.fromkeys(map(column_key, known_columns)).keys()
    opener = _workbook_rows if is_workbook(source) else _delimited_rows
    with opener(source, known, any_header) as (origin, rows):
        columns = [name.strip() for name in next(rows, Row(0, [])).cells]
        if is_filled(columns[_MOST_COLUMNS:]):
            raise InputError(f"{source} is over the limit of {_MOST_COLUMNS:,} columns; remove those not needed")
        del columns[_MOST_COLUMNS:]
        keys = [column_key(name) for name in columns]
        if not any_header and (doubled := [name for name in known if keys.count(name) > 1]):
            raise InputError(f"{source} has two columns named {doubled[0]!r}. Rename or remove one.")
        yield Table(columns, _body(rows, keys), origin)


def split_rows(source: Source, lines: Iterable[str], separator: str, above: int = 0) -> Iterator[Row]:
    """The rows of delimited text that has `above` lines before it."""
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = above + reader.line_num + 1
        try:
            yield Row(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"{source}, line {number}: a cell is over the limit of {_LONGEST_CELL:,} characters; "
                    "shorten it, or close its quotation mark"
                ) from None
            fault = 'its quotation marks do not pair up; put the whole cell in quotes, and write a " inside it as ""'
            if above + reader.line_num > number:  # it has swallowed other rows
                raise InputError(f"{source}, line {number}: {fault}") from None
            yield Row(number, [], fault)


def is_filled(cells: Iterable[str]) -> bool:
    return any(cell.strip() for cell in cells)


def _body(rows: Iterator[Row], keys: list[str]) -> Iterator[Row]:
    for row in rows:
        cells = row.cells + [""] * (len(keys) - len(row.cells))
        repeats_header = all(column_key(cell) == key for cell, key in zip(cells, keys, strict=False))
        is_fence = cells[:1] == ["```"] and not is_filled(cells[1:])  # of a table copied from a chat
        if row.fault or (is_filled(cells) and not repeats_header and not is_fence):
            yield row._replace(cells=cells)


@contextlib.contextmanager
def _delimited_rows(source: Source, known: Collection[str], any_header: bool) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """The header and what follows it."""
    csv.field_size_limit(_LONGEST_CELL)
    with open_text(source, newline="") as file:
        opening = list(islice(file, _HEADER_SEARCH_LINES))
        if not is_filled(opening):
            yield Origin(), iter(())
            return
        marks = [_separator(line, known) for line in opening]
        lines = list(map(_split_line, opening, marks))
        above = _find_header(lines, known)
        if above is None and not any_header:
            raise _no_header(source, known, opening)
        above = _fullest(lines) if above is None else above
        hidden = above > 0 and bool(_SEPARATOR_LINE.fullmatch(opening[0]))
        origin = Origin(above + 1 - hidden, separator=marks[above], lines_above=above)
        rows = split_rows(source, chain(opening[above:], file), marks[above], above)
        yield origin, (row._replace(number=number) for number, row in enumerate(rows, origin.header_number))


@contextlib.contextmanager
def _workbook_rows(source: Source, known: Collection[str], any_header: bool) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """The header and what follows it."""
    with open_sheets(source) as sheets:
        openings = {name: list(islice(rows, _HEADER_SEARCH_LINES)) for name, rows in sheets.items()}
        filled = {name: [row.cells for row in rows] for name, rows in openings.items() if any(r.cells for r in rows)}
        headers = {name: above for name, lines in filled.items() if (above := _find_header(lines, known)) is not None}
        if not filled:
            yield Origin(), iter(())
            return
        if not headers and not any_header:
            raise _no_header(source, known, [" ".join(cells) for lines in filled.values() for cells in lines])
        headers = headers or {name: _fullest(lines) for name, lines in filled.items()}
        named = {name: len(_named(filled[name][above], known)) for name, above in headers.items()}
        name, *rivals = (name for name in named if named[name] == max(named.values()) or not any_header)
        if rivals:
            names = " and ".join(map(repr, [name, *rivals]))
            raise InputError(f"{source} has a table on each of the sheets {names}. Hide or remove all but one.")
        rows = openings[name][headers[name] :]
        yield Origin(rows[0].number, sheet=name), chain(rows, sheets[name])


def _separator(line: str, known: Collection[str]) -> str:
    splits = {mark: _split_line(line, mark) for mark in SEPARATORS}
    return max(splits, key=lambda mark: (len(_named(splits[mark], known)), len(splits[mark])))


def _split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True), [])


def _find_header(lines: list[list[str]], known: Collection[str]) -> int | None:
    """The first line that names two known columns or, failing that, one. A title may name that one too."""
    named = [_named(cells, known) for cells in lines]
    for least in (2, 1):
        if found := [number for number, names in enumerate(named) if len(names) >= least]:
            alike = [number for number in found if named[number] >= named[found[0]]]
            return alike[_fullest([lines[number] for number in alike])]
    return None


def _fullest(lines: list[list[str]]) -> int:
    return max(range(len(lines)), key=lambda number: sum(bool(cell.strip()) for cell in lines[number]))


def _named(cells: list[str], known: Collection[str]) -> set[str]:
    return {column_key(cell) for cell in cells}.intersection(known)


def _no_header(source: Source, known: Collection[str], lines: list[str]) -> InputError:
    first_line = next(line.strip() for line in lines if line.strip())
    return InputError(
        f"{source} has no header with any of the columns {', '.join(known)}. It opens with {first_line[:100]!r}. "
        "Add a header row, or rename the columns."
    )
