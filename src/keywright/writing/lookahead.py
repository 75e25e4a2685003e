"""What a candidate can hope to pay for the keywords that it owes, and which tokens would bring them nearer.

It costs no forward pass. Every step already shows each owed keyword's probability after each candidate's last token,
so the search learns as it goes that "violin" is cheap after "his" and dear after "was".
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from keywright.engines.vocabulary import Vocabulary
from keywright.rules.guard import Progress
from keywright.rules.layout import members
from keywright.writing.candidate import Candidate
from keywright.writing.moves import Move, Moves
from keywright.writing.source_paths import SourcePaths

# In nats.
_NEVER_OFFERED = -20.0
_UNKNOWN_LEAD_IN = -2.5  # below the keyword's best offer
_WORST_LEAD_IN = -6.0
_WORTH_LEADING_IN = -7.0  # the log probability of a lead-in and its keyword together
_ON_PATH_BONUS = 5.0

_URGENT_WORDS = 3
_FAR_DEADLINE = 8  # words


class Lookahead:
    def __init__(self, moves: Moves, vocabulary: Vocabulary) -> None:
        self._layout = moves.layout
        self._vocabulary = vocabulary
        rules = moves.layout.rules
        self._best_offers = [_NEVER_OFFERED] * len(rules.keywords)
        self._offers_after: list[dict[int, float]] = [{} for _ in rules.keywords]  # the best seen, by last token
        self._paths = SourcePaths(rules) if rules.request.document else None

    def offers(self, parent: Candidate, owed: Sequence[Move], log_probs: np.ndarray) -> list[Move]:
        """Note each keyword's price here. Returns those that may start here, the best bargain first."""
        progress, bargains = parent.progress, []
        for move in owed:
            log_prob = float(log_probs[move.tokens[0]])
            keywords = list(members(move.keywords & progress.owed))
            after = self._offers_after[keywords[0]]
            after[parent.token] = max(after.get(parent.token, -math.inf), log_prob)
            if self.may_start(progress, move):
                bargains.append((log_prob - self._best_offers[keywords[0]], move))
                for keyword in keywords:
                    self._best_offers[keyword] = max(self._best_offers[keyword], log_prob)
        return [move for _, move in sorted(bargains, key=lambda bargain: -bargain[0])]

    def may_start(self, progress: Progress, move: Move) -> bool:
        """A quick look at the keyword's window. The guard has the last word."""
        return any(0 in self._delays(progress, keyword) for keyword in members(move.keywords & progress.owed))

    def hope(self, candidate: Candidate) -> float:
        """The log probability at which its owed keywords may yet be had."""
        progress, total = candidate.progress, 0.0
        for keyword in members(progress.owed):
            delays = self._delays(progress, keyword)
            total += self._best_offers[keyword]
            if self._paths and self._paths.next_words(keyword, progress.text, delays):
                total += _ON_PATH_BONUS
            elif 0 in delays and delays[-1] <= _FAR_DEADLINE and not candidate.queue:
                # The fewer chances remain, the more hangs on the very next one.
                after = self._offers_after[keyword]
                gap = after[candidate.token] - max(after.values()) if candidate.token in after else _UNKNOWN_LEAD_IN
                total += math.log((math.exp(max(gap, _WORST_LEAD_IN)) + delays[-1]) / (1 + delays[-1]))
        return total

    def lead_ins(self, parent: Candidate, log_probs: np.ndarray) -> Iterator[int]:
        """Tokens worth trying beside the sampled ones."""
        progress = parent.progress
        for keyword in members(progress.owed):
            delays = self._delays(progress, keyword)
            if self._paths:
                spelled = map(self._vocabulary.spell, self._paths.next_words(keyword, progress.text, delays))
                if firsts := [tokens[0] for tokens in spelled if tokens]:
                    yield max(firsts, key=log_probs.__getitem__)
            if 1 in delays and delays[-1] <= _URGENT_WORDS and (after := self._offers_after[keyword]):
                both, token = max((float(log_probs[token]) + offer, token) for token, offer in after.items())
                if both > _WORTH_LEADING_IN and token >= 0:
                    yield token

    def words_per_keyword(self, progress: Progress) -> float:
        """The words left before a deadline, for each keyword that is due by then; the least over the deadlines."""
        deadlines = sorted(self._delays(progress, keyword).stop - 1 for keyword in members(progress.owed))
        return min((words / due for due, words in enumerate(deadlines, 1)), default=math.inf)

    def _delays(self, progress: Progress, keyword: int) -> range:
        """How many more words may come before the keyword."""
        first, last = (
            self._layout.windows(progress.shortest)[keyword][0],
            self._layout.windows(progress.longest)[keyword][1],
        )
        return range(max(first - progress.words, 0), last - progress.words + 1)
