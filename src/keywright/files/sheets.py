"""Writing CSV, TSV and xlsx files that a spreadsheet opens with every text still a text."""

import contextlib
import csv
import errno
import io
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from keywright.errors import InputError
from keywright.files.atomic import replacing
from keywright.files.workbooks import ESCAPE, MAX_CELL_CHARACTERS, MAX_SHEET_ROWS, TypedCell, shown

Cell = str | int | float | bool | None

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_WORKBOOK_ROWS = MAX_SHEET_ROWS - 1  # under the header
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
        return guarded(shown(value))
    return value


def guarded(text: str) -> str:
    """As a CSV file must hold it, for a spreadsheet to take it for a text."""
    return "'" * _looks_like_formula(text) + _writable(text)


def unguarded(text: str) -> str:
    """Without the mark that kept a CSV's text from being a formula."""
    return text[1:] if text.startswith("'") and _looks_like_formula(text[1:]) else text


def _write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet: Any = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def cell(value: Cell, heading: bool) -> Any:
        if isinstance(value, int) and abs(value) >= 10**15:  # a number would lose its last digits
            value = str(value)
        if isinstance(value, TypedCell):
            made = WriteOnlyCell(sheet, value.value)
            made.number_format = value.number_format
        elif isinstance(value, str) and value:
            made = WriteOnlyCell(sheet, _unescapable(storable(value)))
            made.data_type = "s"
            made.quotePrefix = _looks_like_formula(value)  # keeps it a text when it is edited
        else:
            made = WriteOnlyCell(sheet, None if value == "" else value)
        made.alignment = wrapped
        if heading:
            made.font = bold
        return made

    rows = iter(rows)
    opening = [header, *islice(rows, 50)]
    for column in range(len(header)):
        longest = max(len(str(row[column])) for row in opening if column < len(row))
        sheet.column_dimensions[get_column_letter(column + 1)].width = min(longest, _WIDEST_COLUMN) + 3
    try:
        for number, row in enumerate(chain(opening, rows)):
            if number > MAX_WORKBOOK_ROWS:
                raise InputError(f"a sheet holds at most {MAX_WORKBOOK_ROWS:,} rows; write a .csv file instead")
            sheet.append([cell(value, heading=number == 0) for value in row])
        workbook.save(packed := io.BytesIO())  # an archive that fails on the disk complains again when it is collected
    except SerialisationError as error:  # such as IO_ENOSPC, from the temporary file that holds the rows
        with contextlib.suppress(SerialisationError):
            sheet._writer.close()  # or it would fail once more when it is collected
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code), tempfile.gettempdir()) from None
    file.write(packed.getbuffer())


def _unescapable(text: str) -> Any:
    """A spreadsheet takes _x1080_ for one character, unless it is spread over two runs of the cell."""
    from openpyxl.cell.rich_text import CellRichText

    if ESCAPE.search(text):  # which Keywright undoes even then, so it takes the standard's own guard
        return without_escapes(text)
    runs = re.split("(?<=_x)(?=[0-9A-Fa-f]{4}_)", text)
    return CellRichText(runs) if len(runs) > 1 else text


def without_escapes(text: str) -> str:
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def _looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _PLAIN_NUMBER.fullmatch(text)


def _writable(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def storable(text: str) -> str:
    """As a workbook's cell can hold it."""
    text = _writable(text)
    return text if len(text) <= MAX_CELL_CHARACTERS else text[: MAX_CELL_CHARACTERS - len(_CUT_MARK)] + _CUT_MARK
