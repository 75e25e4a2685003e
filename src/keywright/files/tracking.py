"""Writing edits into a Word document as tracked changes. Only its main part is touched."""

import io
import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from keywright.files.archives import with_parts_changed
from keywright.files.notation import local_name
from keywright.files.word import Body, part_text, read_parts
from keywright.files.word_styles import attribute, is_on
from keywright.rules.marked_text import Splice
from keywright.rules.regions import Kind, Region
from keywright.rules.tags import Markup, Tag

AUTHOR = "Keywright"
_OBJECT = "\ufffc"  # stands for a picture, a footnote's mark, an equation, or text that is not read
_OBJECTS = {"drawing", "pict", "object", "sym", "footnoteReference", "endnoteReference", "AlternateContent"}
_STYLE_KINDS: dict[Kind, re.Pattern[str]] = {
    "heading": re.compile("heading|title|caption|toc", re.IGNORECASE),
    "list item": re.compile("list", re.IGNORECASE),
    "quotation": re.compile("quote", re.IGNORECASE),
    "signature": re.compile("signature|closing", re.IGNORECASE),
}
_EMPHASIS = ("b", "i", "u", "highlight")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class _Run(NamedTuple):
    element: Any
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class _Paragraph(NamedTuple):
    element: Any
    start: int
    end: int
    runs: list[_Run]


