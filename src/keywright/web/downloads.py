"""The page's drafts as files to keep or print."""

import base64
import hashlib
import io
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from keywright.formats.pieces import cut
from keywright.formats.rendering import render
from keywright.rules.parsing import parse_request
from keywright.rules.result import Verdict
from keywright.web.judging import verdict

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Draft(BaseModel):
    request: dict[str, Any]
    text: str


def download(format: str, drafts: list[Draft]) -> bytes:
    """In "docx", or in any format of `render`."""
    texts = [verdict(parse_request(draft.request), draft.text) for draft in drafts]
    return _word_file(texts) if format == "docx" else render(texts, format).encode(errors="replace")


def printed_style_hash() -> str:
    """By which a content security policy admits the style of `render`'s pages."""
    (style,) = re.findall("<style>(.*?)</style>", render(Verdict("", 0, (), ()), "html"), re.DOTALL)
    return "sha256-" + base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()


def _word_file(texts: Sequence[Verdict]) -> bytes:
    import docx

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for number, text in enumerate(texts, 1):
        if len(texts) > 1:
            document.add_heading(str(number), 2)
        paragraph = document.add_paragraph()
        for piece in cut(text):
            paragraph.add_run(_NOT_IN_XML.sub("\ufffd", piece.text)).bold = bool(piece.keyword)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
