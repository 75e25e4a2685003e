"""The lines that one page of a PDF shows, put together from its characters and their places."""

import re
from bisect import bisect_left
from collections.abc import Callable
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from statistics import median_high
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from keywright.files.mending import is_english
from keywright.files.notation import raised
from keywright.files.pdf_glyphs import DROP_CAP, Box, Glyph, glyph_rows, turned, upright_characters
from keywright.rules.stopwords import STOP_WORDS

_LONGEST_SIDE = 2_000  # pixels
_LEAST_CONTRAST = 16  # of 255
_LEAST_HEIGHT = 1.5  # points
_THICKEST_MARK = 8  # points, of a bullet or a line through text
_MOST_MARKS = 100  # on one line
_BULLETS = "•◦▪●○■‣\uf0b7"
_ADJECTIVES = ("long", "lone", "new", "live", "loud", "fresh", "broad", "typical")  # each is another word after an "A"
_ALWAYS_DRAWN = re.compile("[0-9A-Za-z\xc0-\u052f]")  # another script may be blank for want of a font


class Line(NamedTuple):
    text: str
    baseline: float
    height: float
    left: float
    width: float
    has_bullet: bool


class Page:
    def __init__(self, page: Any) -> None:
        self._page = page
        self.characters = upright_characters(page)  # before the picture, which undoes the page's rotation
        self.struck_out: list[str] = []
        self._picture = _Picture(page)

    def shows_anything(self) -> bool:
        return self._picture.shows(self._page.get_bbox())

    def lines(self) -> list[Line]:
        marks, lines = _flat_shapes(self._page), []
        for row in glyph_rows(self.characters):
            baseline, height = _measure(row)
            shapes = marks[row[0].turns]
            low, high = (bisect_left(shapes, baseline + share * height, key=_level) for share in (0.12, 0.42))
            shapes = shapes[low : min(high, low + _MOST_MARKS)]  # those at the height of a small letter's middle
            if words := self._seen_words(row, _striking(row, shapes)):
                lines.append(_line(words, _has_bullet(row[0], shapes)))
        return _with_drop_caps(lines)

    def _seen_words(self, row: list[Glyph], is_struck: Callable[[Glyph], bool]) -> list[list[Glyph]]:
        words: list[list[Glyph]] = []
        for struck, group in groupby(row, is_struck):
            glyphs = list(group)
            if struck:
                self.struck_out.append("".join(" " * bool(glyph.gap) + glyph.text for glyph in glyphs))
                continue
            for number, glyph in enumerate(glyphs):
                if glyph.gap or not number:
                    words.append([])
                words[-1].append(glyph)
        return list(filter(self._is_seen, words))

    def _is_seen(self, word: list[Glyph]) -> bool:
        first, last = word[0], word[-1]
        bottom, top = min(first.bottom, last.bottom), max(first.top, last.top)
        inset = (top - bottom) / 6  # clear of its neighbours, and of the edge of a black bar
        sideways = inset if len(word) > 2 else 0
        box = (
            min(first.left, last.left) + sideways,
            bottom + inset,
            max(first.right, last.right) - sideways,
            top - inset,
        )
        if not _ALWAYS_DRAWN.search("".join(glyph.text for glyph in word)):
            return True
        return box[3] - box[1] >= _LEAST_HEIGHT and self._picture.shows(turned(box, -first.turns))


class _Picture:
    """The page as drawn. Text that is white on white, covered, tiny or off the page leaves no mark on it."""

    def __init__(self, page: Any) -> None:
        page.set_rotation(0)
        self._left, bottom, right, self._top = page.get_bbox()
        self._scale = min(1, _LONGEST_SIDE / max(right - self._left, self._top - bottom, 1))
        with closing(page.render(self._scale, grayscale=True)) as bitmap:
            self._pixels = bitmap.to_numpy().copy()

    def shows(self, box: Box) -> bool:
        left, bottom, right, top = box
        rows, columns = (
            slice(max(round(low * self._scale), 0), max(round(high * self._scale), 0))
            for low, high in ((self._top - top, self._top - bottom), (left - self._left, right - self._left))
        )
        patch = self._pixels[rows, columns]
        return patch.size > 0 and patch.max() - patch.min() >= _LEAST_CONTRAST


