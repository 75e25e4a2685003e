"""What the rules on single words have in common, so that the checker and the guard treat them alike."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

_LONGEST_EXCERPT = 80


class Flaw(NamedTuple):
    kind: str
    start: int
    end: int

    def excerpt(self, text: str) -> str:
        words = " ".join(text[self.start : self.end].split())
        return words if len(words) <= _LONGEST_EXCERPT else words[:_LONGEST_EXCERPT].rstrip() + "…"


class WordingRule(Protocol):
    def flaws(self, text: str, since: int = 0) -> Iterator[Flaw]:
        """In normalized text, which may keep its line breaks. What ends before the word at `since` may be skipped."""

    def may_mend(self, text: str, flaw: Flaw) -> bool:
        """Whether the flaw might go if the text's last word grew."""

    def describe(self, text: str, flaw: Flaw) -> str: ...
