"""Word lists for the page: each keyword with its definition, and files that turn out to be no list."""

from typing import Any

from keywright.errors import InputError
from keywright.files.text import suffix_of
from keywright.files.word_lists import WordList, parse_word_list, read_word_list
from keywright.files.workbooks import WORKBOOK_SUFFIXES
from keywright.web import uploads

_TABLE_SUFFIXES = (*WORKBOOK_SUFFIXES, ".csv", ".tsv")
_CLAUSE = 6  # words; few keywords are as long


def typed_list(text: str) -> dict[str, Any]:
    return _with_definitions(uploads.typed_list(text), parse_word_list(text))


def list_file(file: uploads.SentFile, dropped: bool = False) -> dict[str, Any]:
    """Its keywords, or else what it is `instead`. A file that is `dropped` may have been meant for the whole page."""
    is_table = suffix_of(file.upload) in _TABLE_SUFFIXES
    instead = {"instead": "table" if is_table else "document"}
    try:
        found = read_word_list(file.upload)
    except InputError:
        if not dropped:
            raise
        return instead
    if dropped and (_holds_requests(found) if is_table else _is_prose(found)):
        return instead
    return _with_definitions(uploads.list_file(file), found)


def _holds_requests(found: WordList) -> bool:
    has_lists_in_cells = sum("," in word for word in found.words) > len(found.words) / 2
    return not found.definitions and (found.has_other_text or has_lists_in_cells or _is_prose(found))


def _is_prose(found: WordList) -> bool:
    sizes = [len(item.split()) for item in found.words]
    return sum(size for size in sizes if size >= _CLAUSE) > sum(sizes) / 2


def _with_definitions(listed: dict[str, Any], found: WordList) -> dict[str, Any]:
    for item, keyword in zip(listed["items"], listed["keywords"], strict=True):
        if item in found.definitions:
            keyword["definition"] = found.definitions[item]
    return listed
