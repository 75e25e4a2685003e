"""Writing edits into a Word document as tracked changes. Only its main part is touched."""

import io
import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from typing import Any
from zipfile import ZipFile

from lxml import etree

from keywright.rules.marked_text import Splice
from keywright.rules.regions import Kind, Region
from keywright.rules.tags import Markup, Tag

AUTHOR = "Keywright"
_OBJECT = "\ufffc"  # stands for a picture, a footnote's mark or an equation
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OBJECTS = {"drawing", "pict", "object", "sym", "footnoteReference", "endnoteReference", "AlternateContent"}
_NOT_SHOWN = ("{*}del", "{*}moveFrom", "{*}Fallback")
_STYLE_KINDS: dict[Kind, re.Pattern[str]] = {
    "heading": re.compile("heading|title|caption|toc", re.IGNORECASE),
    "list item": re.compile("list", re.IGNORECASE),
    "quotation": re.compile("quote", re.IGNORECASE),
    "signature": re.compile("signature|closing", re.IGNORECASE),
}
_EMPHASIS = ("b", "i", "u", "highlight", "rStyle")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class WordBody:
    """`characters` are those of every run in turn, with a paragraph mark at the end of each paragraph."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        with ZipFile(io.BytesIO(data)) as archive:
            links = _parsed(archive.read("_rels/.rels"))
            self._part = next(own.get("Target") for own in links if own.get("Type").endswith("/officeDocument")).lstrip(
                "/"
            )
            self._root = _parsed(archive.read(self._part))
            styles = [_parsed(archive.read(name)) for name in archive.namelist() if name.endswith("/styles.xml")]
        self._w = f"{{{etree.QName(self._root).namespace}}}"  # which is another in Strict OOXML
        names = (name for part in styles for name in part.iterfind("{*}style/{*}name"))
        self._style_names = {name.getparent().get(self._w + "styleId"): name.get(self._w + "val") for name in names}
        self.markup = Markup()
        self.characters = "".join(self._read())

    def tracked(self, splices: list[Splice]) -> bytes:
        if not splices:
            return self._data
        root = deepcopy(self._root)
        _Tracker(root, self._w, self.characters).apply(splices)
        output = io.BytesIO()
        with ZipFile(io.BytesIO(self._data)) as old, ZipFile(output, "w") as new:
            for part in old.infolist():
                is_main = part.filename == self._part
                xml = is_main and etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
                new.writestr(part, xml or old.read(part))
        return output.getvalue()

    def _read(self) -> Iterator[str]:
        at, tags, regions = 0, self.markup.tags, self.markup.regions
        for paragraph, runs in _paragraphs(self._root, self._w):
            start, fields = at, 0
            for run in runs:
                text = _text_of(run)
                marks = [mark.get(self._w + "fldCharType") for mark in run.iterfind("{*}fldChar")]
                fields += marks.count("begin") - marks.count("end")
                kind: Kind | None = "link" if fields else self._run_kind(run)
                if kind and regions and regions[-1].kind == kind and regions[-1].end == at:
                    regions[-1] = regions[-1]._replace(end=at + len(text))
                elif kind:
                    regions.append(Region(kind, at, at + len(text)))
                tags += [Tag("object", at + own.start(), at + own.end()) for own in re.finditer(_OBJECT, text)]
                at += len(text)
                yield text
            regions += [Region(kind, start, at) for kind in self._paragraph_kinds(paragraph)]
            tags.append(Tag("edge", at, at + 1))
            at += 1
            yield "¶"

    def _run_kind(self, run: Any) -> Kind | None:
        if next(run.iterancestors("{*}hyperlink", "{*}fldSimple"), None) is not None:
            return "link"
        marks = (run.find(f"{{*}}rPr/{{*}}{name}") for name in _EMPHASIS)
        is_on = (mark is not None and mark.get(self._w + "val") not in ("0", "false", "none") for mark in marks)
        return "emphasis" if any(is_on) else None

    def _paragraph_kinds(self, paragraph: Any) -> Iterator[Kind]:
        style = paragraph.find("{*}pPr/{*}pStyle")
        name = "" if style is None else self._style_names.get(style.get(self._w + "val"), "")
        yield from (kind for kind, pattern in _STYLE_KINDS.items() if pattern.search(name))
        if paragraph.find("{*}pPr/{*}numPr") is not None:
            yield "list item"


class _Tracker:
    def __init__(self, root: Any, w: str, characters: str) -> None:
        self._root, self._w, self._characters = root, w, characters
        taken = [int(own) for element in root.iter() if (own := element.get(w + "id", "")).isdecimal()]
        self._ids = count(max(taken, default=0) + 1)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def apply(self, splices: list[Splice]) -> None:
        start = 0
        for paragraph, runs in list(_paragraphs(self._root, self._w)):
            end = start + sum(len(_text_of(run)) for run in runs)
            if own := [splice for splice in splices if start <= splice.start <= end]:
                self._edit(paragraph, list(self._cut(runs, start, own)), own)
            start = end + 1

    def _cut(self, runs: list[Any], at: int, splices: list[Splice]) -> Iterator[tuple[int, int, Any]]:
        """Each run that has text, with its span, after cutting those that a splice begins or ends within."""
        edges = sorted({edge for splice in splices for edge in splice[:2]})
        for run in runs:
            end = at + len(_text_of(run))
            for edge in (edge for edge in edges if at < edge < end):
                rest = _cut_run(run, edge - at)
                yield at, edge, run
                at, run = edge, rest
            if at < end:
                yield at, end, run
            at = end

    def _edit(self, paragraph: Any, runs: list[tuple[int, int, Any]], splices: list[Splice]) -> None:
        for splice in splices:
            gone = [run for start, end, run in runs if splice.start <= start and end <= splice.end]
            before = [run for _, end, run in runs if end <= splice.start][-1:]
            after = [run for start, _, run in runs if start >= splice.end][:1]
            # New words look like those they replace, or else like the plainer of their neighbours.
            model = gone[0] if gone else min(before + after, key=_adornment)
            for run in gone:
                self._delete(run)
            if splice.new:
                deletions = [run.getparent() for run in gone]
                beside = [own for own in deletions if own.getparent() is deletions[0].getparent()]  # in the same link
                anchor = beside[-1] if gone else model
                self._insert(splice.new, model, anchor, is_after=bool(gone) or model in before)
        if all(run.getparent().tag == self._w + "del" for _, _, run in runs) and not any(own.new for own in splices):
            self._delete_mark(paragraph)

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


def _parsed(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _paragraphs(root: Any, w: str) -> Iterator[tuple[Any, list[Any]]]:
    """Each with its own runs, and not those of a text box in it."""
    for paragraph in root.iter(w + "p"):
        runs = (run for run in paragraph.iter(w + "r") if next(run.iterancestors(w + "p")) is paragraph)
        yield paragraph, [run for run in runs if next(run.iterancestors(*_NOT_SHOWN), None) is None]


def _text_of(run: Any) -> str:
    return "".join(map(_shown, run))


def _shown(part: Any) -> str:
    name = str(part.tag).rpartition("}")[2]
    return part.text or "" if name == "t" else _OBJECT if name in _OBJECTS else _CHARACTERS.get(name, "")


def _cut_run(run: Any, size: int) -> Any:
    """Leave it this many characters, and put the rest in a run like it, which follows it and is returned."""
    run.addnext(rest := etree.Element(run.tag, run.attrib))
    for part in list(run):
        text = _shown(part)
        if part.tag.endswith("}rPr"):
            rest.append(deepcopy(part))
        elif size <= 0:
            rest.append(part)
        elif size < len(text):
            part.set(_XML_SPACE, "preserve")
            rest.append(tail := deepcopy(part))
            part.text, tail.text = text[:size], text[size:]
        size -= len(text)
    return rest


def _adornment(run: Any) -> int:
    return len(run.findall("{*}rPr/*")) + len(list(run.iterancestors()))
