"""The text that a reader sees in a file of any kind, with a blank line between paragraphs."""

import re
from typing import Literal

from keywright.errors import InputError
from keywright.files.mending import mend
from keywright.files.text import address_refused, check_length, decode, suffix_of

Format = Literal["plain text", "Markdown", "HTML", "MHTML", "DOCX", "PDF"]

_SUFFIXES: dict[Format, str] = {
    "HTML": ".html .htm .xhtml",
    "MHTML": ".mht .mhtml",
    "Markdown": ".md .markdown .mdown .mkd",
}
_FORMAT_OF_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OPENS_AS_HTML = re.compile(r"\s*+<(?:!doctype html|!--|\?xml|(?:html|head|body|meta|article|div|p|h1)[\s>])", re.I)
_LOOKS_LIKE_MARKDOWN = re.compile(r"^(?:#{1,6} \S|```)|\]\([^\s()\]]++\)", re.MULTILINE)
_ADDRESS = re.compile(r"\s*+(?:\[InternetShortcut]\s*+URL=)?((?:https?://|www\.)\S++)\s*+", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a .docx with a password


def document_format(data: bytes, name: str) -> Format:
    """Told by the content or else the name. Only "-" and names with no extension may pass for Markdown."""
    suffix = suffix_of(name)
    if data.lstrip()[:5] == b"%PDF-":
        return "PDF"
    if data.startswith(b"PK\x03\x04"):
        return "DOCX"
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is locked with a password, or is an old Office file; save it as a .docx without one")
    if suffix in _FORMAT_OF_SUFFIX:
        return _FORMAT_OF_SUFFIX[suffix]
    if _OPENS_AS_HTML.match(text := decode(data, name)):
        return "HTML"
    return "Markdown" if not suffix and _LOOKS_LIKE_MARKDOWN.search(text) else "plain text"


def document_text(data: bytes, name: str) -> str:
    text = _read(data, name)
    if address := _ADDRESS.fullmatch(text):
        raise address_refused(address[1][:200])
    check_length(len(text), name)
    return mend(text)


def _read(data: bytes, name: str) -> str:
    match document_format(data, name):
        case "PDF":
            from keywright.files.pdf import pdf_text

            return pdf_text(data, name)
        case "DOCX":
            from keywright.files.word import word_text

            return word_text(data, name)
        case "MHTML":
            from keywright.files.markup import archived_page_text

            return archived_page_text(data, name)
        case "HTML":
            from keywright.files.markup import page_text

            return page_text(decode(data, name), name)
        case "Markdown":
            from keywright.files.markup import markdown_text

            return markdown_text(decode(data, name), name)
    return decode(data, name)
