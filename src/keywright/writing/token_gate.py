"""Which tokens may come next, and with what scores, for a decoder that is free to take any of them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import InputError, ModelError
from keywright.rules.checking import Rules
from keywright.rules.guard import Guard, Progress
from keywright.rules.stopwords import STOP_WORDS
from keywright.writing import nudges
from keywright.writing.moves import Move, Moves
from keywright.writing.style import at_sentence_end

_SPECIAL_TOKENS = 2  # one may be forced at the start, and one ends the text
_TOKENS_PER_WORD = 1.4
_FLOOR = -20.0  # the log probability given to a token that the rules need and an earlier processor has banned
_STOPPING_FLOOR = -8.0
_AFTERTHOUGHT_PENALTY = 4.0  # for a keyword where the model would rather stop
_CONTINUATION_BYTES = (b"\x99", b"\xa0")  # one of them can continue any character


@dataclass(frozen=True, slots=True)
class Route:
    """Tokens that lead to a safe text, which the last resorts can complete in the tokens then left."""

    tokens: tuple[int, ...]
    progress: Progress
    bonus: float = 0.0


@dataclass(slots=True)
class Prefix:
    """The tokens of one row so far. Either its progress is safe, or it has a route."""

    progress: Progress | None  # None if it is bound to take one of its routes
    tokens_left: int
    sentence_start: int = 0  # word
    outlook: float = 0.0  # a token is scored by the change in it, which sums alike along every beam
    routes: list[Route] = field(default_factory=list)


Choices = dict[int, tuple[float, Prefix | None]]  # by token: its score, and where it leads; None after the end


def words_within(max_new_tokens: int) -> int:
    return max(int((max_new_tokens - _SPECIAL_TOKENS) / _TOKENS_PER_WORD), 1)


class TokenGate:
    def __init__(
        self, rules: Rules, lengths: tuple[int, int], vocabulary: Vocabulary, end_token: int, max_new_tokens: int
    ) -> None:
        self._vocabulary = vocabulary
        self._end_token = end_token
        self._moves = Moves(rules, vocabulary)
        self._guard = Guard(self._moves.layout, lengths)
        self._stop_signs = _stop_signs(vocabulary, rules.request.headline)
        self._continuations = _continuations(vocabulary)

        start = self._guard.start()
        if start is None:
            raise ModelError("this tokenizer cannot spell the keywords' forms that fit; choose another model")
        openings = [tokens for space in ("", " ") if start.text and (tokens := vocabulary.spell(space + start.text))]
        if start.text and not openings:
            raise ModelError("this tokenizer cannot spell the opening; change it, or choose another model")
        # With only a token a word, the end of the text would be filler.
        needed = self._moves.tokens_to_finish(start) + (start.shortest - start.words) // 3 + _SPECIAL_TOKENS
        needed += max(map(len, openings), default=0)
        if max_new_tokens < needed:
            raise InputError(
                f"max_new_tokens is {max_new_tokens:,}, but these keywords in {start.shortest:,} or more words need "
                f"at least {needed:,}; raise it, here and in generate(), or ask for fewer words"
            )
        routes = [Route(tokens, start) for tokens in openings]
        self.start = Prefix(None, max_new_tokens - 1, routes=routes)
        if not routes:
            self.start = self._after(self.start, start, tokens=0)

    def choices(self, prefix: Prefix, log_probs: np.ndarray, likeliest: list[int]) -> Choices:
        """Never empty. Of ordinary tokens, only the likeliest are tried."""
        choices: Choices = {}
        routes = list(prefix.routes)
        if progress := prefix.progress:
            choices.update(self._ordinary_choices(prefix, progress, log_probs, likeliest))
            stopping = float(np.logaddexp.reduce(log_probs[self._stop_signs]))
            if progress.complete:
                choices[self._end_token] = max(stopping, _STOPPING_FLOOR) + nudges.stopping_bonus(progress), None
            if progress.safe:
                routes += self._keyword_routes(prefix, progress, log_probs, stopping)
                if not progress.owed and progress.words == progress.shortest and not progress.complete:
                    routes += self._routes(prefix, progress, self._moves.endings(progress))
            if not choices and not routes:
                routes += self._routes(prefix, progress, self._moves.last_resorts(progress))
        for route in routes:
            self._offer(route, prefix, _floored(log_probs, route.tokens[0]), choices)
        return choices

    def _ordinary_choices(
        self, prefix: Prefix, progress: Progress, log_probs: np.ndarray, likeliest: list[int]
    ) -> Iterator[tuple[int, tuple[float, Prefix]]]:
        pieces = self._vocabulary.pieces
        for token in likeliest:
            after = self._guard.advance(progress, pieces[token]) if pieces[token] else None
            if after is None or after.must_grow or self._moves.tokens_to_finish(after) >= prefix.tokens_left:
                continue
            if not nudges.reads_well(progress, after, pieces[token], pieces[likeliest[0]]):
                continue
            child = self._after(prefix, after)
            if after.partial_character:
                child.routes += self._routes(child, after, self._character_endings(after))
            if after.safe or child.routes:
                yield token, (float(log_probs[token]) + child.outlook - prefix.outlook, child)

    def _keyword_routes(
        self, prefix: Prefix, progress: Progress, log_probs: np.ndarray, stopping: float
    ) -> Iterator[Route]:
        for move in self._moves.keywords(progress):
            for route in self._routes(prefix, progress, [move]):
                instead_of_stopping = stopping - _AFTERTHOUGHT_PENALTY - _floored(log_probs, move.tokens[0])
                bonus = max(nudges.keyword_bonus(self._moves.layout, progress, move.keywords), instead_of_stopping)
                yield replace(route, bonus=route.bonus + bonus)

    def _routes(self, prefix: Prefix, progress: Progress, moves: Iterable[Move]) -> Iterator[Route]:
        for move in moves:
            after = self._guard.advance(progress, move.piece)
            if after and after.safe and len(move.tokens) + self._moves.tokens_to_finish(after) <= prefix.tokens_left:
                yield Route(move.tokens, after, self._after(prefix, after).outlook - prefix.outlook)

    def _offer(self, route: Route, prefix: Prefix, log_prob: float, choices: Choices) -> None:
        """Add the route's next token to the choices."""
        token, rest = route.tokens[0], route.tokens[1:]
        score, child = choices.get(token, (-math.inf, None))
        if child and child.progress and rest and self._stands_alone(token, prefix, child.progress):
            child.routes.append(replace(route, tokens=rest))  # the bonus waits for the next token
            return
        arrived = self._after(prefix, route.progress)
        arrived.routes = child.routes if child else []
        if rest:
            arrived.progress = None
            arrived.routes.append(Route(rest, route.progress))
        choices[token] = max(score, log_prob + route.bonus), arrived

    def _stands_alone(self, token: int, prefix: Prefix, after: Progress) -> bool:
        """Whether taking a token need not mean taking the keyword that it starts, as with "for" and "forgave"."""
        word = self._vocabulary.pieces[token].decode(errors="ignore").strip().lower()
        return not word or word in STOP_WORDS or (prefix.progress is not None and after.owed != prefix.progress.owed)

    def _character_endings(self, progress: Progress) -> Iterator[Move]:
        """A way out for a row that has begun a character, should the model not finish it."""
        begun = progress.partial_character
        missing = 2 + (begun[0] >= 0xE0) + (begun[0] >= 0xF0) - len(begun)
        return (Move(byte * missing, (token,) * missing) for byte, token in self._continuations.items())

    def _after(self, prefix: Prefix, progress: Progress, tokens: int = 1) -> Prefix:
        before, tokens_left, sentence_start = prefix.progress, prefix.tokens_left - tokens, prefix.sentence_start
        if before and progress.words > before.words and at_sentence_end(before.text):
            sentence_start = before.words
        reach = max(progress.words + int(tokens_left / _TOKENS_PER_WORD), progress.shortest)
        if reach < progress.longest:
            progress = replace(progress, longest=reach)
        return Prefix(progress, tokens_left, sentence_start, nudges.outlook(progress, sentence_start))


def _floored(log_probs: np.ndarray, token: int) -> float:
    return max(float(log_probs[token]), _FLOOR)


@lru_cache(maxsize=4)
def _stop_signs(vocabulary: Vocabulary, headline: bool) -> list[int]:
    """The tokens by which a model shows that it is done."""
    signs = (b"", b".", b"!", b"?") if headline else (b"",)
    return [token for token, piece in enumerate(vocabulary.pieces) if piece in signs] + vocabulary.newlines


@lru_cache(maxsize=2)
def _continuations(vocabulary: Vocabulary) -> dict[bytes, int]:
    return {piece: token for token, piece in enumerate(vocabulary.pieces) if piece in _CONTINUATION_BYTES}
