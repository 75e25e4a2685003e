"""The characters of a PDF page, each in its place, and in rows."""

import ctypes
import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode
from typing import Any

import pypdfium2.raw as pdfium

DROP_CAP = 1.8  # times the height of the text
_LINE_END_HYPHEN = "\x02"  # pdfium gives this for the hyphen and the line break together
_ACCENTS = {mark: unicodedata.normalize("NFKD", mark)[-1] for mark in "´˜¯˘˙¨˚˝¸˛"}  # and their combining forms
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "ˇ": "\u030c"}

Box = tuple[float, float, float, float]  # left, bottom, right, top


@dataclass(slots=True)
class Glyph:
    """A character, placed as if the page were turned so that it stands upright."""

    text: str
    gap: str  # the spaces and line breaks before it
    turns: int  # quarter turns
    left: float
    bottom: float
    right: float
    top: float
    baseline: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def upright_characters(page: Any) -> Any:
    """pdfium orders a page's text as the page is shown, so the page is first turned the way that most of it reads."""
    characters = page.get_textpage()
    sample = range(0, count := characters.count_chars(), count // 50 + 1)
    drawn = [index for index in sample if not pdfium.FPDFText_IsGenerated(characters, index)]
    if drawn and (rotation := -90 * mode(_turns(characters, index) for index in drawn) % 360) != page.get_rotation():
        page.set_rotation(rotation)
        return page.get_textpage()
    return characters


def _turns(characters: Any, index: int) -> int:
    return round(pdfium.FPDFText_GetCharAngle(characters, index) / (math.pi / 2)) % 4


def glyph_rows(characters: Any) -> list[list[Glyph]]:
    """Of a page's text. pdfium breaks a line after a superscript, and not always after a drop cap."""
    glyphs = _with_accents(list(_glyphs(characters)))
    for last, glyph in pairwise(glyphs):
        if glyph.gap == "\n" and _are_level(last, glyph):
            if _touch(last, glyph):
                glyph.gap = ""
            elif 0 < glyph.left - last.right < glyph.height:
                glyph.gap = " "
    _set_drop_caps_apart(glyphs)
    rows: list[list[Glyph]] = []
    for glyph in glyphs:
        if not rows or glyph.gap == "\n":
            rows.append([])
        rows[-1].append(glyph)
    return rows


def turned(box: Box, turns: int) -> Box:
    for _ in range(turns % 4):
        box = (-box[3], box[0], -box[1], box[2])
    return box


def _glyphs(characters: Any) -> Iterator[Glyph]:
    handle, place, x, y = characters.raw, pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    gap, turns = "\n", 0
    for index in range(characters.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        text = chr(code) if 0 < code < 0x110000 else " "
        if text.isspace():
            gap = "\n" if text in "\r\n" or gap == "\n" else " "
            continue
        if gap:
            turns = _turns(characters, index)
        pdfium.FPDFText_GetLooseCharBox(handle, index, place)
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        box = turned((place.left, place.bottom, place.right, place.top), turns)
        baseline = (y.value, x.value, -y.value, -x.value)[turns]
        yield Glyph("-" if text == _LINE_END_HYPHEN else text, gap, turns, *box, baseline)
        gap = "\n" * (text == _LINE_END_HYPHEN)


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Put each accent that was drawn apart on the letter under it."""
    if not any(glyph.text in _ACCENTS for glyph in glyphs):
        return glyphs
    letters: dict[tuple[int, int], list[Glyph]] = {}  # in squares of ten points
    for glyph in glyphs:
        if glyph.text.isalpha() and glyph.text not in _ACCENTS:
            letters.setdefault((round(glyph.middle / 10), round(glyph.baseline / 10)), []).append(glyph)
    kept: list[Glyph] = []
    passed = None  # the gaps before the accents that were just taken out
    for glyph in glyphs:
        if glyph.text in _ACCENTS and (letter := _letter_under(glyph, letters)):
            letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[glyph.text])
            passed = (passed or "") + glyph.gap
            continue
        if passed is not None and kept:
            glyph.gap = "" if _touch(kept[-1], glyph) else min(passed + glyph.gap, default="")
        kept.append(glyph)
        passed = None
    return kept


def _letter_under(accent: Glyph, letters: dict[tuple[int, int], list[Glyph]]) -> Glyph | None:
    column, row = round(accent.middle / 10), round(accent.baseline / 10)
    near = (letter for x in (-1, 0, 1) for y in (-1, 0, 1) for letter in letters.get((column + x, row + y), [])[:50])
    return next(
        (found for found in near if found.left < accent.middle < found.right and _are_level(found, accent)), None
    )


def _are_level(first: Glyph, second: Glyph) -> bool:
    return first.turns == second.turns and abs(first.baseline - second.baseline) < 0.6 * max(
        first.height, second.height
    )


def _touch(first: Glyph, second: Glyph) -> bool:
    return _are_level(first, second) and -0.3 < (second.left - first.right) / max(first.height, second.height, 1) < 0.12


def _set_drop_caps_apart(glyphs: list[Glyph]) -> None:
    for before, cap, after in zip([None, *glyphs], glyphs, glyphs[1:], strict=False):
        if cap.height > DROP_CAP * after.height and cap.text.isupper() and after.text.isalpha():
            if before and cap.height > DROP_CAP * before.height:
                cap.gap = "\n"
            if cap.gap == "\n" or (before and before.text in "\"“‘'"):
                after.gap = "\n"
