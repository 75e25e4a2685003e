"""The cells of an Excel workbook, as text."""

import contextlib
import datetime
import io
import re
import warnings
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from keywright.errors import InputError
from keywright.files.archives import DAMAGE, check_unpacked_size
from keywright.files.text import Source, read_bytes

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
_MAX_CELLS = 10_000_000
_MAX_UNPACKED_MEGABYTES = 100
# Only these are undone: openpyxl has already dropped the guard that tells "img_x1080_a" from an escape.
ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
_LOCAL_DATE_FORMATS = ("mm-dd-yy", "m/d/yy h:mm")  # shown in the order of the reader's country, which no file records


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]
    fault: str | None = None  # why the cells cannot be trusted
    cell_faults: Mapping[int, str] = MappingProxyType({})  # by place, where the fault is only in some of them
    formulas: frozenset[int] = frozenset()  # the places of those that hold one


class TypedCell(str):
    """A workbook's number, date or boolean. As a string it is the exact value, whatever the cell shows."""

    value: int | float | bool  # a date as the workbook holds it, in days
    number_format: str

    def __new__(cls, exact: str, value: int | float | bool, number_format: str) -> Self:
        cell = super().__new__(cls, exact)
        cell.value, cell.number_format = value, number_format
        return cell

    @property
    def parts(self) -> tuple[str, int | float | bool, str]:
        return str(self), self.value, self.number_format

    @property
    def json(self) -> str | int | float | bool:
        return self.value if _exact(self.value) == self else str(self)


def shown(cell: str) -> str:
    """The text that a spreadsheet shows: 15%, $19.90 or 02134."""
    if not isinstance(cell, TypedCell) or cell.number_format in ("General", "@", *_LOCAL_DATE_FORMATS):
        return str(cell)
    from xlfmt import format_value

    try:
        return str(format_value(cell.value, cell.number_format)).strip()
    except (ValueError, ArithmeticError, LookupError, TypeError):
        raise InputError(f"cannot show {cell} in the format {cell.number_format!r}; format the cell as text") from None


@contextlib.contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[Row]]]:
    """The rows of each visible sheet, by its name. A run of empty rows comes as one."""
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read here
    data = read_bytes(source)
    with _refusing_damage(source):
        check_unpacked_size(data, source, _MAX_UNPACKED_MEGABYTES)
        # openpyxl gives either a formula or its saved value, and it takes both to see that a value was never saved.
        values, formulas = (
            load_workbook(io.BytesIO(data), read_only=True, data_only=saved, keep_links=False)
            for saved in (True, False)
        )
    with contextlib.closing(values), contextlib.closing(formulas):
        visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
        yield {name: _rows(source, values[name], formulas[name]) for name in visible}


def _rows(source: Source, values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    cell_count, after_gap = 0, False
    with _refusing_damage(source):
        for number, (saved, typed) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
            cell_count += len(saved)
            if number > MAX_SHEET_ROWS or cell_count > _MAX_CELLS:
                raise InputError(
                    f"{source} is over the limit of {MAX_SHEET_ROWS:,} rows or {_MAX_CELLS:,} cells in a sheet, "
                    "empty ones included; copy the filled cells into a new workbook"
                )
            if typed and any(cell.value is not None for cell in typed):
                after_gap = False
                faults = {place: fault for place, fault in enumerate(map(_fault, saved, typed)) if fault}
                computed = frozenset(place for place, cell in enumerate(typed) if cell.data_type == "f")
                yield Row(number, list(map(_text, saved)), next(iter(faults.values()), None), faults, computed)
            elif not after_gap:
                after_gap = True
                yield Row(number, [])


def _fault(saved: Any, typed: Any) -> str | None:
    if typed.data_type == "f" and saved.value is None and saved.data_type != "str":
        return f"the formula in {typed.coordinate} has no saved value; open the file in a spreadsheet and save it"
    if isinstance(saved.value, str) and len(saved.value) > MAX_CELL_CHARACTERS:
        return f"{typed.coordinate} is over the limit of {MAX_CELL_CHARACTERS:,} characters in a cell; use a .csv file"
    return None


def _text(cell: Any) -> str:
    if isinstance(cell.value, str | None):
        return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), (cell.value or "")[:MAX_CELL_CHARACTERS])
    from openpyxl.utils.datetime import to_excel

    value = cell.value if isinstance(cell.value, int | float) else to_excel(cell.value)
    return TypedCell(_exact(cell.value), value, cell.number_format or "General")


def _exact(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


@contextlib.contextmanager
def _refusing_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, OSError):
        raise InputError(
            f"{source} is not an Excel workbook, or is damaged or has a password. Save it again as .xlsx."
        ) from None
