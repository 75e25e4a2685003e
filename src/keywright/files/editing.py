"""A person's file, opened so that a fitted text can be put back into it with nothing else changed."""

import html
import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from keywright.errors import InputError
from keywright.files.documents import document_format, document_text
from keywright.files.notes import collecting_notes
from keywright.files.text import text_encoding
from keywright.rules.changes import Difference, change_of, sentence_differences, untyped, word_differences
from keywright.rules.marked_text import MarkedText, Splice, spliced
from keywright.rules.regions import Kind, Region
from keywright.rules.result import Change, Result
from keywright.rules.tags import Markup, html_markup, markdown_markup

_BLOCK_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "list_item_open": "list item",
    "table_open": "table",
    "blockquote_open": "quotation",
    "code_block": "code",
    "fence": "code",
}


@dataclass(frozen=True)
class Document:
    """Its words come from `document_text`, as those of every other command do."""

    name: str
    format: str
    text: str
    source: str
    markup: Markup
    escape: Callable[[str], str]
    write: Callable[[list[Splice]], bytes]

    @cached_property
    def marked(self) -> MarkedText:
        return MarkedText(self.source, self.markup, self.text)

    def with_text(self, text: str) -> bytes:
        """The file, changed to read so. It is read once more, so that it never says anything else."""
        data = self.write(self._splices(text))
        with collecting_notes():  # which were given at the first reading
            read = document_text(data, self.name)
        if untyped(read).split() != untyped(text).split():
            raise InputError(
                f"{self.name} would not read as it should with these changes in it; copy its text into a plain file, "
                "and fit that"
            )
        return data

    def in_source(self, result: Result) -> Result:
        """With the changed Markdown, HTML or plain text itself as its `text`, and with offsets in that."""
        with collecting_notes():
            after = open_document(self.with_text(result.text), self.name)
        assert after is not None
        source = after.source
        offsets = _Offsets(result.text, after.marked)
        keywords = []
        for keyword in result.keywords:
            start, end = offsets.span(keyword.start or 0, keyword.end or 0)
            keywords.append(replace(keyword, start=start, end=end, matched=source[start:end]))
        claims = []
        for claim in result.claims:
            start, end = offsets.span(claim.start, claim.end)
            claims.append(replace(claim, start=start, end=end))
        changes = tuple(self._changes(result.text, source))
        return replace(result, text=source, keywords=tuple(keywords), claims=tuple(claims), changes=changes)

    def _splices(self, text: str) -> list[Splice]:
        sentences = sentence_differences(self.text, text)
        differences = (own for sentence in sentences for own in word_differences(self.text, text, sentence))
        return self.marked.splices(text, differences, self.escape)

    def _changes(self, text: str, new_source: str) -> Iterator[Change]:
        """Each changed sentence, with any tags that went with it."""
        source, splices = self.source, self._splices(text)
        sentences = [Splice(*self.marked.source_span(old), "") for old, _ in sentence_differences(self.text, text)]
        growths = [(splice, len(splice.new) - (splice.end - splice.start)) for splice in splices]
        groups: list[list[int]] = []  # start, end, growth
        for (start, end, _), growth in sorted([*growths, *((sentence, 0) for sentence in sentences)]):
            if groups and start <= groups[-1][1]:
                groups[-1][1:] = max(end, groups[-1][1]), groups[-1][2] + growth
            else:
                groups.append([start, end, growth])
        shift = 0
        for start, end, growth in groups:
            spans = _trimmed(source, start, end), _trimmed(new_source, start + shift, end + shift + growth)
            yield change_of(source, new_source, Difference(*spans))
            shift += growth


class _Offsets:
    """From a fitted text to the file that reads so. The two may be spaced differently, but have the same words."""

    def __init__(self, text: str, marked: MarkedText) -> None:
        self._marked = marked
        self._starts, self._read_starts = (
            [run.start() for run in re.finditer(r"\S+", own)] for own in (text, marked.text)
        )

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._marked.source_span((self._as_read(start), self._as_read(end - 1) + 1))

    def _as_read(self, offset: int) -> int:
        run = bisect_right(self._starts, offset) - 1
        return self._read_starts[run] + offset - self._starts[run]


def open_document(data: bytes, name: str) -> Document | None:
    """None for a kind of file that can only be read."""
    text, format = document_text(data, name), document_format(data, name)
    if format == "DOCX":
        from keywright.files.tracking import TrackedBody

        body = TrackedBody(data)
        return Document(name, format, text, body.characters, body.markup, str, body.tracked)
    if format not in ("plain text", "Markdown", "HTML"):
        return None
    encoding = text_encoding(io.BytesIO(data))
    whole = data.decode(encoding)
    source = whole.removeprefix("\ufeff")
    mark = whole[: len(whole) - len(source)]  # of the byte order

    def escape(word: str) -> str:
        if format == "plain text":
            return word
        word = html.escape(word, quote=False) if format == "HTML" else re.sub(r"[\\`*_<\[\]]", r"\\\g<0>", word)
        # A page of ASCII alone may declare any encoding, or none.
        safe = "ascii" if format == "HTML" and source.isascii() else encoding
        return word.encode(safe, "xmlcharrefreplace").decode(safe)

    def write(splices: list[Splice]) -> bytes:
        try:
            return (mark + spliced(source, splices)).encode(encoding)
        except UnicodeEncodeError as error:
            missing = error.object[error.start]
            raise InputError(f'{name} is in {encoding}, which has no "{missing}"; save it as UTF-8') from None

    markup = html_markup(source) if format == "HTML" else _markdown(source) if format == "Markdown" else Markup()
    return Document(name, format, text, source, markup, escape, write)


def _markdown(source: str) -> Markup:
    from markdown_it import MarkdownIt

    markup = markdown_markup(source)
    starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", source)))]
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(source):
        if token.map and token.type in _BLOCK_KINDS:
            markup.regions.append(Region(_BLOCK_KINDS[token.type], starts[token.map[0]], starts[token.map[1]]))
    return markup


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    start = end - len(text[start:end].lstrip())
    return start, start + len(text[start:end].rstrip())
