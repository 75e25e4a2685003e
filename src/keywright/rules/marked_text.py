"""Changing the words of a text that has markup, and nothing else in it."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from keywright.rules.changes import WORD_OR_MARK, Difference, Span
from keywright.rules.regions import Region
from keywright.rules.tags import Markup, Tag


class Splice(NamedTuple):
    """`new` takes the place of a span of the source."""

    start: int
    end: int
    new: str


class _Atom(NamedTuple):
    """A word, a punctuation mark or a tag, with the space before it."""

    space: str
    tag: Tag
    written: str | None = None  # if it is not in the source

    @property
    def is_edge(self) -> bool:
        return self.tag.role == "edge" or self.tag.is_block

    def has_role(self, *roles: str) -> bool:
        return self.tag.role in roles and not self.tag.is_block


class MarkedText:
    def __init__(self, source: str, markup: Markup, text: str | None = None) -> None:
        """`text` is what a reader made of the source. Without it, it is all that is not markup, on one line."""
        self.source, self._markup = source, markup
        self._atoms = list(_atoms(source, markup.tags))
        if text is None:
            text = " ".join("".join(" " * bool(atom.space) + atom.tag.shows for atom in self._atoms).split())
        self.text = text
        words = list(WORD_OR_MARK.finditer(text))
        places = _align([word[0] for word in words], [atom.tag.shows for atom in self._atoms])
        self._lost = [word.span() for word, place in zip(words, places, strict=True) if place is None]
        self._spans = [word.span() for word, place in zip(words, places, strict=True) if place]
        self._places = [place for place in places if place]  # of each span: its first atom, and the one after its last

    def regions(self) -> Iterator[Region]:
        """In `text`: those of the markup, and wherever an edit could not be carried back to the source."""
        starts = [self._atoms[first].tag.start for first, _ in self._places]
        ends = [self._atoms[stop - 1].tag.end for _, stop in self._places]
        for kind, start, end in self._markup.regions:
            first, stop = bisect_right(ends, start), bisect_left(starts, end)
            if first < stop:
                yield Region(kind, self._spans[first][0], self._spans[stop - 1][1])
            elif kind == "formula or picture" and 0 < first < len(starts):
                yield Region(kind, self._spans[first - 1][1], self._spans[first][0])
        yield from (Region("formula or picture", *span) for span in self._lost)
        following = [
            *zip(self._spans[1:], self._places[1:], strict=True),
            ((len(self.text),) * 2, (len(self._atoms),) * 2),
        ]
        for (start, end), (_, stop), (next_span, next_place) in zip(self._spans, self._places, following, strict=False):
            if self._atoms[stop].tag.role == "object" and not self._atoms[stop].space:  # as a footnote's mark is
                yield Region("formula or picture", start, end)
            elif any(atom.tag.role == "object" for atom in self._atoms[stop : next_place[0]]):
                yield Region("formula or picture", end, next_span[0])

    def source_span(self, span: Span) -> Span:
        first, stop = self._atoms_at(span)
        if first == stop:
            return (
                self._atoms[first - 1].tag.end if self._follows_word(span[0]) else self._atoms[first].tag.start,
            ) * 2
        return self._atoms[first].tag.start, self._atoms[stop - 1].tag.end

    def reworded(self, text: str, differences: Iterable[Difference]) -> str:
        return spliced(self.source, self.splices(text, differences))

    def splices(self, text: str, differences: Iterable[Difference], escape: Callable[[str], str] = str) -> list[Splice]:
        """What makes the source read as `text`, given their differences word by word."""
        atoms = self._atoms.copy()
        for old, (start, end) in reversed(list(differences)):  # so that the places of those to come stay right
            words = [
                _Atom(" " * _has_space_at(text, word.start()), Tag("text", 0, 0), escape(word[0]))
                for word in WORD_OR_MARK.finditer(text, start, end)
            ]
            first, stop = self._atoms_at(old)
            if first < stop or self._follows_word(old[0]):
                _replace(atoms, first, stop, words, _has_space_at(text, end))
            elif words:
                _add_before(atoms, first, words, _has_space_at(text, end))
        return list(self._splices_to(atoms))

    def _follows_word(self, offset: int) -> bool:
        return bool(self.text[offset - 1 : offset].strip())

    def _atoms_at(self, span: Span) -> tuple[int, int]:
        """An empty span is outside the tags of the word that it touches."""
        first = bisect_right(self._spans, span[0], key=lambda own: own[1])
        stop = bisect_left(self._spans, span[1], key=lambda own: own[0])
        if first < stop:
            return self._places[first][0], self._places[stop - 1][1]
        if first == len(self._spans) or self._follows_word(span[0]):
            at = self._places[first - 1][1] if first else 1
            while self._atoms[at].has_role("closes"):
                at += 1
        else:
            at = self._places[first][0]
            while self._atoms[at - 1].has_role("opens"):
                at -= 1
        return at, at

    def _splices_to(self, atoms: list[_Atom]) -> Iterator[Splice]:
        start, new = 0, ""
        for atom in atoms:
            new += atom.space + (atom.written or "")
            if atom.written is None:
                if (old := self.source[start : atom.tag.start]) != new:
                    tail = _shared_space(old[::-1], new[::-1])
                    old, new = old[: len(old) - tail], new[: len(new) - tail]
                    head = _shared_space(old, new)
                    yield Splice(start + head, start + len(old), new[head:])
                start, new = atom.tag.end, ""


def spliced(source: str, splices: Iterable[Splice]) -> str:
    parts, done = [], 0
    for start, end, new in splices:
        parts += [source[done:start], new]
        done = end
    return "".join(parts) + source[done:]


def _has_space_at(text: str, offset: int) -> bool:
    """On either side of it. The ends of the text count."""
    return offset in (0, len(text)) or text[offset - 1].isspace() or text[offset].isspace()


def _atoms(source: str, tags: list[Tag]) -> Iterator[_Atom]:
    """With an edge at each end."""
    done = last_end = 0
    for tag in (Tag("edge", 0, 0), *sorted(tags, key=lambda tag: tag.start), Tag("edge", len(source), len(source))):
        words = (
            Tag("text", word.start(), word.end(), word[0]) for word in WORD_OR_MARK.finditer(source, done, tag.start)
        )
        for own in (*words, tag):
            if not own.shows.isspace():  # as "&nbsp;" is
                yield _Atom(source[last_end : own.start], own)
                last_end = own.end
        done = tag.end


def _align(words: list[str], shown: list[str]) -> list[tuple[int, int] | None]:
    """The atoms that make each word of a text. A reader leaves some out, and adds words that are in none."""
    numbers = [number for number, own in enumerate(shown) if own]
    pieces = [shown[number] for number in numbers]
    places: list[tuple[int, int] | None] = []
    for _, first, stop, at, limit in SequenceMatcher(None, words, pieces, autojunk=False).get_opcodes():
        for word in words[first:stop]:
            count = _pieces_spelling(word, pieces, at, limit)
            places.append((numbers[at], numbers[at + count - 1] + 1) if count else None)
            at += count
    return places


def _pieces_spelling(word: str, pieces: list[str], first: int, limit: int) -> int:
    """How many, if any. A tag, an entity, or a hyphen at a line's end may have cut the word up."""
    left = unicodedata.normalize("NFKC", word)
    for at in range(first, limit):
        if left.startswith(piece := unicodedata.normalize("NFKC", pieces[at])):
            if not (left := left[len(piece) :]):
                return at + 1 - first
        elif at == first or piece.isalnum():
            break
    return 0


