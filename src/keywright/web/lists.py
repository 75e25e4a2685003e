"""Word lists for the page: each keyword with its definition, and files that turn out to be no list."""

from typing import Any

from keywright.errors import InputError
from keywright.files.notes import collecting_notes
from keywright.files.tables import TABLE_SUFFIXES
from keywright.files.text import suffix_of
from keywright.files.word_lists import WordList, join_list, parse_word_list, read_word_list
from keywright.rules.request import Keyword, parse_keyword
from keywright.web.uploads import SentFile

MAX_LISTED = 500
_CLAUSE = 6  # words; few keywords are as long


def typed_list(text: str, known: bool = False) -> dict[str, Any]:
    """The words that a class has `known` are too many for rows, and stay in a text box."""
    found = parse_word_list(text)
    return {"items": found.words} if known else _listed(found)


def list_file(file: SentFile, dropped: bool = False, known: bool = False) -> dict[str, Any]:
    """Its keywords, or else what it is `instead`. A file that is `dropped` may have been meant for the whole page."""
    is_table = suffix_of(file.upload) in TABLE_SUFFIXES
    instead = {"instead": "table" if is_table else "document"}
    try:
        with collecting_notes() as notes:
            found = read_word_list(file.upload)
    except InputError:
        if not dropped:
            raise
        return instead
    if known:
        return {"text": join_list(found.words), "notes": [*notes, *filter(None, [found.note])]}
    if dropped and (_holds_requests(found) if is_table else _is_prose(found)):
        return instead
    return _listed(found) | {"notes": notes}


def placed(keyword: Keyword) -> dict[str, Any]:
    return {"text": keyword.text, "position": keyword.position}


def refuse_long_list(count: int) -> None:
    if count > MAX_LISTED:
        raise InputError(f"the list has {count:,} entries, and the page's limit is {MAX_LISTED}; split it into parts")


def _holds_requests(found: WordList) -> bool:
    has_lists_in_cells = sum("," in word for word in found.words) > len(found.words) / 2
    return not found.definitions and (found.has_other_text or has_lists_in_cells or _is_prose(found))


def _is_prose(found: WordList) -> bool:
    sizes = [len(item.split()) for item in found.words]
    return sum(size for size in sizes if size >= _CLAUSE) > sum(sizes) / 2


def _listed(found: WordList) -> dict[str, Any]:
    refuse_long_list(len(found.words))
    keywords = [_keyword(item, found.definitions.get(item)) for item in found.words]
    return {"items": found.words, "keywords": keywords, "note": found.note}


def _keyword(item: str, definition: str | None) -> dict[str, Any]:
    try:
        keyword = parse_keyword(item)
    except InputError:
        keyword = Keyword(item)  # it gets a row as typed, where it can be mended
    return placed(keyword) | ({"definition": definition} if definition else {})
