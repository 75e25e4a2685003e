"""Writing CSV, TSV and xlsx files that a spreadsheet opens with every text still a text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from keywright.errors import InputError
from keywright.files.atomic import replacing

Cell = str | int | float | bool | None

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_WORKBOOK_ROWS = 1_048_575  # under the header
_LONGEST_CELL = 32_767
_CUT_MARK = " [cut: a cell holds no more]"
_WIDEST_COLUMN = 70
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write the file whole or not at all, in the format of its extension. The rows are streamed."""
    suffix = path.suffix.lower()
    if suffix not in SHEET_SUFFIXES:
        raise InputError(f"the name {path} should end in one of {', '.join(SHEET_SUFFIXES)}")
    with replacing(path) as partial:
        try:
            file = partial.open("wb")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
        with file:
            write_rows(file, suffix, header, rows)


def write_rows(file: BinaryIO, suffix: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    if suffix == ".xlsx":
        _write_workbook(file, header, rows)
    else:
        file.write(delimited_header(header, suffix))
        file.writelines(delimited_row(row, suffix) for row in rows)


def delimited_header(header: Sequence[str], suffix: str) -> bytes:
    """Excel takes a file for UTF-8 only if it opens with a byte-order mark."""
    return "\ufeff".encode() + delimited_row(header, suffix)


def delimited_row(row: Sequence[Cell], suffix: str) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter="\t" if suffix == ".tsv" else ",").writerow(map(_delimited_cell, row))
    return line.getvalue().encode()


def _delimited_cell(value: Cell) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return "'" * _looks_like_formula(value) + _writable(value)
    return value


def _write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def cell(value: Cell, heading: bool) -> Any:
        if isinstance(value, int) and abs(value) >= 10**15:  # a number would lose its last digits
            value = str(value)
        made = WriteOnlyCell(sheet, _fitted(_writable(value)) if isinstance(value, str) else value)
        made.alignment = wrapped
        if isinstance(value, str):
            made.data_type = "s"
            made.quotePrefix = _looks_like_formula(value)  # keeps it a text when it is edited
        if heading:
            made.font = bold
        return made

    rows = iter(rows)
    opening = [header, *islice(rows, 50)]
    for column in range(len(header)):
        longest = max(len(str(row[column])) for row in opening if column < len(row))
        sheet.column_dimensions[get_column_letter(column + 1)].width = min(longest, _WIDEST_COLUMN) + 3
    for number, row in enumerate(chain(opening, rows)):
        if number > MAX_WORKBOOK_ROWS:
            raise InputError(f"a sheet holds at most {MAX_WORKBOOK_ROWS:,} rows; write a .csv file instead")
        sheet.append([cell(value, heading=number == 0) for value in row])
    workbook.save(file)


def _looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _PLAIN_NUMBER.fullmatch(text)


def _writable(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def _fitted(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - len(_CUT_MARK)] + _CUT_MARK
