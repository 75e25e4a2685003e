"""Finding whole phrases in normalized text, in one pass however many there are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

import regex

from keywright.errors import InputError
from keywright.rules.boundaries import SUPERSCRIPTS
from keywright.rules.phrasal import LONGEST_SPLIT, is_phrasal, particles_after
from keywright.rules.request import MAX_WORDS
from keywright.rules.text import LETTER, capitalize, is_letter, is_word, lower_case, normalize

MAX_STEPS = 500_000  # words of a text compared with a phrase that has matched so far
MOST_COUNTED = MAX_WORDS + 1

_Key = TypeVar("_Key")
_LETTER_RUN = re.compile(r"[^\W_]+")
_TOKEN = regex.compile(rf"[{LETTER}--[{SUPERSCRIPTS}]]+|[^ ]", regex.V1)
_NEXT_TOKEN = regex.compile(rf" *+(?:{_TOKEN.pattern})", regex.V1)
_TRADEMARKS = frozenset("®™℠©")
_AFTER_ELISION = regex.compile(
    rf"(?i)(?<=(?<!{LETTER})(?:[cdjlmnst]|\w{{0,4}}qu|(?:d[ae]|[ns][eu]|a|que|be)ll|un|quest)')[aeiouyhàáâéèêíîóôúœ]"
)
# A raised number is a power after a short word or a plain number, as in "m²" and "10³". No power is 1.
_FOOTNOTE_MARK = regex.compile(
    rf"(?<=[\p{{L}}\p{{M}}]{{3}}|\p{{Sc}}[\d.,]{{1,20}})[{SUPERSCRIPTS}]|(?<![{SUPERSCRIPTS}])¹(?![{SUPERSCRIPTS}])"
)
_SPAN = re.compile(".*", re.DOTALL)
_ONE_CAPITAL = {"ı": "i", "ſ": "s", "ς": "σ", "µ": "μ"}  # lower-case letters that share a capital


def members(mask: int) -> Iterator[int]:
    """Sets of phrases are bit masks, with bit i for the i-th."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def letter_runs(text: str) -> list[str]:
    """The runs of letters and digits, folded at least as widely as a case-blind match folds them."""
    return [run.upper().casefold().replace("\u0307", "") for run in _LETTER_RUN.findall(text)]


def spellings(form: str) -> list[str]:
    """A form as typed and, if its first word is in lower case, as it would open a sentence."""
    raised = capitalize(form)
    return [form, raised] if form.split()[0].islower() and raised != form else [form]


def find_first(text: str, forms: Iterable[str]) -> re.Match[str] | None:
    """The earliest whole occurrence of any form; the longest, where several start together."""
    return _finder(tuple(forms)).find(text).get(0)


def is_loose(match: re.Match[str], forms: Iterable[str], elides: bool = False) -> bool:
    """Whether a plain search for whole words would miss it, as in "l'orage", "miracle²" and "Acme® Mug".

    In a language that `elides`, "l'orage" is the plain way to write the word.
    """
    text, marks = match.string, _trademarks(match.group())
    joined = (not elides and _AFTER_ELISION.match(text, match.start())) or _FOOTNOTE_MARK.match(text, match.end())
    return bool(joined or (marks and marks not in map(_trademarks, forms)))


