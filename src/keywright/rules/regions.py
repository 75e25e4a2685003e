"""The parts of a person's text that are not free prose, and so are not to be reworded."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from keywright.rules.text import count_words, ends_sentence, unwrapped

Kind = Literal[
    "heading", "list item", "table", "address", "signature",  # whole lines
    "link", "emphasis",
    "web address", "code", "quotation", "formula or picture", "span to keep",
]  # fmt: skip

LINES = ("heading", "list item", "table", "address", "signature")
YIELDING = (*LINES, "link", "emphasis")  # an avoided word in one of these may still be taken out or replaced
DROPPABLE = ("emphasis", "quotation")  # these may go with their whole sentence

WEB_ADDRESS = re.compile(
    r"""(?:\b(?:https?://|www\.)|(?<![\w.+-])[\w.+-]++@(?=\w+\.\w))[^\s<>]*[^\s<>.,;:!?)\]"'’”*]"""
)
FENCED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|\A(---|\+\+\+)\r?\n.*?^\2", re.MULTILINE | re.DOTALL)

_LONGEST_LABEL = 10  # words
_NARROWEST_WRAP, _WIDEST_WRAP = 40, 100  # characters
_MARKED_LINES: dict[Kind, re.Pattern[str]] = {
    "heading": re.compile(r"^(?: {0,3}#{1,6} .*|.+\n {0,3}(?:=+|--+) *\r?$|(?:Subject|To|From|Cc|Date|Re): .*)", re.M),
    "list item": re.compile(r"^[ \t]*(?:[-*+•◦▪–]|\(?(?:\d{1,3}|[a-z])[.)])[ \t]+\S.*(?:\n[ \t]+\S.*)*", re.M),
    "table": re.compile(r"^(?: *\|.*|[^\t\n]*[^\s.!?]\t.*\S.*)", re.M),
    "quotation": re.compile(r"^ {0,3}>.*", re.M),
}
_SIGN_OFF = re.compile(
    r"^(?:-- ?|(?:\w+ ){0,3}(?:regards|wishes|sincerely|faithfully|truly|thanks|thank you|cheers|best|love|yours),"
    r"|(?:\w+ ){0,2}(?:regards|wishes|sincerely|faithfully)\.?) *\r?$",
    re.MULTILINE | re.IGNORECASE,
)
_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_LINE = re.compile(r"\S(?:.*\S)?")
_CLOSING_MARKUP = re.compile(r"(?:[*_`’\s]|</\w+>|\[\^?\d+\]|[^\w\x00-\u2100])+$")


class Region(NamedTuple):
    kind: Kind
    start: int
    end: int

    def meets(self, start: int, end: int) -> bool:
        """An empty span meets it only from within."""
        return start < self.end and self.start < end


def regions_in(text: str) -> Iterator[Region]:
    """Those that plain text, or Markdown's marks at the start of a line, can show."""
    yield from (Region("web address", *match.span()) for match in WEB_ADDRESS.finditer(text))
    yield from (Region("code", *match.span()) for match in FENCED.finditer(text))
    lines = unwrapped_lines(text)
    for kind, pattern in _MARKED_LINES.items():
        yield from (Region(kind, *match.span()) for match in pattern.finditer(lines))
    if "\n" in lines.strip():  # a line that stands alone is the text itself, however it ends
        yield from _signatures(lines)
        yield from _labels(lines)


def kept_regions(text: str, keep: Iterable[str]) -> Iterator[Region]:
    """Every place where one of these stands, however it is spaced and whichever quotation marks it has."""
    for kept in keep:
        pattern = re.sub("['‘’]", "['‘’]", re.sub('["“”]', '["“”]', r"\s+".join(map(re.escape, kept.split()))))
        yield from (Region("span to keep", *match.span()) for match in re.finditer(pattern, text))


def unwrapped_lines(text: str) -> str:
    """With a space, too, for the break after an unfinished line that had no room for the next word."""
    characters = list(unwrapped(text))
    for paragraph in _PARAGRAPH.finditer(text):
        lines = list(_LINE.finditer(text, *paragraph.span()))
        width = max(len(line[0]) for line in lines)
        for line, following in zip(lines, lines[1:] if _NARROWEST_WRAP <= width <= _WIDEST_WRAP else (), strict=False):
            is_full = len(line[0]) + len(following[0].split()[0]) >= 0.9 * width
            is_marked = any(pattern.match(own[0]) for pattern in _MARKED_LINES.values() for own in (line, following))
            is_continued = 2 * len(following[0]) > width or is_closed(following[0])  # or else it is a title over a list
            if is_full and is_continued and not is_marked and not is_closed(line[0]) and is_closed(paragraph[0]):
                characters[text.index("\n", line.end())] = " "
    return "".join(characters)


def is_closed(line: str) -> bool:
    """Whether it ends as a sentence does, before any markup, footnote or emoji."""
    return ends_sentence(_CLOSING_MARKUP.sub("", line[-60:]))


def _signatures(text: str) -> Iterator[Region]:
    """From a sign-off to the last of the short lines after it."""
    end = 0
    for sign_off in _SIGN_OFF.finditer(text, text.index("\n")):
        if sign_off.start() >= end:
            end = sign_off.end()
            for line in _LINE.finditer(text, end):
                if count_words(line[0]) > _LONGEST_LABEL:
                    break
                end = line.end()
            yield Region("signature", sign_off.start(), end)


def _labels(text: str) -> Iterator[Region]:
    """Short lines that are no sentences: one alone is a heading or a greeting, and several are an address."""
    for paragraph in _PARAGRAPH.finditer(text):
        lines = list(_LINE.finditer(text, *paragraph.span()))
        short = [line for line in lines if count_words(line[0]) <= _LONGEST_LABEL]
        labels = [line for line in short if not is_closed(line[0]) and not re.search("[a-z]{2}[.!?] ", line[0])]
        if len(short) == len(lines) and 2 * len(labels) > len(lines) > 1:
            yield Region("address", *paragraph.span())
        else:
            yield from (Region("heading", *line.span()) for line in labels)
