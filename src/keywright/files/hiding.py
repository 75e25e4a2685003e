"""Taking out of a web page what its reader would not see."""

import re
from collections.abc import Iterator
from typing import Any

_UNSEEN_TAGS = {
    *("title", "script", "style", "noscript", "template", "iframe", "object", "embed", "svg", "canvas"),
    *("audio", "video", "button", "select", "textarea", "datalist", "noframes", "noembed", "del", "rp", "xml"),
}
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display: ?none|visibility: ?(?:hidden|collapse)|mso-hide: ?all|clip: ?rect\([01]"
    r"|(?:left|top|text-indent): ?-\d{4})"
)
# A container is often given these only until a script or its children's own styles take over.
_FADING_STYLE = re.compile(r"(?<![\w-])(?:(?:opacity|font-size): ?0(?![.\d]*[1-9])|color: ?transparent)")
_HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")


def remove_hidden(root: Any) -> None:
    selectors = {f".{name}" for name in _HIDING_CLASSES}
    for sheet in root.iter("style"):
        if sheet.get("media", "all") in ("all", "screen"):
            selectors.update(_hiding_selectors(sheet.text or ""))
    for element in [part for part in root.iterdescendants() if part.tag != "body" and _is_hidden(part, selectors)]:
        element.drop_tree()


def _is_hidden(element: Any, selectors: set[str]) -> bool:
    if element.tag in _UNSEEN_TAGS or (element.tag == "dialog" and element.get("open") is None):
        return True
    if element.get("hidden") not in (None, "until-found"):
        return True
    if element.get("aria-hidden") == "true":  # a page saved under a pop-up has it on everything
        return not element.xpath("self::main|self::article|.//main|.//article|.//h1")
    style, classes = _plain(element.get("style", "")), element.get("class", "")
    if _HIDING_STYLE.search(style) or (_FADING_STYLE.search(style) and not element.xpath("p|div")):
        return True
    names = [*(f".{name}" for name in classes.split()), f"#{element.get('id')}"]
    named = any(name in selectors or element.tag + name in selectors for name in names)
    return named and "display:" not in style and not _SHOWN_WHEN_WIDE.search(classes)


def _hiding_selectors(sheet: str) -> Iterator[str]:
    """Of the rules that hold on every screen, and that no other rule for the same selector undoes."""
    hiding, showing, opened = set(), set(), []
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"/\*.*?(?:\*/|$)", "", sheet, flags=re.DOTALL)):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors = {selector.strip() for selector in opened.pop().split(",")}
            if _HIDING_STYLE.search(style := _plain(text)) or _FADING_STYLE.search(style):
                hiding |= set() if opened else selectors
            elif re.search("display:|visibility:|opacity:", style):
                showing |= selectors
    yield from hiding - showing


def _plain(style: str) -> str:
    return " ".join(style.lower().split()).replace(" :", ":")