def _flat_shapes(page: Any) -> list[list[Box]]:
    """From the lowest up, for each way that the page can be turned."""
    drawn = [path.get_bounds() for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1)]
    views = ([turned(box, turns) for box in drawn] for turns in range(4))
    return [sorted((box for box in boxes if box[3] - box[1] <= _THICKEST_MARK), key=_level) for boxes in views]


def _level(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _striking(row: list[Glyph], shapes: list[Box]) -> Callable[[Glyph], bool]:
    """A test of whether a glyph is struck out. A line that reaches past the text is a table's or a figure's."""
    first, last, height = row[0], row[-1], row[0].height
    spans = [
        (left, right)
        for left, bottom, right, top in shapes
        if top - bottom < height / 4 and right - left > 0.7 * height
        if first.left - height / 2 < left and right < last.right + height / 2
    ]
    return lambda glyph: bool(spans) and any(left < glyph.middle < right for left, right in spans)


def _has_bullet(first: Glyph, shapes: list[Box]) -> bool:
    """A browser draws its bullets as shapes."""
    return first.text in _BULLETS or any(
        first.left - 2 * first.height < left < right < first.left and 0.7 < (top - bottom) / (right - left) < 1.4
        for left, bottom, right, top in shapes
    )


def _measure(glyphs: list[Glyph]) -> tuple[float, float]:
    """The baseline and height of a line's usual glyph."""
    height = median_high(map(attrgetter("height"), glyphs))
    return next(glyph.baseline for glyph in glyphs if glyph.height == height), height


def _line(words: list[list[Glyph]], has_bullet: bool) -> Line:
    baseline, height = _measure([glyph for word in words for glyph in word])

    def is_raised(glyph: Glyph) -> bool:
        return glyph.baseline > baseline + 0.15 * height and glyph.height < 0.9 * height

    def spelled(word: list[Glyph]) -> str:
        parts = [(up, "".join(glyph.text for glyph in group)) for up, group in groupby(word, is_raised)]
        return "".join(raised(text) if up and (len(parts) > 1 or not text.isalpha()) else text for up, text in parts)

    text = " ".join(map(spelled, words)).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return Line(text, baseline, height, words[0][0].left, words[-1][-1].right - words[0][0].left, has_bullet)


def _with_drop_caps(lines: list[Line]) -> list[Line]:
    """A large initial opens the highest line beside it, wherever in the file it is drawn."""
    for cap in [line for line in lines if re.fullmatch(r"\W?[^\W\d_]", line.text) and line.text.isupper()][:50]:
        beside = [
            line
            for line in lines
            if cap.height > DROP_CAP * line.height
            and -0.1 < (line.baseline - cap.baseline) / cap.height < 0.75
            and -0.5 < (line.left - cap.left - cap.width) / line.height < 2
        ]
        if beside and cap in lines:
            first = max(beside, key=attrgetter("baseline"))
            lines[lines.index(first)] = first._replace(
                text=_opened_with(cap.text, first.text), width=first.left + first.width - cap.left
            )
            lines.remove(cap)
    return lines


def _opened_with(cap: str, text: str) -> str:
    """A cap may be a word of its own: "A long day", but "Along the road"."""
    rest, following, *_ = *re.split(r"\W", text.lower(), maxsplit=2), ""
    describes = cap[-1] == "A" and rest in _ADJECTIVES and following.isalpha() and following not in STOP_WORDS
    is_own_word = describes or (cap[-1] in "AI" and is_english(rest) and not is_english(cap[-1].lower() + rest))
    return cap + " " * is_own_word + text
