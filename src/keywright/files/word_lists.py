"""The one grammar of word lists: in a flag, a cell, a pasted text or a file."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from keywright.errors import InputError
from keywright.files.list_columns import cell_grid, find_header, from_column, from_grid
from keywright.files.list_habits import with_bullets, without_capitals
from keywright.files.list_items import literal, unmarked, visible
from keywright.files.list_lines import (
    WordList,
    are_defined,
    from_lines,
    is_column_name,
    non_empty,
)
from keywright.files.records import read_document
from keywright.files.tables import SEPARATORS, is_filled, split_rows
from keywright.files.text import Source, decode, read_bytes, suffix_of
from keywright.files.workbooks import WORKBOOK_SUFFIXES, Row, open_sheets

MAX_LIST_ROWS = 100_000
MAX_LIST_CHARACTERS = 2_000_000
_DOCUMENT_SUFFIXES = (".docx", ".pdf", ".html", ".htm")
_ANKI_SETTING = re.compile(r"#(separator|html|tags|columns|notetype|deck|guid|if matches)( column)?:(.*)")
_ANKI_SEPARATORS = {"comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " ", "tab": "\t"}
_BARE_ITEM = re.compile(r"(?!and |or )[\w{](?:[\w +'’&#%*{}-]*[\w+#%*}])?(?:@[\w-]+)?")
_IN_QUOTES = re.compile(r'["“„]([^"“”„\n]*+)["”“]')
_ALIGNED = re.compile(r"(?<=[\w)])  ++(?=\w)")  # columns that are lined up with spaces


def split_list(text: str) -> list[str]:
    """The items as they stand, repeats included. With nowhere to put a note, a doubtful part is refused."""
    found = _parse(text)
    if title := next((line for line in found.headings if not line.endswith(":") and not line.startswith("#")), None):
        raise InputError(f'"{title}" may be the list\'s title or one of its items; remove it, or put it in quotes')
    pairs = list(found.definitions.items())
    if pairs and not (len(pairs) == len(found.words) and are_defined(pairs, longer_by=1)):  # which is a glossary
        term, other = pairs[0]
        raise InputError(f'"{other}" may be an item or the definition of "{term}"; put a comma before it, or remove it')
    return found.words


def join_list(items: Iterable[str]) -> str:
    """A line that splits into these items."""
    return ", ".join(item if _BARE_ITEM.fullmatch(item) else _quoted(item) for item in items)


def _quoted(item: str) -> str:
    return '"' + item.replace('"', '""') + '"'


def parse_word_list(text: str, separators: str = "") -> WordList:
    """`separators` are those that may part the columns, if the text is known to be a table."""
    found = _distinct(_parse(text, separators))
    if len(text.strip().splitlines()) < 2:  # capitals along one line are the user's own
        return found
    is_table = separators or '\t"' in text  # a spreadsheet may quote every cell
    return without_capitals(found, quoted=() if is_table else set(_IN_QUOTES.findall(text)))


def _parse(text: str, separators: str = "") -> WordList:
    if len(text) > MAX_LIST_CHARACTERS or text.count("\n") > MAX_LIST_ROWS:
        raise _too_long()
    text = visible(text).strip(" \r\n")
    lines = [line for line in text.splitlines() if not re.fullmatch(r"```\w*", line)]
    if (value := literal("\n".join(line for line in lines if not line.lstrip().startswith(("# ", "//"))))) is not None:
        return _from_literal(value)
    if lines and _ANKI_SETTING.fullmatch(lines[0]):
        return _from_anki(lines)
    lines = with_bullets(lines)
    if sum(bool(_ALIGNED.search(unmarked(line))) for line in lines) > max(len(lines) / 2, 1) and not separators:
        lines = [_ALIGNED.sub("\t", unmarked(line)) for line in lines]
    if sum(line.startswith("|") for line in lines) > 1:
        lines, separators = [line.strip().strip("|") for line in lines], "|"
    elif not separators and len(lines) > 1 and any("\t" in unmarked(line).strip() for line in lines):
        lines, separators = list(map(unmarked, lines)), "\t"
    if separators:
        separator = max(separators, key=lambda mark: sum(mark in line for line in lines))
        return from_grid(cell_grid(split_rows("the list", (f"{line}\n" for line in lines), separator)))
    if bracketed := re.fullmatch(r"\[([^][]*+)]", text):
        lines = bracketed[1].splitlines()
    return from_lines([line.strip() for line in lines], whole=False)


def read_word_list(source: Source) -> WordList:
    suffix = suffix_of(source)
    if suffix in WORKBOOK_SUFFIXES:
        content: str | list[Row] = _sheet_rows(source)
    else:
        content = read_document(source) if suffix in _DOCUMENT_SUFFIXES else decode(read_bytes(source), source)
    try:
        if isinstance(content, str):
            found = parse_word_list(content, {".csv": SEPARATORS, ".tsv": "\t"}.get(suffix, ""))
        else:
            found = without_capitals(_distinct(from_grid(cell_grid(content))))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if not found.words:
        raise InputError(f"{source} has no words; write one word or phrase on each line, or put commas between them")
    return found


def _from_anki(lines: list[str]) -> WordList:
    settings = [setting for line in lines if (setting := _ANKI_SETTING.fullmatch(line))]
    named = next((setting[3] for setting in settings if setting[1] == "separator"), "tab")
    others = {setting[3] for setting in settings if setting[2]}
    front, back, *_ = (column for column in range(len(others) + 2) if str(column + 1) not in others)
    notes = (f"{line}\n" for line in lines if not _ANKI_SETTING.fullmatch(line))
    rows = split_rows("the list", notes, _ANKI_SEPARATORS.get(named.lower(), named if named in [*SEPARATORS] else "\t"))
    return from_column(cell_grid(rows), front, back)


def _from_literal(value: Any) -> WordList:
    if isinstance(value, dict):
        named = [part for key, part in value.items() if is_column_name(str(key)) and isinstance(part, list)]
        if len(named) == 1:
            return _from_literal(named[0])
        if len(value) > 1 and all(isinstance(part, str) for part in value.values()):
            return WordList(
                _from_literal(list(value)).words, definitions={str(key): part for key, part in value.items()}
            )
    items = [_named_part(item) for item in value] if isinstance(value, list | tuple) else [None]
    if any(isinstance(item, bool) or not isinstance(item, str | int | float) for item in items):
        raise InputError('the JSON is not a list of words; write it as ["violin", "storm"]')
    return WordList(non_empty(visible(str(item)).strip() for item in items))


def _named_part(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return next((part for key, part in item.items() if is_column_name(str(key), wide=True)), None)


def _sheet_rows(source: Source) -> list[Row]:
    with open_sheets(source) as sheets:
        read = {name: list(islice(rows, MAX_LIST_ROWS + 1)) for name, rows in sheets.items()}
    filled = {name: rows for name, rows in read.items() if any(row.fault or is_filled(row.cells) for row in rows)}
    headed = [name for name, rows in filled.items() if find_header([row.cells for row in rows if is_filled(row.cells)])]
    if len(headed) == 1:
        filled = {name: filled[name] for name in headed}
    if len(filled) > 1:
        names = " and ".join(map(repr, filled))
        raise InputError(f"{source} has words on each of the sheets {names}. Hide or remove all but one.")
    rows = next(iter(filled.values()), [])
    if len(rows) > MAX_LIST_ROWS:
        raise _too_long()
    return rows


def _too_long() -> InputError:
    return InputError(
        f"the list is over the limit of {MAX_LIST_ROWS:,} rows or {MAX_LIST_CHARACTERS:,} characters; split it"
    )


def _distinct(found: WordList) -> WordList:
    return replace(found, words=list(dict.fromkeys(found.words)))
