"""The page's drafts as files to keep or print."""

import base64
import hashlib
import re
from typing import Any

from pydantic import BaseModel

from keywright.formats.rendering import render
from keywright.rules.parsing import parse_request
from keywright.rules.result import Verdict
from keywright.rules.study_aids import Question
from keywright.web.judging import verdict


class PageText(BaseModel):
    request: dict[str, Any]
    text: str


def download(
    format: str,
    drafts: list[PageText],
    title: str | None = None,
    glossary: dict[str, str] | None = None,
    questions: tuple[Question, ...] = (),
) -> bytes:
    texts = [verdict(parse_request(draft.request), draft.text) for draft in drafts]
    document = render(texts, format, title=title, glossary=glossary, questions=questions)
    return document if isinstance(document, bytes) else document.encode(errors="replace")


def printed_style_hash() -> str:
    """By which a content security policy admits the style of `render`'s pages."""
    (style,) = re.findall("<style>(.*?)</style>", render(Verdict("", 0, (), ()), "html"), re.DOTALL)
    return "sha256-" + base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
