"""The blind sheet, on its way to raters and back."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

from keywright.errors import InputError
from keywright.evaluation.rating.categories import CATEGORIES, Category
from keywright.evaluation.rating.key import Item, Key
from keywright.files.sheets import write_sheet
from keywright.files.tables import column_key, open_table
from keywright.rules.text import count_words

EmptyRows = Literal["skip", "zero"]

_HEADER = ("Item", "Story", *(category.name for category in CATEGORIES), "Notes")
_GUIDE_LABEL = "How to rate"
_GUIDE = (
    "Read each story and count its errors of each kind. Write 0 for none. Count ½ (0.5) when in doubt. "
    "One sentence may count under several kinds. Leave the first two columns as they are."
)
_COUNT = re.compile(r"(?P<decimal>\d{0,9}[.,]?\d{1,20}|\d{1,9}[.,])|(?:(?P<whole>\d{1,9})(?: ?(?=½)| ))?(?:½|1[/⁄]2)")
_ROWS_NAMED = 5


@dataclass(frozen=True)
class Ratings:
    """One rater's."""

    counts: dict[str, list[float]]  # by the item's label, one for each category
    blanks: int  # cells that were taken for 0


def write_blind_sheet(key: Key, path: Path) -> None:
    guide = [_GUIDE_LABEL, _GUIDE, *(category.definition for category in CATEGORIES), "Anything else. It is not read."]
    write_sheet(path, _HEADER, [guide, *([item.label, item.text, *[None] * len(_HEADER[2:])] for item in key.items)])


def read_ratings(path: Path, key: Key, empty_rows: EmptyRows | None = None) -> Ratings:
    """A blank beside a count is 0. A row with no count may be faultless or unread, so `empty_rows` must say which."""
    items = {column_key(item.label): item for item in key.items}
    stories = {_letters(item.text) for item in key.items}
    counts: dict[str, list[float]] = {}
    numbers: dict[str, int] = {}
    blanks, empty = 0, []
    for number, label, story, cells in _rows(path):
        place = f"{path}, row {number}"
        if (item := items.get(column_key(label))) is None:
            raise InputError(
                f"{place}: the key has no item {label[:40]!r}; its items look like {key.items[0].label!r}. "
                "Give the key that was written with this sheet, or remove the row"
            )
        if numbers.setdefault(item.label, number) != number:
            raise InputError(
                f"{place}: {item.label} is also on row {numbers[item.label]}; give each rater a file of their own"
            )
        if (letters := _letters(story)) and letters != _letters(item.text) and letters in stories:
            raise InputError(f"{place}: the story is not that of {item.label}; was one column sorted without the rest?")
        if any(cells) or empty_rows == "zero":
            counts[item.label] = [_count(*pair, item, place) for pair in zip(cells, CATEGORIES, strict=True)]
            blanks += cells.count("")
        else:
            empty.append(number)
    if not counts or blanks == len(counts) * len(CATEGORIES):
        raise InputError(f"{path} holds no ratings; give the copy that a rater filled in and saved")
    if empty and empty_rows is None:
        named = ", ".join(map(str, empty[:_ROWS_NAMED])) + ", ..." * (len(empty) > _ROWS_NAMED)
        raise InputError(
            f"{path} has stories with no count at all ({len(empty):,}, on row {named}). "
            "Pass --empty-rows zero if they have no errors, or --empty-rows skip if they were not rated"
        )
    return Ratings(counts, blanks)


def _rows(path: Path) -> list[tuple[int, str, str, list[str]]]:
    """Each story's row number, label, text and counts as typed."""
    rows = []
    with open_table(path, _HEADER[:-1]) as table:
        columns = [column_key(name) for name in table.columns]
        if missing := [name for name in _HEADER[:-1] if name != "Story" and column_key(name) not in columns]:
            raise InputError(f'{path} has no column "{missing[0]}"; give a sheet from `rate sheet`, with its headings')
        for number, row, fault, *_ in table.rows:
            if fault or any(cell.strip() for cell in row[len(columns) :]):
                reason = fault or "it has more cells than the header; put a count such as 0,5 in quotes, or write 0.5"
                raise InputError(f"{path}, row {number}: {reason}")
            cells = dict(zip(columns, (" ".join(cell.split()) for cell in row), strict=False))
            label, story = cells["item"], cells.get("story", "")
            is_total = not story and column_key(label) in ("", "total", "totals", "sum") and "story" in columns
            if not is_total and column_key(label) != column_key(_GUIDE_LABEL):
                rows.append((number, label, story, [cells[column_key(category.name)] for category in CATEGORIES]))
    return rows


def _count(cell: str, category: Category, item: Item, place: str) -> float:
    if cell in ("", "-", "–", "—"):
        return 0.0
    most = category.most or max(count_words(item.text), 1)
    if match := _COUNT.fullmatch(cell.removeprefix("'")):
        decimal = match["decimal"]
        value = Fraction(decimal.replace(",", ".")) if decimal else int(match["whole"] or 0) + Fraction(1, 2)
        if value.denominator <= 2 and value <= most:
            return float(value)
    allowed = "0, 0.5 or 1" if category.most else "a count of this story's sentences, such as 0, 0.5 or 2"
    is_date = re.search(r"\d[-/.](?:\w+[-/.]\d|[A-Za-z]{3})|^\d{5}$", cell)
    hint = " (a spreadsheet turns a typed 1/2 into a date)" if is_date else ""
    raise InputError(f"{place}: {category.name} of {item.label} is {cell[:40]!r}{hint}; write {allowed}")


def _letters(text: str) -> str:
    """What of a story survives any spreadsheet."""
    return re.sub("[^A-Za-z]+", "", text)
