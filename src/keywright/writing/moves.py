"""The pieces of text that the search can propose on its own account, spelled in a model's tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from string import ascii_lowercase

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import ModelError
from keywright.rules.characters import SMALLEST_WORD
from keywright.rules.checking import Rules
from keywright.rules.guard import Progress
from keywright.rules.layout import Layout, members
from keywright.rules.matching import letter_runs, spellings
from keywright.rules.text import ends_sentence, normalize

_FILLERS = ("again", "then", "now", "too", "there", "still", "once", "so")
_SEPARATORS = (",", ";")
_ENDINGS = (".", "!", "?")


@dataclass(frozen=True, slots=True)
class Move:
    piece: bytes
    tokens: tuple[int, ...]
    keywords: int = 0  # the mask of those that it places


class Moves:
    def __init__(self, rules: Rules, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._move = cache(self._spell)
        self.layout = Layout(rules, can_write=lambda text: self._move(" " + text) is not None)
        for keyword in self.layout.unwritable:
            raise ModelError(
                f'this model\'s vocabulary cannot spell "{rules.keywords[keyword].text}"; '
                "choose a model with a byte-level tokenizer, such as the default"
            )
        self._endings = () if rules.request.headline else _ENDINGS
        self._filler = self._choose_filler(rules)

        inner = {form for forms in rules.forms for form in forms}
        opening = {spellings(form)[-1] for form in inner}
        in_document = rules.keyword_finder.find(normalize(rules.request.document or ""))
        as_in_document = [self.layout.spelling(match.group()) for match in in_document.values()]
        self._inner = [*(s for s in self.layout.spellings if s.text in inner), *as_in_document]
        self._opening = [s for s in self.layout.spellings if s.text in opening]

        self._filler_cost = self._cost(" " + self._filler)
        self._ending_cost = max(map(self._cost, self._endings), default=0)
        self._keyword_costs = [
            max(self._cost(" " + choice.text) for choice in self.layout.choices if choice.mask >> keyword & 1)
            + max(map(self._cost, _SEPARATORS))
            for keyword in range(len(rules.keywords))
        ]

    def keywords(self, progress: Progress) -> Iterator[Move]:
        """Each owed keyword as it would be written next: with a space before it, and a capital to open a sentence."""
        text = progress.text
        if not text or text.endswith((' "', "“")) or text == '"':
            spaces, choices = ("", " ")[: 1 + (not text)], self._opening
        else:
            spaces = ("",) if text.endswith(" ") else (" ",)
            choices = self._opening if ends_sentence(text.rstrip()) else self._inner
        for spelling in choices:
            if spelling.mask & progress.owed:
                yield from filter(None, (self._move(space + spelling.text, spelling.mask) for space in spaces))

    def endings(self, progress: Progress) -> Iterator[Move]:
        if self._endings and (move := self._move('."' if progress.text.count('"') % 2 else ".")):
            yield move

    def last_resorts(self, progress: Progress) -> Iterator[Move]:
        """Plain moves, of which one always leads toward a complete text within `tokens_to_finish`."""
        if not progress.owed and progress.words == progress.shortest:
            yield from filter(None, map(self._move, self._endings))
        for separator in ("", *_SEPARATORS):
            for choice in self.layout.choices:
                if choice.mask & progress.owed and (move := self._move(f" {choice.text}")):
                    before = self._move(separator) or Move(b"", ())
                    yield Move(before.piece + move.piece, before.tokens + move.tokens)
        yield from filter(None, [self._move(" " + self._filler)])

    def tokens_to_finish(self, progress: Progress) -> int:
        """An upper bound on the tokens that the last resorts need to complete this text."""
        if progress.complete:
            return 0
        keywords = sum(self._keyword_costs[keyword] for keyword in members(progress.owed))
        return (progress.shortest - progress.words) * self._filler_cost + keywords + self._ending_cost

    def _spell(self, text: str, keywords: int = 0) -> Move | None:
        tokens = self._vocabulary.spell(text)
        return Move(text.encode(), tokens, keywords) if tokens else None

    def _cost(self, text: str) -> int:
        move = self._move(text)
        return len(move.tokens) if move else 0

    def _choose_filler(self, rules: Rules) -> str:
        """A word that is no part of any keyword or avoided phrase, and so can stand anywhere."""
        taken = {run for forms in (*rules.forms, *rules.avoided) for form in forms for run in letter_runs(form)}
        letters = SMALLEST_WORD - 1 if rules.request.max_chars else max(map(len, _FILLERS))
        invented = map("".join, product(ascii_lowercase, repeat=letters))
        for word in chain((word for word in _FILLERS if len(word) <= letters), invented):
            if word not in taken and self._move(" " + word):
                return word
        raise ModelError("this model's vocabulary cannot spell English words; choose another model")