@dataclass(slots=True)
class _Node:
    """What may follow some tokens, and the masks of the phrases that end with them."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    any_case: int = 0
    as_typed: dict[str, int] = field(default_factory=dict)
    split_by: dict[str, int] = field(default_factory=dict)  # by particle
    stems: dict[str, int] = field(default_factory=dict)  # by how the next token begins
    stem_sizes: set[int] = field(default_factory=set)


class PhraseFinder:
    def __init__(self, phrases: Sequence[Sequence[str]], split_verbs: bool = False) -> None:
        """Each phrase is given as its forms."""
        self.steps = 0  # a count of all the effort so far
        self.splits = False
        self.longest = 1  # the most runs between spaces that an occurrence takes
        self._root = _Node()
        self._everything = (1 << len(phrases)) - 1
        masks: dict[str, int] = {}
        for number, forms in enumerate(phrases):
            for form in map(normalize, forms):
                _add(masks, form, 1 << number)
        for form, mask in masks.items():
            self._learn(form, mask)
            if split_verbs and is_phrasal(form):
                verb, particle = self._fold(form).split()
                _add(self._node([verb]).split_by, particle, mask)
                self.splits, self.longest = True, max(self.longest, LONGEST_SPLIT)

    def find(self, text: str) -> dict[int, re.Match[str]]:
        """The first occurrence of each phrase that occurs, by the phrase's number."""
        return self.firsts(text, self.occurrences(text))

    def firsts(self, text: str, occurrences: Iterable[tuple[int, int, int]]) -> dict[int, re.Match[str]]:
        found, missing = {}, self._everything
        for start, end, mask in occurrences:
            if mask & missing and (match := _SPAN.match(text, start, end)):
                found.update(dict.fromkeys(members(mask & missing), match))
                if not (missing := missing & ~mask):
                    break
        return dict(sorted(found.items())) if len(found) > 1 else found

    def count(self, text: str, wanted: int) -> Counter[int]:
        """Up to `MOST_COUNTED`. Forms that overlap count once: "Dr. Lee" is not also a "Lee"."""
        counts = Counter[int]()
        free_from: dict[int, int] = {}  # the phrases whose last occurrence ends at an offset
        for start, end, mask in self.occurrences(text) if wanted else ():
            for offset in [offset for offset in free_from if offset <= start]:
                wanted |= free_from.pop(offset)
            for number in members(mask & wanted):
                counts[number] += 1
                wanted ^= 1 << number
                if counts[number] < MOST_COUNTED:
                    _add(free_from, end, 1 << number)
            if not (wanted or free_from):
                break
        return counts

    def occurrences(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each start, end and mask of phrases, in order; the longest first, where several start together."""
        folded, root, limit = self._fold(text), self._root, self.steps + MAX_STEPS
        for first in _TOKEN.finditer(folded):
            if (root.stems or first.group() in root.children) and _can_start(text, first.start()):
                yield from sorted(self._walk(text, folded, first.start(), root, first), reverse=True)
                if self.steps > limit:
                    raise InputError(
                        f"the keywords or avoided words nearly match this text in so many places that searching it "
                        f"passes the limit of {MAX_STEPS:,} steps; use fewer forms, or a shorter text"
                    )

    def _walk(
        self, text: str, folded: str, start: int, node: _Node, token: "regex.Match[str] | None", spelled: str = ""
    ) -> Iterator[tuple[int, int, int]]:
        """`spelled` is the text from `start` to the token, without the trademark signs that were passed over."""
        while token:
            key, end = token.group(), token.end()
            if spelled and key in _TRADEMARKS and text[end : end + 1] not in _TRADEMARKS:
                yield from self._walk(text, folded, start, node, _NEXT_TOKEN.match(folded, end), spelled)
            for size in node.stem_sizes:
                if size <= len(key) and key[:size] in node.stems:
                    self.steps += 1
                    yield start, end, node.stems[key[:size]]
            if key not in node.children:
                return
            node, spelled = node.children[key], spelled + text[token.start() : end]
            self.steps += 1 + 4 * bool(node.split_by)
            mask = node.any_case | node.as_typed.get(spelled, 0)
            if mask and _can_end(text, end):
                yield start, end, mask
            for particle, particle_end in particles_after(text, end) if node.split_by else ():
                if particle in node.split_by:
                    yield start, particle_end, node.split_by[particle]
            token = _NEXT_TOKEN.match(folded, end) if node.children or node.stems else None

    def _learn(self, form: str, mask: int) -> None:
        self.longest = max(self.longest, form.count(" ") + 1)
        if form == form.lower():
            self._node(_NEXT_TOKEN.findall(self._fold(form))).any_case |= mask
        else:
            for spelling in spellings(form):
                _add(self._node(_NEXT_TOKEN.findall(self._fold(spelling))).as_typed, spelling, mask)

    def _node(self, tokens: list[str]) -> _Node:
        node = self._root
        for token in tokens:
            node = node.children.get(token) or node.children.setdefault(token, _Node())
        return node

    def _fold(self, text: str) -> str:
        """Without case, and as long as the text."""
        text = lower_case(text)
        for letter, usual in () if text.isascii() else _ONE_CAPITAL.items():
            text = text.replace(letter, usual)
        return text


class BanFinder(PhraseFinder):
    """For avoided phrases, in lower case. A hyphen is a space, `sparkl*` any word that begins so, and "!" the mark."""

    def __init__(self, phrases: Sequence[Sequence[str]], split_verbs: bool = False) -> None:
        self.stems: list[str] = []
        self._marks: dict[str, int] = {}
        super().__init__(phrases, split_verbs)

    def occurrences(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Marks come first, and each only once."""
        for mark, mask in self._marks.items():
            if (start := text.find(mark)) >= 0:
                yield start, start + len(mark), mask
        yield from super().occurrences(text)

    def _learn(self, form: str, mask: int) -> None:
        if not is_word(form):
            _add(self._marks, form, mask)
            return
        spaced = self._fold(form).strip()
        for variant in {spaced, " ".join(spaced.split())}:
            if variant.endswith("*") and is_letter(variant[-2]):
                *tokens, stem = _NEXT_TOKEN.findall(variant[:-1])
                node = self._node(tokens)
                _add(node.stems, stem, mask)
                node.stem_sizes.add(len(stem))
                self.stems.append(stem.strip())
            super()._learn(variant, mask)

    def _fold(self, text: str) -> str:
        return super()._fold(text).replace("-", " ")


@lru_cache(maxsize=8192)
def _finder(forms: tuple[str, ...]) -> PhraseFinder:
    return PhraseFinder([forms])


def _add(masks: dict[_Key, int], key: _Key, mask: int) -> None:
    masks[key] = masks.get(key, 0) | mask


def _trademarks(text: str) -> list[str]:
    return [character for character in text if character in _TRADEMARKS]


def _character(text: str, at: int) -> str:
    return text[at] if 0 <= at < len(text) else " "


def _is_letter(text: str, at: int) -> bool:
    return 0 <= at < len(text) and is_letter(text[at])


def _is_number_separator(text: str, at: int) -> bool:
    return (
        _character(text, at) in ".," and _character(text, at - 1).isdecimal() and _character(text, at + 1).isdecimal()
    )


def _can_start(text: str, at: int) -> bool:
    in_contraction = _character(text, at - 1) == "'" and _is_letter(text, at - 2) and not _AFTER_ELISION.match(text, at)
    return not (_is_letter(text, at - 1) or in_contraction or _is_number_separator(text, at - 1))


def _can_end(text: str, at: int) -> bool:
    if _character(text, at) == "'" and _is_letter(text, at + 1):
        return text[at + 1] in "sS" and not _is_letter(text, at + 2)  # a possessive, not "can't"
    if _is_letter(text, at):
        return _FOOTNOTE_MARK.match(text, at) is not None
    return not _is_number_separator(text, at)
