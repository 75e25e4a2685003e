"""Cells that hold HTML: the text that they show, and a text as such a cell."""

import contextlib
import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from keywright.batch.shops import with_line_breaks
from keywright.errors import InputError, KeywrightError
from keywright.rules.checking import Rules
from keywright.rules.marked_text import MarkedText
from keywright.rules.regions import DROPPABLE
from keywright.rules.request import MAX_KEPT, Request
from keywright.rules.tags import html_markup, without_entities
from keywright.rules.text import normalize

_BLOCK = "p|div|li|[ou]l|h[1-6]|table|section|blockquote"
_BLOCK_TAG = re.compile(rf"</(?:{_BLOCK})>|^\s*<(?:p|div|ul)[ >]", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</(?:[abiu]|em|strong|span|font|su[bp]|small)>|<(?:br|hr) ?/?>|<(?:img|iframe) ", re.I)
_BULLET = re.compile(r"[-*•] +")


def has_blocks(cell: str) -> bool:
    return bool(_BLOCK_TAG.search(cell))


def is_html(cell: str) -> bool:
    return "<" in cell and (has_blocks(cell) or bool(_INLINE_TAG.search(cell)))


def shown_text(cell: str) -> str:
    if not is_html(cell):
        return without_entities(cell)
    from keywright.files.markup import fragment_text

    return fragment_text(cell, "a cell")


def spans_to_keep(request: Request, cells: Iterable[str]) -> list[str]:
    """Its own, and the headings, list items and links in its text, which only the HTML of their cell shows to be so.

    One with an avoided word is left free to lose it.
    """
    text, rules, spans = request.text or "", Rules(request), list(request.keep)
    for source in filter(is_html, map(with_line_breaks, cells)):
        if (shown := shown_text(source)) in text:
            regions = MarkedText(source, html_markup(source), shown).regions()
            parts = (shown[own.start : own.end] for own in regions if own.kind not in DROPPABLE)
            lines = (line for part in parts for line in part.splitlines() if line.strip())
            spans += [line for line in lines if not rules.avoided_spans(normalize(line))]
    return list(dict.fromkeys(spans))[:MAX_KEPT]


def edited_html(cell: str, text: str) -> str:
    """The cell, changed to show a text that was fitted from it. Its links, lists and emphasis stay."""
    from keywright.files.editing import open_document

    source = with_line_breaks(cell)
    if text.split() == (words := shown_text(source).split()):
        return cell
    with contextlib.suppress(KeywrightError):
        document = open_document(source.encode(), "cell.html")
        if document and len(document.text.split()) == len(words):  # a document's menus and notes are left out
            edited = document.with_text(text).decode()
            return edited if "\n" in cell else edited.replace("\n", "\\n")
    raise InputError("its changes do not go into the cell's HTML; mend that cell by hand, or fill a plain column")


def as_html(text: str) -> str:
    """A blank line parts paragraphs, and lines with bullets are a list."""
    return "".join(element for block in re.split(r"\n\s*\n", text.strip()) for element in _elements(block))


def _elements(block: str) -> Iterator[str]:
    lines = (html.escape(line.strip(), quote=False) for line in block.splitlines())
    for is_list, run in groupby(lines, lambda line: bool(_BULLET.match(line))):
        if is_list:
            yield "<ul>{}</ul>".format("".join(f"<li>{_BULLET.sub('', line, 1)}</li>" for line in run))
        else:
            yield "<p>{}</p>".format("<br>".join(run))