def _add_before(atoms: list[_Atom], at: int, words: list[_Atom], is_spaced: bool) -> None:
    """At the start of a sentence, whose space or indent goes before the new words."""
    atoms[at : at + 1] = [words[0]._replace(space=atoms[at].space), *words[1:], atoms[at]._replace(space="")]
    _settle(atoms, at + len(words), is_spaced)


def _replace(atoms: list[_Atom], first: int, stop: int, words: list[_Atom], is_spaced: bool) -> None:
    """Put words in the place of a run of atoms, with its line breaks. Tags that would be left around nothing go."""
    first, stop = _with_emptied_tags(atoms, first, stop, leftward=not words)
    gone, is_led = atoms[first:stop], bool(words and words[0].space)
    pairs = Counter[int | None](atom.tag.pair for atom in gone if atom.tag.pair is not None)
    staying = [atom._replace(space="") for atom in gone if atom.tag.role != "text" and pairs[atom.tag.pair] < 2]
    spare = []  # spaces that no new word has taken over
    for number, atom in enumerate(gone):
        if number == 0 or "\n" in atom.space:
            heirs = (at for at in range(number, len(words)) if at == 0 or words[at].space == " ")
            if (heir := next(heirs, None)) is None:
                spare.append(atom.space)
            else:
                words[heir] = words[heir]._replace(space=atom.space)
    atoms[first:stop] = [*words, *staying]
    _settle(atoms, first + len(words), is_spaced, spare)
    if words:
        _settle(atoms, first, is_led)


def _with_emptied_tags(atoms: list[_Atom], first: int, stop: int, leftward: bool) -> tuple[int, int]:
    while first < stop:
        within, left, right = {atom.tag.pair for atom in atoms[first:stop]}, atoms[first - 1].tag, atoms[stop].tag
        if right.role == "closes" and right.pair in within:
            stop += 1
        elif leftward and left.role == "opens" and (left.pair in within or left.pair == right.pair):
            first -= 1
        else:
            break
    return first, stop


def _settle(atoms: list[_Atom], at: int, is_spaced: bool, spare: Sequence[str] = ()) -> None:
    """Leave one space or none between the words on either side of `at`, outside the tags around each."""
    low = high = at
    while atoms[low - 1].has_role("opens", "closes"):
        low -= 1
    while atoms[high].has_role("opens", "closes"):
        high += 1
    spaces = [*(atom.space for atom in atoms[low:at]), *spare, *(atom.space for atom in atoms[at : high + 1])]
    if atoms[high].is_edge and low > 1:
        space = spaces[-1]
    elif atoms[low - 1].is_edge:
        space = spaces[0]
    else:  # a line break outranks a space, and a paragraph's break a line's
        space = (max(reversed(spaces), key=lambda own: (own.count("\n"), bool(own))) or " ") * is_spaced
    place = next(number for number in range(low, high + 1) if not atoms[number].has_role("closes"))
    atoms[low : high + 1] = [atoms[own]._replace(space=space * (own == place)) for own in range(low, high + 1)]


def _shared_space(old: str, new: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), zip(old, new, strict=False))))
