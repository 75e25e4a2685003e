"""Taking out of a web page what its reader would not see."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from keywright.files.notes import note_left_out

_UNSEEN_TAGS = {
    *("title", "script", "style", "noscript", "template", "iframe", "object", "embed", "svg", "canvas"),
    *("audio", "video", "button", "select", "textarea", "datalist", "noframes", "noembed", "rp", "xml"),
}
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display: ?none|visibility: ?(?:hidden|collapse)|mso-hide: ?all|clip: ?rect\([01]"
    r"|(?:left|top|text-indent): ?-\d{4})"
)
# A container is often given these only until a script or its children's own styles take over.
_FADING_STYLE = re.compile(r"(?<![\w-])(?:(?:opacity|font-size): ?0(?![.\d]*[1-9])|color: ?transparent)")
_HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?:[^;]*line-through")
_COLOUR = re.compile(r"(?<![\w-])color: ?([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?: ?([^;!]+)")
_WHITE = re.compile(r"white|snow|#(?:fff|(?:f[8-9a-f]){3})|rgba?\((?: ?(?:25\d|24[89])[, ]?){3}(?: ?1)?\)")


class _Rule(NamedTuple):
    selector: str
    style: str
    always: bool  # and not only on some screens


def is_white(colour: str) -> bool:
    """Or too pale to be seen on white. The colour is written as in CSS."""
    return _WHITE.fullmatch(colour.strip().lower()) is not None


def remove_hidden(root: Any, name: str) -> None:
    """Struck-out and white text go too, with a note."""
    sheets = (sheet for sheet in root.iter("style") if sheet.get("media", "all") in ("all", "screen"))
    rules = [rule for sheet in sheets for rule in _rules(sheet.text or "")]
    hiding = _hiding_selectors(rules) | {f".{name}" for name in _HIDING_CLASSES}
    for element in [part for part in root.iterdescendants() if part.tag != "body" and _is_hidden(part, hiding)]:
        element.drop_tree()
    for kind, find in (("struck-out", _struck_out), ("white", _white_on_white)):
        texts = []
        for element in list(find(root, rules)):
            if root in element.iterancestors():  # and not within one that is gone
                texts.append(element.text_content())
                element.tail = " " * (texts[-1] != texts[-1].strip()) + (element.tail or "")
                element.drop_tree()
        note_left_out(name, kind, texts)


def _struck_out(root: Any, rules: list[_Rule]) -> Iterator[Any]:
    selectors = {rule.selector for rule in rules if rule.always and _STRUCK_STYLE.search(rule.style)} | {
        ".line-through"
    }
    for element in root.iterdescendants():
        if element.tag in _STRUCK_TAGS or _STRUCK_STYLE.search(_style(element)) or _selectors(element) & selectors:
            yield element


def _white_on_white(root: Any, rules: list[_Rule]) -> Iterator[Any]:
    """Only where nothing in the file, and no style sheet that it links to, may put a colour behind the text."""
    colours = {rule.selector: found[1] for rule in rules if rule.always and (found := _COLOUR.search(rule.style))}
    backdrops = {
        name
        for rule in rules
        if _has_backdrop(rule.style)
        for name in re.findall(r"[.#]?[\w-]+(?=[\w.#:-]*$)", rule.selector)
    }
    has_unread_sheet = bool(root.xpath("//link[@rel='stylesheet']"))

    def colour(element: Any) -> str:
        own = _COLOUR.search(_style(element))
        return own[1] if own else element.get("color") or max(colours.get(name, "") for name in _selectors(element))

    def may_be_painted(element: Any) -> bool:
        names = _selectors(element) | {"root"} if element is root else _selectors(element)
        is_painted = (
            _has_backdrop(_style(element)) or not is_white(element.get("bgcolor", "white")) or element.get("background")
        )
        return bool(is_painted or names & backdrops or (has_unread_sheet and element.get("class")))

    waiting = [root]
    while waiting:
        if not may_be_painted(element := waiting.pop()):
            if element.tag not in ("html", "body") and is_white(colour(element)):
                if not any(
                    may_be_painted(part) or part.tag == "img" or not is_white(colour(part) or "white")
                    for part in element.iter()
                ):
                    yield element
            else:
                waiting.extend(reversed(element))


def _has_backdrop(style: str) -> bool:
    return any(
        not (is_white(value) or value.strip() in ("none", "transparent")) for value in _BACKGROUND.findall(style)
    )


def _is_hidden(element: Any, selectors: set[str]) -> bool:
    if element.tag in _UNSEEN_TAGS or (element.tag == "dialog" and element.get("open") is None):
        return True
    if element.get("hidden") not in (None, "until-found"):
        return True
    if element.get("aria-hidden") == "true":  # a page saved under a pop-up has it on everything
        return not element.xpath("self::main|self::article|.//main|.//article|.//h1")
    style, classes = _style(element), element.get("class", "")
    if _HIDING_STYLE.search(style) or (_FADING_STYLE.search(style) and not element.xpath("p|div")):
        return True
    return bool(_selectors(element) & selectors) and "display:" not in style and not _SHOWN_WHEN_WIDE.search(classes)


def _selectors(element: Any) -> set[str]:
    """The simple ones that match it."""
    names = [f".{name}" for name in element.get("class", "").split()] + [
        f"#{name}" for name in element.get("id", "").split()
    ]
    return {element.tag, *names, *(element.tag + name for name in names)}


def _rules(sheet: str) -> Iterator[_Rule]:
    opened = []
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"/\*.*?(?:\*/|$)", "", sheet, flags=re.DOTALL)):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors, style = opened.pop().split(","), _plain(text)
            yield from (_Rule(selector.strip()[-200:], style, always=not opened) for selector in selectors)


def _hiding_selectors(rules: list[_Rule]) -> set[str]:
    """Of the rules that hold on every screen, and that no other rule for the same class or id undoes."""
    hiding, showing = set(), set()
    for selector, style, always in rules:
        if _HIDING_STYLE.search(style) or _FADING_STYLE.search(style):
            hiding |= {selector} if always and not selector.isalnum() else set()
        elif re.search("display:|visibility:|opacity:", style):
            showing.add(selector)
    return hiding - showing


def _style(element: Any) -> str:
    return _plain(element.get("style", ""))


def _plain(style: str) -> str:
    return " ".join(style.lower().split()).replace(" :", ":")
