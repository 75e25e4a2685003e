"""The user's own table, which is written again with texts in some of its columns."""

import contextlib
import heapq
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, groupby
from operator import itemgetter
from typing import IO

from keywright.batch.html_cells import as_html, edited_html, has_blocks, is_html
from keywright.batch.shops import COMMON_COLUMNS
from keywright.errors import InputError
from keywright.files.refilling import refill_text
from keywright.files.tables import Table, column_key, column_place, is_table, is_workbook, open_table
from keywright.files.text import Source, open_bytes, suffix_of, text_encoding
from keywright.files.workbooks import Row

Texts = Iterable[tuple[int, str]]  # each with its row's number, rising


class OwnTable:
    """A copy waits in a temporary file, since the original may change during a long job.

    `names` are columns that it is expected to have, which help to find its header.
    """

    def __init__(self, source: Source, names: Iterable[str] = ()) -> None:
        if not is_table(source):
            raise InputError(f"only a table has columns to fill; give a .csv, .tsv or .xlsx file in place of {source}")
        self.source = source
        self._marks = [*names, *COMMON_COLUMNS]
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, discard, self._copy)
        with open_bytes(source) as file:
            shutil.copyfileobj(file, self._copy)
        self._encoding = "utf-8" if is_workbook(source) else text_encoding(self._copy)
        with self.open() as table:
            self.columns, self._origin = table.columns, table.origin
            self._width = len(self.columns)
            self._html = set[int]()
            votes = Counter[int]()
            for row in table.rows:
                for place, cell in enumerate(row.cells):
                    if cell:
                        self._width = max(self._width, place + 1)
                        votes[place] += 1 if is_html(cell) else -1
                        self._html |= {place} if "<" in cell and has_blocks(cell) else set()
            self._html |= {place for place, vote in votes.items() if vote >= 0}
        self.place = cache(partial(column_place, self.columns))  # None for a column that has yet to be added

    def open(self) -> contextlib.AbstractContextManager[Table]:
        return open_table(self.source, self._marks, any_header=True)

    def copy(self) -> IO[bytes]:
        self._copy.seek(0)
        return self._copy

    def holds_formula(self, row: Row, column: str) -> bool:
        """Such a cell is never replaced: other cells may share its formula."""
        return self.place(column) in row.formulas

    def cell(self, column: str, text: str, fitted_from: str = "") -> str:
        """The text as that column holds it. A fitted text keeps the HTML of the cell that it is `fitted_from`."""
        if self.place(column) in self._html or "html" in column_key(column):
            markup = edited_html(fitted_from, text) if is_html(fitted_from) else as_html(text)
            return markup.encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
        try:
            text.encode(self._encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f'the encoding of {self.source} cannot hold the "{text[error.start]}" of the text; '
                'save it as "CSV UTF-8", and the finished texts will be kept'
            ) from None
        return text

    def write(self, file: IO[bytes], columns: Mapping[str, Texts]) -> None:
        """Each text is a `cell`. A column that the table lacks is added at its end."""
        added = {name: self._width + n for n, name in enumerate(name for name in columns if self.place(name) is None)}

        def placed(column: str) -> Iterator[tuple[int, int, str]]:
            place = added[column] if column in added else self.place(column) or 0
            heading = [(self._origin.header_number, column)] if column in added else []
            return ((number, place, text) for number, text in chain(heading, columns[column]))

        rows = groupby(heapq.merge(*map(placed, columns)), itemgetter(0))
        edits = ((number, {place: text for _, place, text in cells}) for number, cells in rows)
        width = self._width + len(added) if added else 0
        if is_workbook(self.source):
            from keywright.files.refilling_workbooks import refill_workbook

            refill_workbook(self.copy(), self._origin, edits, file, width)
        else:
            gains_commas = added and self._width == 1 and suffix_of(self.source) == ".csv"
            refill_text(self.copy(), self._origin, edits, file, width, "," if gains_commas else self._origin.separator)


def discard(temporary: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # a full disk has been reported already
        temporary.close()
