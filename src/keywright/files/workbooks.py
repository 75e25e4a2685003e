"""The cells of an Excel workbook, as text."""

import contextlib
import datetime
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

from keywright.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_DAMAGE = (BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError)  # XML errors are SyntaxErrors


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]
    fault: str | None = None  # why the cells cannot be trusted


@contextlib.contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Iterator[Row]]]:
    """The rows of each visible sheet, by its name."""
    # openpyxl gives either a formula or its saved value, and it takes both to see that a value was never saved.
    with _opened(path, values=True) as values, _opened(path, values=False) as formulas:
        visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
        yield {name: _rows(path, values[name], formulas[name]) for name in visible}


@contextlib.contextmanager
def _opened(path: Path, values: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read here
    try:
        workbook = load_workbook(path, read_only=True, data_only=values, keep_links=False)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}; check the file's name") from None
    except _DAMAGE:
        raise _damaged(path) from None
    with contextlib.closing(workbook):
        yield workbook


def _rows(path: Path, values: Any, formulas: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    try:
        for number, (shown, typed) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
            faults = (
                f"the formula in {cell.coordinate} has no saved value; open the file in a spreadsheet and save it"
                for saved, cell in zip(shown, typed, strict=True)
                if cell.data_type == "f" and saved.value is None and saved.data_type != "str"
            )
            yield Row(number, [unescape(_text(cell.value)) for cell in shown], next(faults, None))
    except _DAMAGE:
        raise _damaged(path) from None


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is not an Excel workbook, or is damaged or has a password. Save it again as .xlsx.")
