"""The text that a reader sees in a file of any kind, with a blank line between paragraphs."""

import re

from keywright.errors import InputError
from keywright.files.mending import mend
from keywright.files.text import address_refused, check_length, decode, suffix_of

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
_OPENS_AS_HTML = re.compile(r"\s*+<(?:!doctype html|!--|\?xml|(?:html|head|body|meta|article|div|p|h1)[\s>])", re.I)
_LOOKS_LIKE_MARKDOWN = re.compile(r"^(?:#{1,6} \S|```)|\]\([^\s()\]]++\)", re.MULTILINE)
_ADDRESS = re.compile(r"\s*+(?:\[InternetShortcut]\s*+URL=)?((?:https?://|www\.)\S++)\s*+", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a .docx with a password


def document_text(data: bytes, name: str) -> str:
    """The kind is told by the content or else the name. Only "-" and names with no extension may pass for Markdown."""
    if data.lstrip()[:5] == b"%PDF-":
        from keywright.files.pdf import pdf_text

        text = pdf_text(data, name)
    elif data.startswith(b"PK\x03\x04"):
        from keywright.files.word import word_text

        text = word_text(data, name)
    elif data.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is locked with a password, or is an old Office file; save it as a .docx without one")
    elif suffix_of(name) in (".mht", ".mhtml"):
        from keywright.files.markup import archived_page_text

        text = archived_page_text(data, name)
    else:
        text = _without_markup(decode(data, name), name)
    if address := _ADDRESS.fullmatch(text):
        raise address_refused(address[1][:200])
    check_length(len(text), name)
    return mend(text)


def _without_markup(text: str, name: str) -> str:
    suffix = suffix_of(name)
    if suffix in _HTML_SUFFIXES or (suffix not in _MARKDOWN_SUFFIXES and _OPENS_AS_HTML.match(text)):
        from keywright.files.markup import page_text

        return page_text(text, name)
    if suffix in _MARKDOWN_SUFFIXES or (not suffix and _LOOKS_LIKE_MARKDOWN.search(text)):
        from keywright.files.markup import markdown_text

        return markdown_text(text, name)
    return text