class TrackedBody:
    """`characters` are those of every run in turn, with a mark at the end of each paragraph."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._part, self._root, self._styles, self._numbering = read_parts(data)
        self.markup, paragraphs = Markup(), list(self._paragraphs(self._root))
        self.characters = "".join("".join(run.text for run in own.runs) + "¶" for own in paragraphs)
        self.markup.tags += [Tag("object", *found.span()) for found in re.finditer(_OBJECT, self.characters)]
        for paragraph in paragraphs:
            self.markup.tags.append(Tag("edge", paragraph.end, paragraph.end + 1))
            self.markup.regions += self._regions(paragraph)

    def tracked(self, splices: list[Splice]) -> bytes:
        if not splices:
            return self._data
        tracker = _Tracker(root := deepcopy(self._root))
        for paragraph in list(self._paragraphs(root)):
            if own := [splice for splice in splices if paragraph.start <= splice.start <= paragraph.end]:
                tracker.edit(paragraph, own)
        edited = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
        with ZipFile(io.BytesIO(self._data)) as archive:
            return with_parts_changed(archive, {self._part: lambda _: [edited]})

    def _paragraphs(self, root: Any) -> Iterator[_Paragraph]:
        """The reader accepts earlier changes by removing them, so it is given a copy."""
        accepted = deepcopy(root)
        original = dict(zip(accepted.iter(), root.iter(), strict=True))
        body, at = Body(accepted, self._styles, self._numbering), 0
        for paragraph in accepted.iter("{*}p"):
            start, runs = at, []
            for run, look, read in body.runs(paragraph):
                text = "".join(map(_shown, run)) if look in ("plain", "raised") else _OBJECT * bool(read)
                runs.append(_Run(original[run], at, text))
                at += len(text)
            yield _Paragraph(original[paragraph], start, at, runs)
            at += 1

    def _regions(self, paragraph: _Paragraph) -> list[Region]:
        regions, fields = list[Region](), 0
        for run in paragraph.runs:
            marks = [attribute(mark, "fldCharType") for mark in run.element.iterfind("{*}fldChar")]
            fields += marks.count("begin") - marks.count("end")
            settings = self._styles.of_run(run.element, None)
            is_link = fields > 0 or any(True for _ in run.element.iterancestors("{*}hyperlink", "{*}fldSimple"))
            if is_link or any(is_on(settings.get(name)) and attribute(settings[name]) != "none" for name in _EMPHASIS):
                kind: Kind = "link" if is_link else "emphasis"
                goes_on = regions and (regions[-1].kind, regions[-1].end) == (kind, run.start)
                regions.append(Region(kind, regions.pop().start if goes_on else run.start, run.end))
        settings = self._styles.of_paragraph(paragraph.element)
        names = " ".join(attribute(style.find("{*}name")) for style in self._styles.lineage(settings.get("pStyle")))
        names += " list" * ("numPr" in settings)
        kinds = (kind for kind, pattern in _STYLE_KINDS.items() if pattern.search(names))
        return regions + [Region(kind, paragraph.start, paragraph.end) for kind in kinds]


class _Tracker:
    def __init__(self, root: Any) -> None:
        self._w = f"{{{etree.QName(root).namespace}}}"  # which is another in Strict OOXML
        taken = [int(own) for element in root.iter() if (own := element.get(self._w + "id", "")).isdecimal()]
        self._ids = count(max(taken, default=0) + 1)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def edit(self, paragraph: _Paragraph, splices: list[Splice]) -> None:
        runs = list(_cut(paragraph.runs, sorted({edge for splice in splices for edge in splice[:2]})))
        for splice in splices:
            gone = [run.element for run in runs if splice.start <= run.start and run.end <= splice.end]
            for element in gone:
                self._delete(element)
            if splice.new and gone:  # new words look like those they replace, and stand in the same link
                deletions = [element.getparent() for element in gone]
                beside = [own for own in deletions if own.getparent() is deletions[0].getparent()]
                self._insert(splice.new, gone[0], beside[-1], is_after=True)
            elif splice.new:  # or else like the plainer of their neighbours
                model = min((run for run in runs if splice.start in (run.start, run.end)), key=_adornment)
                holder = model.element.getparent()
                anchor = holder if local_name(holder) in ("del", "hyperlink", "fldSimple") else model.element
                self._insert(splice.new, model.element, anchor, is_after=model.end == splice.start)
        if all(local_name(run.element.getparent()) == "del" for run in runs) and not any(own.new for own in splices):
            self._delete_mark(paragraph.element)

    def _delete(self, run: Any) -> None:
        for old, new in (("t", "delText"), ("instrText", "delInstrText")):
            for text in run.iterfind(self._w + old):
                text.tag = self._w + new
        run.addprevious(deletion := self._revision("del"))
        deletion.append(run)

    def _insert(self, words: str, model: Any, anchor: Any, is_after: bool) -> None:
        run = etree.SubElement(insertion := self._revision("ins"), self._w + "r")
        run.extend(map(deepcopy, model.iterfind("{*}rPr")))
        etree.strip_elements(run, "{*}rPrChange")
        etree.SubElement(run, self._w + "t", {_XML_SPACE: "preserve"}).text = re.sub(r"[\t\n]", " ", words)
        (anchor.addnext if is_after else anchor.addprevious)(insertion)
        if (outer := insertion.getparent()).tag in (self._w + "ins", self._w + "moveTo"):  # insertions do not nest
            rest = etree.Element(outer.tag, {**outer.attrib, self._w + "id": str(next(self._ids))})
            rest.extend(list(insertion.itersiblings()))
            outer.addnext(insertion)
            if len(rest):
                insertion.addnext(rest)

    def _delete_mark(self, paragraph: Any) -> None:
        """So that no empty line is left. Word keeps the mark that ends a section or a cell, or precedes a table."""
        following = paragraph.getnext()
        if following is None or following.tag != paragraph.tag or paragraph.find("{*}pPr/{*}sectPr") is not None:
            return
        if (settings := paragraph.find("{*}pPr")) is None:
            paragraph.insert(0, settings := etree.Element(self._w + "pPr"))
        if (mark := settings.find("{*}rPr")) is None:
            settings.insert(
                len(settings) - len(settings.findall("{*}pPrChange")), mark := etree.Element(self._w + "rPr")
            )
        if mark.find("{*}del") is None:
            mark.insert(len(mark.findall("{*}ins")), self._revision("del"))

    def _revision(self, kind: str) -> Any:
        fields = {"id": str(next(self._ids)), "author": AUTHOR, "date": self._date}
        return etree.Element(self._w + kind, {self._w + name: value for name, value in fields.items()})


def _shown(part: Any) -> str:
    return _OBJECT if local_name(part) in _OBJECTS else part_text(part)


def _cut(runs: list[_Run], edges: list[int]) -> Iterator[_Run]:
    """Those that have text, each cut in two wherever an edge falls within it."""
    for run in runs:
        for edge in [edge for edge in edges if run.start < edge < run.end]:
            size = edge - run.start
            yield run._replace(text=run.text[:size])
            run = _Run(_cut_run(run.element, size), edge, run.text[size:])
        if run.text:
            yield run


def _cut_run(run: Any, size: int) -> Any:
    """Leave it this many characters, and put the rest in a run like it, which follows it and is returned."""
    run.addnext(rest := etree.Element(run.tag, run.attrib))
    for part in list(run):
        text = _shown(part)
        if local_name(part) == "rPr":
            rest.append(deepcopy(part))
        elif size <= 0:
            rest.append(part)
        elif size < len(text):
            part.set(_XML_SPACE, "preserve")
            rest.append(tail := deepcopy(part))
            part.text, tail.text = text[:size], text[size:]
        size -= len(text)
    return rest


def _adornment(run: _Run) -> tuple[bool, int]:
    return _OBJECT in run.text, len(run.element.findall("{*}rPr/*")) + len(list(run.element.iterancestors()))
