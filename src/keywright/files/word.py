"""The body of a Word document as it reads with its changes accepted, without hidden text or comments."""

import io
import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any
from zipfile import ZipFile

from lxml import etree

from keywright.errors import InputError
from keywright.files.archives import DAMAGE, check_unpacked_size
from keywright.files.hiding import is_white
from keywright.files.notation import equation_text, local_name, raised
from keywright.files.notes import note_left_out
from keywright.files.word_styles import Numbering, Styles, attribute, is_on

_MAX_UNPACKED_MEGABYTES = 50
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TINY = re.compile("[012]")  # half points


def word_text(data: bytes, name: str) -> str:
    try:
        check_unpacked_size(data, name, _MAX_UNPACKED_MEGABYTES)
        body = Body(*read_parts(data)[1:])
        text = "\n\n".join(filter(str.strip, body.blocks()))
    except InputError:
        raise
    except DAMAGE:
        raise InputError(f"{name} is not a Word document, or is damaged; save it as .docx, PDF or text") from None
    for kind, texts in body.left_out.items():
        note_left_out(name, kind, texts)
    if not text:
        raise InputError(f"{name} has no text; if it holds pictures of pages, run them through OCR first")
    return text


def read_parts(data: bytes) -> tuple[str, Any, Styles, Numbering]:
    """The main part's name and its root, with what they refer to."""
    with ZipFile(io.BytesIO(data)) as archive:
        main = _related(archive, "")["officeDocument"]
        parts = _related(archive, main)
        styles, numbering = (_parsed(archive, parts.get(kind)) for kind in ("styles", "numbering"))
        return main, _parsed(archive, main), Styles(styles), Numbering(numbering)


def _related(archive: ZipFile, part: str) -> dict[str, str]:
    """The names of the parts that one part refers to, by kind. Only those needed are unpacked, and no picture."""
    folder, file = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    return {
        posixpath.basename(link.get("Type")): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
        for link in _parsed(archive, listing if listing in archive.namelist() else None)
    }


def _parsed(archive: ZipFile, part: str | None) -> Any:
    if part is None:
        return etree.Element("missing")
    with archive.open(part) as file:
        return etree.parse(
            file, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        ).getroot()


class Body:
    def __init__(self, document: Any, styles: Styles, numbering: Numbering) -> None:
        self.left_out: dict[str, list[str]] = {"struck-out": [], "white": []}
        self._styles, self._numbering = styles, numbering
        [self._body] = document.findall("{*}body")
        self._has_page_colour = not is_white(f"#{attribute(document.find('{*}background'), 'color') or 'fff'}")
        self._coloured: dict[Any, bool] = {}
        for gone in list(self._body.iter("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")):  # a Fallback is a copy
            if len(gone):  # an empty one marks the end of a paragraph as deleted
                gone.getparent().remove(gone)

    def blocks(self) -> Iterator[str]:
        """Paragraphs, and a table's rows with tabs between their cells. A cell's next paragraph keeps its column."""
        rows: dict[Any, dict[Any, list[str]]] = {}
        for paragraph, text in self._paragraphs():
            row, cell = (next(paragraph.iterancestors(tag), paragraph) for tag in ("{*}tr", "{*}tc"))
            rows.setdefault(row, {}).setdefault(cell, []).append(text.strip())
        for row in rows.values():
            cells = (("\n\n" + "\t" * min(at, 9)).join(filter(None, cell)) for at, cell in enumerate(row.values()))
            yield "\t".join(cells).strip()

    def runs(self, paragraph: Any) -> Iterator[tuple[Any, str, str]]:
        """Each with its look and its text. Those of a text box belong to its own paragraphs."""
        settings = self._styles.of_paragraph(paragraph)
        for run in paragraph.iter("{*}r", "{*}oMath"):
            if next(run.iterancestors("{*}p", "{*}oMath")) is not paragraph:
                continue
            if local_name(run) == "oMath":
                yield run, "equation", equation_text(run)
            else:
                yield run, self._look(run, settings), "".join(map(part_text, run))

    def _paragraphs(self) -> Iterator[tuple[Any, str]]:
        opening: list[str] = []  # a drop cap, or text whose paragraph's end was deleted
        for paragraph in self._body.iter("{*}p"):
            settings = self._styles.of_paragraph(paragraph)
            text = "".join(self._texts(paragraph))
            mark = self._styles.of_run(paragraph.find("{*}pPr"), settings.get("pStyle")) if "rPr" in settings else {}
            is_drop_cap = attribute(settings.get("framePr"), "dropCap") in ("drop", "margin")
            if (is_drop_cap or "del" in mark or "moveFrom" in mark) and _is_followed(paragraph):
                opening.append(text)
                continue
            text, opening = "".join([*opening, text]), []
            label = "" if is_on(mark.get("vanish")) else self._numbering.next_label(settings.get("numPr"))
            yield paragraph, f"{label} {text}" if text.strip() else ""

    def _texts(self, paragraph: Any) -> Iterator[str]:
        """Word cuts text into runs at random, so those that look alike are joined first."""
        last = " "
        for look, group in groupby(self.runs(paragraph), itemgetter(1)):
            text = "".join(text for _, _, text in group)
            if look in self.left_out:
                self.left_out[look].append(text)
                text = " " * (text != text.strip())
            elif look == "hidden":
                continue
            if text := text.lstrip(" ") if last.endswith(" ") else text:
                yield (last := raised(text) if look == "raised" else text)

    def _look(self, run: Any, paragraph: dict[str, Any]) -> str:
        settings = self._styles.of_run(run, paragraph.get("pStyle"))
        if is_on(settings.get("vanish")) or _TINY.fullmatch(attribute(settings.get("sz"))):
            return "hidden"
        if is_on(settings.get("strike")) or is_on(settings.get("dstrike")):
            return "struck-out"
        if is_white(f"#{attribute(settings.get('color'))}"):
            is_marked = attribute(settings.get("highlight")) not in ("", "none", "white")
            if not (
                is_marked
                or _is_shaded(settings.get("shd"))
                or _is_shaded(paragraph.get("shd"))
                or self._has_backdrop(run)
            ):
                return "white"
        return "raised" if attribute(settings.get("vertAlign")) == "superscript" else "plain"

    def _has_backdrop(self, run: Any) -> bool:
        """Whether a page, cell, table or text box may have a colour behind the run."""
        holders = run.iterancestors("{*}txbxContent", "{*}tc", "{*}tbl")
        return self._has_page_colour or any(map(self._is_coloured, holders))

    def _is_coloured(self, holder: Any) -> bool:
        if holder not in self._coloured:
            styles = self._styles.lineage(holder.find("{*}tblPr/{*}tblStyle"))
            shadings = [holder.find("./*/{*}shd"), *(shading for style in styles for shading in style.iter("{*}shd"))]
            self._coloured[holder] = local_name(holder) == "txbxContent" or any(map(_is_shaded, shadings))
        return self._coloured[holder]


def _is_followed(paragraph: Any) -> bool:
    following = next(paragraph.itersiblings("{*}p", "{*}tbl"), None)
    return following is not None and local_name(following) == "p"


def part_text(part: Any) -> str:
    """Of one child of a run."""
    if attribute(part, "type") in ("page", "column"):
        return " "
    return part.text or "" if local_name(part) == "t" else _CHARACTERS.get(local_name(part), "")


def _is_shaded(shading: Any) -> bool:
    fill = attribute(shading, "fill")
    return attribute(shading) not in ("", "clear", "nil") or not (fill in ("", "auto") or is_white(f"#{fill}"))
