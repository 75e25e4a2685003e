"""Which tokens may come next under the guard. The search and the logits processor both choose from these."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import ModelError
from keywright.keywords.spelling import NearSpellings
from keywright.rules.foreign import bare_infinitive
from keywright.rules.guard import Guard, Progress
from keywright.rules.layout import Layout
from keywright.writing.moves import Move, Moves
from keywright.writing.outlook import outlook
from keywright.writing.style import FEWEST_WORDS_FOR_PARAGRAPHS, at_sentence_end, is_open, reads_well

TOKENS_PER_WORD = 1.4
_FLOOR = -20.0  # the log probability of a token that the rules need and the model rules out
_STOPPING_FLOOR = -8.0  # a model with no notion of an end never asks for one
_QUEUED_TOKEN = 1.0  # the nats that one can be expected to cost
_CONTINUATION_BYTES = (b"\x99", b"\xa0")  # one of them can continue any character


@dataclass(frozen=True, slots=True)
class Prefix:
    """A text so far. If its progress is safe, the last resorts can complete it in the tokens left."""

    progress: Progress  # as it will be once the queue is written
    tokens_left: int  # likewise
    outlook: float  # likewise
    queue: tuple[int, ...] = ()  # the rest of a move that has been started

    @property
    def promise(self) -> float:
        return self.outlook - _QUEUED_TOKEN * len(self.queue)


@dataclass(frozen=True, slots=True)
class Choice:
    token: int
    log_prob: float
    prefix: Prefix | None  # None at the end of the text


class Policy:
    def __init__(self, layout: Layout, lengths: tuple[int, int], vocabulary: Vocabulary) -> None:
        self.moves = Moves(layout, vocabulary)
        self.guard = Guard(self.moves.layout, lengths)
        self._vocabulary = vocabulary
        self._near_spellings = NearSpellings(layout.rules)
        start = self.guard.start()
        if start is None:
            raise ModelError("this model's vocabulary cannot spell the keywords' forms that fit; choose another model")
        self.start = start

    def tokens_needed(self, progress: Progress) -> int:
        """With only a token a word, the end of the text would be filler."""
        return self.moves.tokens_to_finish(progress) + (progress.shortest - progress.words) // 3

    def prefix(self, progress: Progress, tokens_left: int, queue: tuple[int, ...] = ()) -> Prefix:
        """Its greatest length is no more than the tokens left will usually reach."""
        reach = max(progress.words + int(tokens_left / TOKENS_PER_WORD), progress.shortest)
        progress = replace(progress, longest=reach) if reach < progress.longest else progress
        return Prefix(progress, tokens_left, outlook(self.moves.layout, progress), queue)

    def choices(
        self, prefix: Prefix, log_probs: np.ndarray, offered: Sequence[int], most: int, context: str | None = None
    ) -> list[Choice]:
        """Up to `most` of the offered tokens, the keywords that may start here, and an ending.

        After a safe prefix, at least one choice is safe or ends the text.
        """
        if prefix.queue:
            return [_choice(prefix.queue[0], log_probs, replace(prefix, queue=prefix.queue[1:]))]
        progress = prefix.progress
        choices = list(islice(self._ordinary(prefix, log_probs, offered, context), most))
        moves = list(self._character_endings(progress))
        if progress.safe:
            moves += self.moves.keywords(progress)
            if not progress.wanted and progress.words == progress.shortest and not progress.complete:
                moves += self.moves.endings(progress)
        taken = self._taken(prefix, log_probs, moves)
        choices += (choice for choice in taken if not (choice.prefix and self.jams(choice.prefix.progress.text)))
        if progress.complete:
            stopping = max(float(np.logaddexp.reduce(log_probs[self._stop_signs])), _STOPPING_FLOOR)
            choices.append(Choice(self._vocabulary.end_tokens[0], stopping + _FLOOR * is_open(progress.text), None))
        elif progress.safe and not any(choice.prefix and choice.prefix.progress.safe for choice in choices):
            choices += islice(self._taken(prefix, log_probs, self.moves.last_resorts(progress)), most)
        return choices

    def can_finish(self, prefix: Prefix) -> bool:
        """Whether it is safe, or lacks only the rest of a character to be so."""
        progress = prefix.progress
        return progress.safe or any(self._after(prefix, move, safe=True) for move in self._character_endings(progress))

    def reads_well(self, text: str, piece: bytes, context: str | None = None) -> bool:
        """Whether a text that has just grown by this piece is prose, and dodges no keyword by misspelling it."""
        return reads_well(text, piece, context) and not self._near_spellings.ends(text) and not self.jams(text)

    def jams(self, text: str) -> bool:
        """Whether it ends as "Ana comprar" does."""
        bare = bare_infinitive(text + " ", self.moves.layout.rules.language)
        return bare is not None and text.endswith(bare)

    def _ordinary(
        self, prefix: Prefix, log_probs: np.ndarray, offered: Sequence[int], context: str | None
    ) -> Iterator[Choice]:
        pieces, before = self._vocabulary.pieces, prefix.progress
        word_goes_on = pieces[int(log_probs.argmax())][:1].isalnum()
        for token in offered:
            piece = pieces[token]
            # Letters that the model did not mean to add would only dodge the guard: "hadapproved".
            if not piece or (piece[:1].isalnum() and before.text[-1:].strip() and not word_goes_on):
                continue
            child = self._after(prefix, Move(piece, (token,)), safe=False)
            if child and _suits(before, child.progress, piece) and self.reads_well(child.progress.text, piece, context):
                yield _choice(token, log_probs, child)

    def _taken(self, prefix: Prefix, log_probs: np.ndarray, moves: Iterable[Move]) -> Iterator[Choice]:
        for move in moves:
            if child := self._after(prefix, move, safe=True):
                yield _choice(move.tokens[0], log_probs, child)

    def _after(self, prefix: Prefix, move: Move, safe: bool) -> Prefix | None:
        after, tokens_left = self.guard.advance(prefix.progress, move.piece), prefix.tokens_left - len(move.tokens)
        if after is None or (safe and not after.safe) or self.moves.tokens_to_finish(after) > tokens_left:
            return None
        return self.prefix(after, tokens_left, move.tokens[1:])

    def _character_endings(self, progress: Progress) -> Iterator[Move]:
        if begun := progress.partial_character:
            missing = 2 + (begun[0] >= 0xE0) + (begun[0] >= 0xF0) - len(begun)
            for byte in _CONTINUATION_BYTES:
                if (token := self._vocabulary.token_of(byte)) is not None:
                    yield Move(byte * missing, (token,) * missing)

    @cached_property
    def _stop_signs(self) -> list[int]:
        """The tokens by which a model shows that it is done: any special one, a line break, a headline's full stop."""
        signs = (b"", b".", b"!", b"?") if self.start.headline else (b"",)
        return [token for token, piece in enumerate(self._vocabulary.pieces) if piece.strip(b"\n") in signs]


def _suits(before: Progress, after: Progress, piece: bytes) -> bool:
    """Only a long text has paragraphs, no headline has sentences, and no mark follows a finished text."""
    if b"\n" in piece:
        is_long = after.longest >= FEWEST_WORDS_FOR_PARAGRAPHS
        return is_long and after.words < after.longest and after.text != before.text and at_sentence_end(after.text)
    if after.headline and at_sentence_end(after.text):
        return after.complete and piece in (b"?", b"!")
    return not before.complete or after.words > before.words or piece[:1].isalnum() or is_open(before.text)


def _choice(token: int, log_probs: np.ndarray, prefix: Prefix) -> Choice:
    return Choice(token, max(float(log_probs[token]), _FLOOR), prefix)
