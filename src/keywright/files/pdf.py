"""The visible text of a PDF, in paragraphs, without running heads and page numbers."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

import pypdfium2 as pdfium

from keywright.errors import InputError
from keywright.files.text import check_length
from keywright.rules.text import ends_sentence

MAX_PAGES = 1_000
_LONGEST_SIDE = 2_000  # pixels
_LEAST_CONTRAST = 16  # of 255
_LEAST_HEIGHT = 1.5  # points
_LINE_END_HYPHEN = "\x02"  # pdfium gives this for the hyphen and the line break together
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_ALWAYS_DRAWN = re.compile("[0-9A-Za-z\xc0-\u052f]")  # another script may be blank for want of a font

_one_at_a_time = threading.Lock()  # pdfium is not thread-safe
_log = logging.getLogger(__name__)


class _Line(NamedTuple):
    text: str
    baseline: float
    height: float
    width: float


def pdf_text(data: bytes, name: str) -> str:
    try:
        with _one_at_a_time, closing(pdfium.PdfDocument(data)) as document:
            pages, pictures = _read_pages(document, name)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is locked with a password; open it, and save a copy without one") from None
        raise InputError(f"{name} is a damaged PDF; save or download it again") from None
    if not any(pages) or len(pictures) > len(pages) / 2:
        where = f"on {len(pictures)} of its {len(pages)} pages" if any(pages) else "to read"
        raise InputError(f"{name} has no text {where}, and is probably scanned; run it through OCR first")
    if pictures:
        _log.warning(f"note: in {name}, these pages are pictures and were not read: {', '.join(map(str, pictures))}")
    return "".join(_flowing([line for page in _without_running_lines(pages) for line in page]))


def _read_pages(document: Any, name: str) -> tuple[list[list[_Line]], list[int]]:
    """Each page's lines, and the numbers of the pages that show something but have no text."""
    if len(document) > MAX_PAGES:
        raise InputError(f"{name} is over the limit of {MAX_PAGES:,} pages; split it into parts")
    pages, pictures, characters = [], [], 0
    for number, page in enumerate(document, 1):
        with closing(page):
            text_page = page.get_textpage()
            check_length(characters := characters + text_page.count_chars(), name)
            picture = _Picture(page)
            pages.append(list(_lines(text_page, picture)))
            if not pages[-1] and picture.shows(*page.get_bbox()):
                pictures.append(number)
    return pages, pictures


class _Picture:
    """The page as drawn. Text that is white on white, covered, tiny or off the page leaves no mark on it."""

    def __init__(self, page: Any) -> None:
        page.set_rotation(0)
        self._left, bottom, right, self._top = page.get_bbox()
        self._scale = min(1, _LONGEST_SIDE / max(right - self._left, self._top - bottom, 1))
        with closing(page.render(self._scale, grayscale=True)) as bitmap:
            self._pixels = bitmap.to_numpy().copy()

    def shows(self, left: float, bottom: float, right: float, top: float) -> bool:
        rows, columns = (
            slice(max(round(low * self._scale), 0), max(round(high * self._scale), 0))
            for low, high in ((self._top - top, self._top - bottom), (left - self._left, right - self._left))
        )
        patch = self._pixels[rows, columns]
        return top - bottom >= _LEAST_HEIGHT and patch.size > 0 and patch.max() - patch.min() >= _LEAST_CONTRAST


def _lines(text_page: Any, picture: _Picture) -> Iterator[_Line]:
    codes = (pdfium.raw.FPDFText_GetUnicode(text_page, index) for index in range(text_page.count_chars()))
    characters = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    for line in _LINE.finditer(characters):
        words, boxes = [], []
        for word in re.finditer(r"\S+", line[0]):
            ends = (line.start() + word.start(), line.start() + word.end() - 1)
            lefts, bottoms, rights, tops = zip(*(text_page.get_charbox(end, loose=True) for end in ends), strict=True)
            inset = (max(tops) - min(bottoms)) / 6  # clear of its neighbours, and of the edge of a black bar
            sideways = inset if len(word[0]) > 2 else 0
            box = (min(lefts) + sideways, min(bottoms) + inset, max(rights) - sideways, max(tops) - inset)
            if not _ALWAYS_DRAWN.search(word[0]) or picture.shows(*box):
                words.append(word[0])
                boxes.append(box)
        if words:
            text = " ".join(words).replace(_LINE_END_HYPHEN, "-").encode("utf-16", "surrogatepass")
            height = median_low(top - bottom for _, bottom, _, top in boxes)
            baseline = median_low(box[1] for box in boxes)
            yield _Line(text.decode("utf-16", "ignore"), baseline, height, boxes[-1][2] - boxes[0][0])


def _without_running_lines(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Those that are the highest or lowest on most pages, and differ only in a number."""

    def marks(page: list[_Line]) -> dict[_Line, tuple[str, int]]:
        ends = [pick(page, key=lambda line: line.baseline) for pick in (min, max)] if len(page) > 1 else []
        return {line: (re.sub(r"\d+", "0", line.text), round(line.baseline)) for line in ends}

    marked = list(map(marks, pages))
    counts = Counter(mark for page in marked for mark in page.values())
    running = {mark for mark, count in counts.items() if count > max(len(pages) / 2, 1)}
    return [[line for line in page if ends.get(line) not in running] for page, ends in zip(pages, marked, strict=True)]


def _flowing(lines: list[_Line]) -> Iterator[str]:
    """The lines and what joins them. A paragraph ends at a wide gap, a change of size or a short last line."""
    steps = [step for above, below in pairwise(lines) if (step := above.baseline - below.baseline) > above.height / 2]
    usual_step = sorted(steps)[len(steps) // 4] if steps else 0
    full_width = sorted(line.width for line in lines)[len(lines) * 3 // 4] if lines else 0
    for above, below in pairwise(lines):
        yield above.text
        is_apart = above.baseline - below.baseline > min(1.4 * usual_step, 4 * above.height)
        is_resized = max(above.height, below.height) > 1.2 * min(above.height, below.height)
        is_short = above.width < full_width * (0.8 if ends_sentence(above.text) else 0.5)
        if re.search(r"\w[-‐\xad]$", above.text):
            yield "\n"  # for `mend`
        else:
            yield "\n\n" if is_apart or ((is_resized or is_short) and not below.text[:1].islower()) else " "
    yield from (line.text for line in lines[-1:])
