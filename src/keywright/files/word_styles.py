"""The formatting that a Word document's paragraphs and runs inherit, and the numbers of its lists."""

import re
from collections.abc import Iterator
from typing import Any

from keywright.files.notation import list_label, local_name

_DEEPEST_STYLE = 30
_LABEL_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}

# Any namespace will do, since Strict OOXML gives the same elements another one.


def attribute(element: Any, name: str = "val") -> str:
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.endswith("}" + name)), "")


def is_on(setting: Any) -> bool:
    return setting is not None and attribute(setting) not in ("0", "false", "off")


class Styles:
    def __init__(self, part: Any) -> None:
        self._styles = {attribute(style, "styleId"): style for style in part.iterfind("{*}style")}
        self._inherited: dict[tuple[str, str], dict[str, Any]] = {}

    def of_paragraph(self, paragraph: Any) -> dict[str, Any]:
        """Each setting's element, by name."""
        own = _settings(paragraph, "pPr")
        return self._of_style(own.get("pStyle"), "pPr") | own

    def of_run(self, run: Any, paragraph_style: Any) -> dict[str, Any]:
        own = _settings(run, "rPr")
        return self._of_style(paragraph_style, "rPr") | self._of_style(own.get("rStyle"), "rPr") | own

    def lineage(self, reference: Any) -> Iterator[Any]:
        """A style, then those that it is based on."""
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(attribute(reference))) is None:
                return
            yield style
            reference = style.find("{*}basedOn")

    def _of_style(self, reference: Any, kind: str) -> dict[str, Any]:
        if (key := (attribute(reference), kind)) not in self._inherited:
            styles = reversed(list(self.lineage(reference)))
            self._inherited[key] = {name: value for style in styles for name, value in _settings(style, kind).items()}
        return self._inherited[key]


def _settings(element: Any, kind: str) -> dict[str, Any]:
    return {local_name(setting): setting for setting in element.iterfind(f"{{*}}{kind}/*")}


class Numbering:
    """Counts the paragraphs that it is given, in order."""

    def __init__(self, part: Any) -> None:
        self._lists = {attribute(found, "numId"): found for found in part.iterfind("{*}num")}
        self._levels = {
            attribute(definition, "abstractNumId"): _by_level(definition, "lvl")
            for definition in part.iterfind("{*}abstractNum")
        }
        self._counts: dict[str, dict[int, int]] = {}  # lists with one definition count on from each other
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, setting: Any) -> str:
        """Such as "2.1." or "b)", and nothing for a bullet."""
        if setting is None or (list_id := attribute(setting.find("{*}numId"))) not in self._lists:
            return ""
        depth = int(attribute(setting.find("{*}ilvl")) or 0)
        definition = attribute(self._lists[list_id].find("{*}abstractNumId"))
        overrides = _by_level(self._lists[list_id], "lvlOverride")
        levels = self._levels.get(definition, {}) | {
            at: level for at, override in overrides.items() for level in override.iterfind("{*}lvl")
        }

        def value(at: int, name: str) -> str:
            return attribute(levels[at].find("{*}" + name)) if at in levels else ""

        counts = {at: count for at, count in self._counts.get(definition, {}).items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else int(value(depth, "start") or 0)
        if depth in overrides and (list_id, depth) not in self._begun:
            counts[depth] = int(attribute(overrides[depth].find("{*}startOverride")) or counts[depth])
        self._counts[definition] = counts
        self._begun.add((list_id, depth))

        def label(slot: re.Match[str]) -> str:
            at = int(slot[1]) - 1
            return list_label(counts.get(at, int(value(at, "start") or 0)), _LABEL_STYLES.get(value(at, "numFmt"), "1"))

        is_numbered = value(depth, "numFmt") not in ("bullet", "none")
        return re.sub("%([1-9])", label, value(depth, "lvlText")[:100]) if is_numbered else ""


def _by_level(element: Any, tag: str) -> dict[int, Any]:
    return {int(attribute(found, "ilvl") or 0): found for found in element.iterfind("{*}" + tag)}
