"""Taking out of a web page what its reader would not see."""

import re
from collections.abc import Iterator
from typing import Any

from keywright.files.cascade import Cascade, Rule, names_of, plain_style, rules_in
from keywright.files.notes import note_left_out

_UNSEEN_TAGS = {
    *("title", "script", "style", "noscript", "template", "iframe", "object", "embed", "svg", "canvas"),
    *("audio", "video", "button", "select", "textarea", "datalist", "noframes", "noembed", "rp", "rt", "xml"),
}
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display: ?none|visibility: ?(?:hidden|collapse)|mso-hide: ?all|clip: ?rect\([01]"
    r"|(?:left|top|text-indent): ?-\d{4})"
)
# A container is often given these only until a script or its children's own styles take over.
_FADING_STYLE = re.compile(
    r"(?<![\w-])(?:(?:opacity|font-size): ?0(?![.\d]*[1-9])|font-size: ?1p[xt]"
    r"|color: ?(?:transparent|rgba\((?:[\d ]+,){3} ?0\)))"
)
_HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?:[^;]*line-through")
_COLOUR = re.compile(r"(?<![\w-])color: ?([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?: ?([^;!]+)")
_WHITE = re.compile(
    r"white|snow|#(?:fff|(?:f[8-9a-f]){3})|rgba?\((?: ?(?:25\d|24[89])[, ]?){3}(?: ?1)?\)|hsl\([\d%, ]+[, ]100%\)"
)


def is_white(colour: str) -> bool:
    """Or too pale to be seen on white. The colour is written as in CSS."""
    return _WHITE.fullmatch(colour.strip().lower()) is not None


def remove_hidden(root: Any, name: str) -> None:
    """Struck-out and white text go too, with a note."""
    sheets = (sheet for sheet in root.iter("style") if sheet.get("media", "all") in ("all", "screen"))
    rules = [rule for sheet in sheets for rule in rules_in(sheet.text or "")]
    showing = Cascade(filter(_decides_showing, rules))
    for element in [part for part in root.iterdescendants() if part.tag != "body" and _is_hidden(part, showing)]:
        element.drop_tree()
    for kind, find in (("struck-out", _struck_out), ("white", _white_on_white)):
        texts = []
        for element in list(find(root, rules)):
            if root in element.iterancestors():  # and not within one that is gone
                texts.append(element.text_content())
                element.tail = " " * (texts[-1] != texts[-1].strip()) + (element.tail or "")
                element.drop_tree()
        note_left_out(name, kind, texts)


def _struck_out(root: Any, rules: list[Rule]) -> Iterator[Any]:
    decorations = Cascade(rule for rule in rules if rule.always and "text-decoration" in rule.style)
    for element in root.iterdescendants():
        is_marked = element.tag in _STRUCK_TAGS or ".line-through" in names_of(element)
        if is_marked or _STRUCK_STYLE.search(f"{_style(element)};{decorations.style(element)}"):
            yield element


def _white_on_white(root: Any, rules: list[Rule]) -> Iterator[Any]:
    """Only where nothing in the file, and no style sheet that it links to, may put a colour behind the text."""
    colours = Cascade(rule for rule in rules if rule.always and _COLOUR.search(rule.style))
    backdrops = {
        name
        for rule in rules
        if _has_backdrop(rule.style)
        for name in re.findall(r"[.#]?[\w-]+(?=[\w.#:-]*$)", rule.selector)
    }
    has_unread_sheet = bool(root.xpath("//link[@rel='stylesheet']"))

    def colour(element: Any) -> str:
        found = _COLOUR.search(_style(element)) or _COLOUR.search(colours.style(element))
        return found[1] if found else element.get("color", "")

    def may_be_painted(element: Any) -> bool:
        names = names_of(element) | {"root"} if element is root else names_of(element)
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


def _is_hidden(element: Any, showing: Cascade) -> bool:
    if element.tag in _UNSEEN_TAGS or (element.tag == "dialog" and element.get("open") is None):
        return True
    if element.get("hidden") not in (None, "until-found"):
        return True
    if element.get("aria-hidden") == "true":  # a page saved under a pop-up has it on everything
        return not element.xpath("self::main|self::article|.//main|.//article|.//h1")
    style, classes = _style(element), element.get("class", "")
    if _HIDING_STYLE.search(style) or (_FADING_STYLE.search(style) and not element.xpath("p|div")):
        return True
    is_named = not _HIDING_CLASSES.isdisjoint(classes.split()) or _hides(showing.style(element))
    return is_named and "display:" not in style and not _SHOWN_WHEN_WIDE.search(classes)


def _hides(style: str) -> bool:
    return bool(_HIDING_STYLE.search(style) or _FADING_STYLE.search(style))


def _decides_showing(rule: Rule) -> bool:
    """What is shown on any screen is read. So is a kind of tag, or a container's content, that a script fades in."""
    if _hides(rule.style):
        is_waiting = rule.selector.isalnum() or (re.search("[ >]", rule.selector) and _FADING_STYLE.search(rule.style))
        return rule.always and not is_waiting
    return re.search("display:|visibility:|opacity:", rule.style) is not None


def _style(element: Any) -> str:
    return plain_style(element.get("style", ""))
