"""Where the markup stands in HTML and Markdown. Their parsers give no offsets, which an edit in place needs."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from keywright.rules.regions import FENCED, WEB_ADDRESS, Kind, Region

Role = Literal[
    "text",  # written otherwise than it shows, as is "&amp;"
    "opens",
    "closes",
    "object",  # stands in a line of text, as a picture may
    "edge",  # no sentence reaches across it
]

_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^<>]*+>"
    r"|<(?P<unseen>script|style|title|textarea|template|noscript|svg|del|s|strike)(?=[\s>]).*?(?:</(?P=unseen)\s*>|\Z)"
    r"""|<(?P<closes>/)?(?P<name>[a-z][\w:-]*+)(?=[\s/>])(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+>"""
    r"|(?P<entity>&#?\w{1,32};)",
    re.DOTALL | re.IGNORECASE,
)
BLOCK_TAGS = (
    "p|div|h[1-6]|head|li|[uod]l|d[td]|tr|table|caption|blockquote|pre|hr|section|article|main|header|footer|aside|"
    "figure|figcaption|address|details|summary|center"
)
_BLOCK = re.compile(f"{BLOCK_TAGS}|body|html|t[dh]|br|nav")
_KINDS: dict[Kind, str] = {
    "heading": "h1 h2 h3 h4 h5 h6 caption figcaption summary",
    "list item": "li dt dd ul ol",
    "address": "address",
    "link": "a",
    "emphasis": "b strong i em u mark",
    "code": "pre code kbd",
    "quotation": "blockquote q",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}

_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t\r]*\n))"
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]*+\))*+\)|\[[^][\n^]*+\])"
_LINE_MARKS = re.compile(
    r"^ {0,3}(?:\[[^]\n^]++\]: .*\S|(?:```|~~~)\S*|[-=*_|:][-=*_|: ]{2,}+(?=\r?$))"
    r"|^(?:[ \t]*+(?:>|(?:#{1,6}|[-*+]|\d{1,9}[.)])(?=[ \t])))++",
    re.MULTILINE,
)
_CODE = re.compile(rf"(?<![`\\])(`++){_IN_PARAGRAPH}{{1,1000}}?(\1)(?!`)")
_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]")
_PICTURE = re.compile(rf"!\[[^][]*+\]{_TARGET}|~~{_IN_PARAGRAPH}{{1,1000}}?~~")
_LINK = re.compile(rf"(\[)[^][]*+(\]{_TARGET})|(<)(?:https?:|[\w.+-]++@)[^\s<>]++(>)")
_PLACEHOLDER = re.compile(r"<(?!(?:[biup]|em|strong|w?br|hr|li|d[td]|t[rdh]|div)\b)([a-z]\w*+)[\w -]*+>", re.IGNORECASE)
_EMPHASES = [
    re.compile(rf"{outside}({mark})(?![\s{mark[-1]}]){_IN_PARAGRAPH}{{1,2000}}?(?<![\s])({mark}){after}")
    for sign, outside, after in ((r"\*", "", r"(?!\*)"), ("_", r"(?<![^\W_])", r"(?!\w)"))
    for mark in (sign * 2, sign)
]


class Tag(NamedTuple):
    role: Role
    start: int
    end: int
    shows: str = ""
    pair: int | None = None  # the start of the opening tag, in both it and its closing one
    is_block: bool = False


@dataclass
class Markup:
    tags: list[Tag] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)

    def add_pair(self, kind: Kind | None, opening: tuple[int, int], closing: tuple[int, int], is_block: bool) -> None:
        self.tags += [
            Tag("opens", *opening, "", opening[0], is_block),
            Tag("closes", *closing, "", opening[0], is_block),
        ]
        self.regions += [Region(kind, opening[1], closing[0])] if kind else []


def html_markup(source: str) -> Markup:
    markup, unpaired = Markup(), []
    opened: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in _HTML.finditer(source):
        name = (match["name"] or "").lower()
        if match["entity"]:
            markup.tags.append(Tag("text", *match.span(), html.unescape(match[0])))
        elif not match["closes"]:
            opened[name].append(match)
        elif opened[name]:
            markup.add_pair(_KIND_OF.get(name), opened[name].pop().span(), match.span(), bool(_BLOCK.fullmatch(name)))
        else:
            unpaired.append(match)
    for match in (*unpaired, *(match for own in opened.values() for match in own)):
        markup.tags.append(Tag("edge" if _BLOCK.fullmatch((match["name"] or "").lower()) else "object", *match.span()))
    return markup


def without_entities(text: str) -> str:
    """Only those with their semicolon: `html.unescape` alone would spoil "?a=1&copy=2"."""
    return re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), text)


def placeholders(markdown: str) -> list[re.Match[str]]:
    """As in "Dear <name>,". Markdown takes one for a tag, but nothing closes it."""
    closed = set(re.findall(r"</(\w+)", markdown.lower()))
    return [match for match in _PLACEHOLDER.finditer(markdown) if match[1].lower() not in closed]


def markdown_markup(source: str) -> Markup:
    """Each kind is sought in turn, in what the kinds before it have left."""
    markup, left = Markup(), source

    def hide(spans: list[tuple[int, int]]) -> None:
        nonlocal left
        parts, done = [], 0
        for start, end in sorted(spans):
            parts += [left[done:start], "\0" * (end - max(start, done))]
            done = max(end, done)
        left = "".join(parts) + left[done:]

    def take(pattern: re.Pattern[str], role: Role) -> None:
        found = list(pattern.finditer(left))
        markup.tags += [Tag(role, *match.span(), match[0][1:] if role == "text" else "") for match in found]
        hide([match.span() for match in found])

    def take_pairs(pattern: re.Pattern[str], kind: Kind) -> None:
        pairs = [[span for span in match.regs[1:] if span[0] >= 0] for match in pattern.finditer(left)]
        for opening, closing in pairs:
            markup.add_pair(kind, opening, closing, is_block=False)
        wholes = [(opening[0], closing[1]) for opening, closing in pairs]
        hide(wholes if kind == "code" else [span for pair in pairs for span in pair])

    hide([match.span() for match in FENCED.finditer(left)])
    take(_LINE_MARKS, "edge")
    take_pairs(_CODE, "code")
    take(_ESCAPE, "text")
    take(_PICTURE, "object")
    take_pairs(_LINK, "link")
    hide(blanks := [match.span() for match in placeholders(left)])
    markup.regions += [Region("code", *span) for span in blanks]
    embedded = html_markup(left)
    markup.tags += embedded.tags
    markup.regions += embedded.regions
    hide([(tag.start, tag.end) for tag in embedded.tags])
    hide([match.span() for match in WEB_ADDRESS.finditer(left)])
    for pattern in _EMPHASES:
        take_pairs(pattern, "emphasis")
    return markup
