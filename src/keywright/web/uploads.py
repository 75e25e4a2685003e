"""Lists and documents from the page, read as the command line reads them."""

from typing import Any

from pydantic import Base64Bytes, BaseModel

from keywright.errors import InputError
from keywright.files.notes import collecting_notes
from keywright.files.records import read_document
from keywright.files.text import Upload
from keywright.files.word_lists import WordList, parse_word_list, read_word_list
from keywright.rules.parsing import parse_keyword
from keywright.rules.request import Keyword

MAX_LISTED = 500


class SentFile(BaseModel):
    name: str
    content: Base64Bytes

    @property
    def upload(self) -> Upload:
        return Upload(self.name, self.content)


def document(file: SentFile) -> dict[str, Any]:
    with collecting_notes() as notes:
        text = read_document(file.upload)
    if not text.strip():
        raise InputError(f"{file.name} holds no text; choose another file")
    return {"text": text, "notes": notes}


def typed_list(text: str) -> dict[str, Any]:
    return _listed(parse_word_list(text))


def list_file(file: SentFile) -> dict[str, Any]:
    with collecting_notes() as notes:
        return _listed(read_word_list(file.upload)) | {"notes": notes}


def placed(keyword: Keyword) -> dict[str, Any]:
    return {"text": keyword.text, "position": keyword.position}


def refuse_long_list(count: int) -> None:
    if count > MAX_LISTED:
        raise InputError(f"the list has {count:,} entries, and the page's limit is {MAX_LISTED}; split it into parts")


def _listed(found: WordList) -> dict[str, Any]:
    refuse_long_list(len(found.words))
    return {"items": found.words, "keywords": list(map(_keyword, found.words)), "note": found.note}


def _keyword(item: str) -> dict[str, Any]:
    try:
        return placed(parse_keyword(item))
    except InputError:
        return {"text": item, "position": None}  # it gets a row as typed, where it can be mended
