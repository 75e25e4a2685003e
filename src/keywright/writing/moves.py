"""The pieces of text that the search can propose on its own account, spelled in a model's tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import ModelError
from keywright.rules.guard import Progress
from keywright.rules.languages import ENGLISH, frequencies
from keywright.rules.layout import Layout
from keywright.rules.matching import letter_runs, spellings
from keywright.rules.resorts import LastResorts
from keywright.rules.text import ends_sentence, normalize

_MOST_FORMS = 12


@dataclass(frozen=True, slots=True)
class Move:
    piece: bytes
    tokens: tuple[int, ...]


def _likeliest(forms: list[str], writable: set[str], language: str) -> list[str]:
    """A Spanish verb has fifty forms, and each move is tried at every step."""
    if language == ENGLISH:
        return forms
    shares = frequencies(language)
    others = (form for form in forms[1:] if form in writable)
    ranked = sorted(others, key=lambda form: -min(shares.get(word, 0) for word in letter_runs(form)))
    return [forms[0], *ranked[:_MOST_FORMS]]


class Moves:
    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        rules = layout.rules
        self._vocabulary = vocabulary
        self._move = cache(self._spell)
        self.layout = layout.restricted(lambda text: self._move(" " + text) is not None)
        for keyword in self.layout.unwritable:
            raise ModelError(
                f'this model\'s vocabulary cannot spell "{rules.keywords[keyword].text}"; '
                "choose a model with a byte-level tokenizer, such as the default"
            )
        self._resorts = LastResorts(self.layout, self._cost)
        self.tokens_to_finish = self._resorts.cost_to_finish

        writable = {spelling.text for spelling in self.layout.spellings}
        inner = {form for forms in rules.forms for form in _likeliest(forms, writable, rules.language)}
        opening = {spellings(form)[-1] for form in inner}
        in_document = rules.keyword_finder.find(normalize(rules.request.source or ""))
        as_in_document = [self.layout.spelling(match.group()) for match in in_document.values()]
        self._inner = [*(s for s in self.layout.spellings if s.text in inner), *as_in_document]
        self._opening = [s for s in self.layout.spellings if s.text in opening]

    def keywords(self, progress: Progress) -> Iterator[Move]:
        """Each owed keyword as it would be written next: with a space before it, and a capital to open a sentence."""
        text = progress.text
        if not text or text.endswith((' "', "“")) or text == '"':
            spaces, choices = ("", " ")[: 1 + (not text)], self._opening
        else:
            spaces = ("",) if text.endswith(" ") else (" ",)
            choices = self._opening if ends_sentence(text.rstrip()) else self._inner
        for spelling in choices:
            if spelling.mask & progress.wanted:
                yield from filter(None, (self._move(space + spelling.text) for space in spaces))

    def endings(self, progress: Progress) -> Iterator[Move]:
        if self._resorts.endings and (move := self._move('."' if progress.text.count('"') % 2 else ".")):
            yield move

    def last_resorts(self, progress: Progress) -> Iterator[Move]:
        """Plain moves, of which one always leads toward a complete text within `tokens_to_finish`."""
        for parts in self._resorts.steps(progress):
            moves = [move for part in parts if (move := self._move(part))]
            yield Move(b"".join(move.piece for move in moves), sum((move.tokens for move in moves), ()))

    def _spell(self, text: str) -> Move | None:
        tokens = self._vocabulary.spell(text)
        return Move(text.encode(), tokens) if tokens else None

    def _cost(self, text: str) -> int:
        move = self._move(text)
        return len(move.tokens) if move else 0
