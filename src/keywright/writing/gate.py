"""The policy as a score for each next token, for a decoder that is free to take any of them."""

import math
from dataclasses import replace

import numpy as np

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import InputError, ModelError
from keywright.rules.layout import Layout
from keywright.writing.policy import TOKENS_PER_WORD, Policy, Prefix

_SPECIAL_TOKENS = 2  # one may be forced at the start, and one ends the text

Ways = tuple[Prefix, ...]  # the readings of one row's tokens: " for" may be a word, or the start of " forgave"
Choices = dict[int, tuple[float, Ways | None]]  # by token: its score, and where it leads; None after the end


def words_within(max_new_tokens: int) -> int:
    return max(int((max_new_tokens - _SPECIAL_TOKENS) / TOKENS_PER_WORD), 1)


class Gate:
    def __init__(self, layout: Layout, lengths: tuple[int, int], vocabulary: Vocabulary, max_new_tokens: int) -> None:
        self._policy = policy = Policy(layout, lengths, vocabulary)
        start = policy.start
        openings = [tokens for space in ("", " ") if start.text and (tokens := vocabulary.spell(space + start.text))]
        if start.text and not openings:
            raise ModelError("this tokenizer cannot spell the opening; change it, or choose another model")
        reserved = _SPECIAL_TOKENS + max(map(len, openings), default=0)
        if max_new_tokens < (needed := policy.tokens_needed(start) + reserved):
            raise InputError(
                f"max_new_tokens is {max_new_tokens:,}, but these keywords in {start.shortest:,} or more words need "
                f"at least {needed:,}; raise it, here and in generate(), or ask for fewer words"
            )
        first = policy.prefix(start, max_new_tokens - reserved)
        self.start: Ways = tuple(replace(first, queue=tokens) for tokens in openings) or (first,)

    def choices(self, ways: Ways, log_probs: np.ndarray, likeliest: list[int], context: str) -> Choices:
        """Never empty. A token's score is its log probability and the change in outlook, as in the search."""
        choices: Choices = {}
        for way in ways:
            for choice in self._policy.choices(way, log_probs, likeliest, len(likeliest) or 1, context):
                if choice.prefix is None:
                    choices[choice.token] = choice.log_prob - ways[0].promise, None
                elif self._policy.can_finish(choice.prefix):
                    score = choice.log_prob + choice.prefix.promise - ways[0].promise
                    best, others = choices.get(choice.token, (-math.inf, ()))
                    ranked = (choice.prefix, *(others or ())) if score > best else (*(others or ()), choice.prefix)
                    choices[choice.token] = max(score, best), tuple(dict.fromkeys(ranked))
        return choices
