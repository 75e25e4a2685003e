"""Which rules of a page's own style sheets apply to an element. Selectors of tags, classes and ids are understood."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

# These bound the work for one element, whatever the page holds.
_MOST_RULES_FOR_A_NAME = 20
_MOST_ANCESTORS = 30
_PLAIN_SELECTOR = re.compile(r"[\w.#\s>-]+")
_STEP = re.compile(r"([\w.#-]+)\s*(>?)")
_NAME = re.compile(r"[.#]?[\w-]+")


class Rule(NamedTuple):
    selector: str
    style: str
    always: bool  # and not only on some screens


class Cascade:
    """Of the rules that match an element, one wins, as in a browser."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._names = cache(names_of)
        self._by_name = defaultdict(list)
        for order, rule in enumerate(rules):
            steps = [(set(_NAME.findall(names)), bool(arrow)) for names, arrow in _STEP.findall(rule.selector)]
            if _PLAIN_SELECTOR.fullmatch(rule.selector) and steps and steps[-1][0]:
                signs = rule.selector.count("#"), rule.selector.count(".")
                rank = "!important" in rule.style, *signs, len(_NAME.findall(rule.selector)), order
                self._by_name[min(steps[-1][0])].append((rank, steps, rule.style))

    def style(self, element: Any) -> str:
        """That of the winning rule, if any matches."""
        found = (own for name in self._names(element) for own in self._by_name.get(name, [])[-_MOST_RULES_FOR_A_NAME:])
        return max(((rank, style) for rank, steps, style in found if self._matches(element, steps)), default=((), ""))[
            1
        ]

    def _matches(self, element: Any, steps: list[tuple[set[str], bool]]) -> bool:
        """A step has the names that an element needs, and says whether the next step's element is its own child."""
        ancestors = map(self._names, islice(element.iterancestors(), _MOST_ANCESTORS))
        return steps[-1][0] <= self._names(element) and all(
            any(names <= held for held in islice(ancestors, 1 if is_parent else None))
            for names, is_parent in reversed(steps[:-1])
        )


def names_of(element: Any) -> set[str]:
    """Its tag, classes and id, as a selector writes them."""
    classes, ids = (element.get(attribute, "").split() for attribute in ("class", "id"))
    return {element.tag, *(f".{name}" for name in classes), *(f"#{name}" for name in ids)}


def rules_in(sheet: str) -> Iterator[Rule]:
    opened = []
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"/\*.*?(?:\*/|$)", "", sheet, flags=re.DOTALL)):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors, style = opened.pop().split(","), plain_style(text)
            yield from (Rule(selector.strip()[-200:], style, always=not opened) for selector in selectors)


def plain_style(style: str) -> str:
    return " ".join(style.lower().split()).replace(" :", ":")
