"""The visible text of a PDF, in paragraphs, without running heads and page numbers."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium

from keywright.errors import InputError
from keywright.files.notes import note, note_left_out
from keywright.files.pdf_page import Line, Page
from keywright.files.text import check_length
from keywright.rules.text import LIST_MARK, ends_sentence

MAX_PAGES = 1_000

_one_at_a_time = threading.Lock()  # pdfium is not thread-safe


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
        note(name, f"these pages are pictures and were not read: {', '.join(map(str, pictures))}")
    return "".join(_flowing([line for page in _without_running_lines(pages) for line in page]))


def _read_pages(document: Any, name: str) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the numbers of the pages that show something but have no text."""
    if len(document) > MAX_PAGES:
        raise InputError(f"{name} is over the limit of {MAX_PAGES:,} pages; split it into parts")
    pages, pictures, struck_out, characters = [], [], [], 0
    for number, opened in enumerate(document, 1):
        with closing(opened):
            page = Page(opened)
            check_length(characters := characters + page.characters.count_chars(), name)
            pages.append(page.lines())
            struck_out += page.struck_out
            if not (pages[-1] or page.struck_out) and page.shows_anything():
                pictures.append(number)
    note_left_out(name, "struck-out", struck_out)
    return pages, pictures


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Those that are the highest or lowest on most pages, or most left or right ones, and differ only in a number."""

    def marks(page: list[Line]) -> dict[Line, tuple[str, int]]:
        ends = [pick(page, key=lambda line: line.baseline) for pick in (min, max)] if len(page) > 1 else []
        return {line: (re.sub(r"\d+", "0", line.text), round(line.baseline)) for line in ends}

    def on_most(marked: list[dict[Line, tuple[str, int]]]) -> set[tuple[str, int]]:
        counts = Counter(mark for page in marked for mark in page.values())
        return {mark for mark, count in counts.items() if count > max(len(marked) / 2, 1)}

    marked = list(map(marks, pages))
    everywhere, sides = on_most(marked), [on_most(marked[side::2]) for side in (0, 1)]
    kept = []
    for number, (page, ends) in enumerate(zip(pages, marked, strict=True)):
        running = {
            line
            for line, mark in ends.items()
            if mark in everywhere
            or ((mark in sides[number % 2] or line.text == str(number + 1)) and _is_apart(line, page))
        }
        kept.append([line for line in page if line not in running])
    return kept


def _is_apart(line: Line, page: list[Line]) -> bool:
    return all(other is line or abs(other.baseline - line.baseline) > 1.8 * line.height for other in page)


def _flowing(lines: list[Line]) -> Iterator[str]:
    """The lines and what joins them. A paragraph ends at a wide gap, a change of size or a short last line."""
    steps = [step for above, below in pairwise(lines) if (step := above.baseline - below.baseline) > above.height / 2]
    usual_step = sorted(steps)[len(steps) // 4] if steps else 0
    full_width = sorted(line.width for line in lines)[len(lines) * 3 // 4] if lines else 0
    for above, below in pairwise(lines):
        yield above.text
        goes_on = below.text[:1].islower() and not re.match(LIST_MARK, below.text)
        # A raised or lowered character makes its line taller.
        widest_step = (1.8 if goes_on and not ends_sentence(above.text) else 1.4) * usual_step
        is_apart = above.baseline - below.baseline > min(widest_step, 4 * above.height)
        is_resized = max(above.height, below.height) > 1.2 * min(above.height, below.height)
        is_short = above.width < full_width * (0.8 if ends_sentence(above.text) else 0.5)
        if re.search(r"\w[-‐\xad]$", above.text):
            yield "\n"  # for `mend`
        else:
            yield "\n\n" if is_apart or below.has_bullet or ((is_resized or is_short) and not goes_on) else " "
    yield from (line.text for line in lines[-1:])
