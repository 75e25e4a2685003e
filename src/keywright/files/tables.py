"""Rows of CSV and TSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from keywright.errors import InputError

_SEPARATORS = ",\t;|"
_HEADER_SEARCH_LINES = 30
_LONGEST_CELL = 2**30


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: "Sentence 1" is "sentence1"."""
    return re.sub(r"[\W_]+", "", name).casefold()


def read_table(path: Path, known_columns: Collection[str]) -> Iterator[tuple[int, dict[str, str] | None]]:
    """Each row's line number and its cells by `column_key`; None for a row with more cells than the header.

    The header is the early line that names most of `known_columns`, under whichever separator shows them. Lines
    above it, empty rows and repeats of it are not rows.
    """
    csv.field_size_limit(_LONGEST_CELL)
    with path.open(encoding="utf-8-sig", newline="") as file:
        opening = list(islice(file, _HEADER_SEARCH_LINES))
        if not "".join(opening).strip():
            return
        above, separator = _find_header(path, opening, known_columns)
        file.seek(0)
        rows = csv.reader(islice(file, above, None), delimiter=separator, skipinitialspace=True, strict=True)
        line = above + 1
        try:
            header = [column_key(name) for name in next(rows)]
            for name in known_columns:
                if header.count(name) > 1:
                    raise InputError(f"{path} has two columns named {name!r}. Rename or remove one.")
            line = above + rows.line_num + 1
            for cells in rows:
                if "".join(cells[len(header) :]).strip():
                    yield line, None
                elif "".join(cells).strip() and not _repeats(header, cells):
                    yield line, dict(zip(header, cells + [""] * len(header), strict=False))
                line = above + rows.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: {error}. Check that row's quotation marks.") from error


def _repeats(header: list[str], cells: list[str]) -> bool:
    return len(cells) == len(header) and all(column_key(cell) == name for cell, name in zip(cells, header, strict=True))


def _find_header(path: Path, opening: list[str], known_columns: Collection[str]) -> tuple[int, str]:
    best, found = 0, None
    for number, line in enumerate(opening):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            named = len({column_key(cell) for cell in cells}.intersection(known_columns))
            if named > best:
                best, found = named, (number, separator)
    if found is None:
        first_line = next(line.strip() for line in opening if line.strip())
        raise InputError(
            f"{path} has no header with any of the columns {', '.join(known_columns)}. It opens with "
            f"{first_line[:100]!r}. Add a header row, or rename the columns."
        )
    return found
