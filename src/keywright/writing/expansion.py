"""A candidate's children: sampled tokens, the keywords that may start here, and an ending."""

import math
import random
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from keywright.engines.pytorch.model import Model
from keywright.rules.guard import Guard
from keywright.writing.candidate import SEAM_TOKENS, Candidate
from keywright.writing.lookahead import Lookahead
from keywright.writing.moves import Move, Moves
from keywright.writing.prediction import Prediction, Predictor
from keywright.writing.repetition import Repetition
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import at_sentence_end, doubles, ends_badly, opens_badly, repeats_words
from keywright.writing.waiting import Waiting

_SAMPLED_CHILDREN = 3
_KEYWORD_CHILDREN = 3
_KEYWORD_TRIES = 8
_LIST_JOINT = re.compile(r",(?: (?:an?|the|and))?$")

# In nats.
_USUAL_SEAM_SURPRISAL = 1.5
_SPARE_HANDICAP = 0.8
_MUST_GROW_PENALTY = 4.0
_TOO_EARLY_PENALTY = 2.0
_LIST_PENALTY = 1.5  # for a keyword hard on the heels of another
_COMMA_LIST_PENALTY = 3.0  # and with only a comma between
_DOUBLING_PENALTY = 6.0
_LAST_RESORT_PENALTY = 10.0


class Expander:
    def __init__(
        self, model: Model, moves: Moves, guard: Guard, settings: GuidedSettings, token_budget: int, longest: int
    ) -> None:
        request = moves.layout.rules.request
        self._moves = moves
        self._guard = guard
        self._settings = settings
        self._token_budget = token_budget
        self._request = request
        self._pieces = model.vocabulary.pieces
        self._newlines = model.vocabulary.newlines
        self._end_tokens = model.end_tokens
        self._repetition = Repetition(request, model.vocabulary)
        self.waiting = Waiting(request)
        self.predictor = Predictor(model, request, settings, longest)
        self.lookahead = Lookahead(moves, model.vocabulary)

    def children(self, parent: Candidate, row: int, prediction: Prediction, rng: random.Random) -> list[Candidate]:
        children = self._children(parent, prediction, rng)
        for child in children:
            child.parent, child.parent_row, child.log_prob = parent, row, float(prediction.log_probs[child.token])
        return children

    def _children(self, parent: Candidate, prediction: Prediction, rng: random.Random) -> list[Candidate]:
        log_probs = prediction.log_probs
        if parent.queue:
            token, weight = parent.queue[0], parent.weight + float(log_probs[parent.queue[0]])
            return [replace(parent, token=token, queue=parent.queue[1:], weight=weight, handicap=0.0)]

        progress = parent.progress
        owed = list(self._moves.keywords(progress))
        children = [
            *self._sampled_children(parent, prediction, owed, rng),
            *self._paid_children(
                parent, iter(self.lookahead.offers(parent, owed, log_probs)[:_KEYWORD_TRIES]), log_probs
            ),
        ]
        children += list(self._lead_in_children(parent, prediction, children))
        if not progress.owed and progress.words == progress.shortest and not progress.complete:
            children += self._paid_children(parent, self._moves.endings(progress), log_probs)
        if progress.safe and not progress.complete and not any(child.progress.safe for child in children):
            children += self._paid_children(parent, self._moves.last_resorts(progress), log_probs, _LAST_RESORT_PENALTY)
        return children

    def _sampled_children(
        self, parent: Candidate, prediction: Prediction, owed: list[Move], rng: random.Random
    ) -> list[Candidate]:
        """The first is the parent's own next token. The others are spares, to take the place of worse candidates."""
        greed, log_probs = self._settings.greed, prediction.log_probs
        ordinary: list[Candidate] = []
        placing: list[Candidate] = []
        refused = {*(move.tokens[0] for move in owed if len(move.tokens) == 1), *self._end_tokens}
        # The first piece of a word that may not stand here yet leads nowhere: " deal" of "dealership".
        too_early = {
            move.tokens[0]
            for move in owed
            if len(move.tokens) > 1
            and self._pieces[move.tokens[1]].isalpha()
            and not self.lookahead.may_start(parent.progress, move)
        }
        first_appeal = 0.0
        prices = np.array(self._repetition.prices(parent, prediction.likeliest))
        for token, appeal, noise, favoured in prediction.draw(prices, self._settings, rng):
            if sum(not child.progress.must_grow for child in ordinary) >= (_SAMPLED_CHILDREN if favoured else 1):
                break
            log_prob = float(log_probs[token])
            child = self._child(parent, Move(self._pieces[token], (token,)))
            if child and child.placed > parent.placed:
                child.weight += log_prob
                placing.append(child)
                refused.add(token)
            elif child and self._reads_well(parent, child, prediction):
                if not ordinary:
                    first_appeal = appeal
                child.weight += greed * (appeal + noise)
                if parent.seam_left:
                    child.weight += (1 - greed) * (log_prob + _USUAL_SEAM_SURPRISAL)
                child.handicap = (1 - greed) * (_SPARE_HANDICAP * len(ordinary) + max(first_appeal - appeal, 0) / 2)
                child.ending_price = -(1 - greed) * log_prob
                child.weight -= _TOO_EARLY_PENALTY * (token in too_early)
                ordinary.append(child)
            else:
                refused.add(token)

        # A candidate pays for what the model wanted to write here and could not.
        refused -= {child.token for child in ordinary}
        refused |= {child.token for child in ordinary if child.progress.must_grow}
        discounts = -np.expm1(-prices) * [token not in refused for token in prediction.likeliest]
        lost = np.exp(log_probs[list(refused)]).sum() + np.exp(log_probs[prediction.likeliest]) @ discounts
        allowed = max(1 - float(lost), 1e-3)
        for child in ordinary:
            child.weight += (1 - greed) * math.log(allowed)
        return ordinary + placing

    def _lead_in_children(
        self, parent: Candidate, prediction: Prediction, others: list[Candidate]
    ) -> Iterator[Candidate]:
        """Steps toward a keyword. Each pays for being less likely than a token that the model would have chosen."""
        greed, log_probs = self._settings.greed, prediction.log_probs
        tokens = dict.fromkeys(self.lookahead.lead_ins(parent, log_probs))
        for token in (token for token in tokens if all(token != other.token for other in others)):
            child = None if self.predictor.banned[token] else self._child(parent, Move(self._pieces[token], (token,)))
            if child and child.placed == parent.placed and self._reads_well(parent, child, prediction):
                log_prob = float(log_probs[token])
                child.weight += greed * log_prob + (1 - greed) * min(log_prob + _USUAL_SEAM_SURPRISAL, 0)
                yield child

    def _paid_children(
        self, parent: Candidate, moves: Iterator[Move], log_probs: np.ndarray, penalty: float = 0.0
    ) -> list[Candidate]:
        """Children that the model did not choose, each weighted by the model's own probability of it."""
        children: list[Candidate] = []
        for move in moves:
            if (child := self._child(parent, move)) and child.progress.safe:
                child.weight += float(log_probs[child.token]) - penalty
                child.weight -= _DOUBLING_PENALTY * doubles(parent.progress.text, move.piece.decode())
                children.append(child)
                if len(children) == _KEYWORD_CHILDREN:
                    break
        return children

    def _child(self, parent: Candidate, move: Move) -> Candidate | None:
        progress = self._guard.advance(parent.progress, move.piece)
        token_count = parent.token_count + len(move.tokens)
        if progress is None or token_count + self._moves.tokens_to_finish(progress) > self._token_budget:
            return None
        placed_keyword = progress.owed.bit_count() < parent.progress.owed.bit_count()
        opens_sentence = progress.words > parent.progress.words and (
            not parent.progress.words or at_sentence_end(parent.progress.text)
        )
        penalty = _MUST_GROW_PENALTY * progress.must_grow + _LIST_PENALTY * (placed_keyword and parent.seam_left > 1)
        arriving = parent.progress.owed & ~progress.owed
        if arriving & self.waiting.free and parent.seam_left and _LIST_JOINT.search(parent.progress.text[-8:]):
            penalty += _COMMA_LIST_PENALTY
        if progress.words > parent.progress.words:
            penalty += self.waiting.price(progress)
        return Candidate(
            progress,
            written=parent.written + move.piece,
            token_count=token_count,
            weight=parent.weight - penalty,
            token=move.tokens[0],
            queue=move.tokens[1:],
            arriving=arriving,
            seam_left=SEAM_TOKENS if placed_keyword else max(parent.seam_left - 1, 0),
            sentence_start=parent.progress.words if opens_sentence else parent.sentence_start,
            sentences=parent.sentences + opens_sentence,
        )

    def _reads_well(self, parent: Candidate, child: Candidate, prediction: Prediction) -> bool:
        text, before = child.progress.text, parent.progress.text
        if child.token in self._newlines:
            return at_sentence_end(before) and not parent.written.endswith(b"\n\n")
        if parent.progress.complete and child.progress.words == parent.progress.words and child.progress.complete:
            return not text.endswith((".", "!", "?"))  # closing a quotation, not "..."
        # Where the model takes a word to be whole, more letters would only dodge the word count: "hadapproved".
        glued, word_goes_on = (self._pieces[token][:1].isalnum() for token in (child.token, prediction.likeliest[0]))
        starts_emoji = child.progress.partial_character.startswith(b"\xf0")
        if starts_emoji or (glued and not word_goes_on and before[-1:].strip()):
            return False
        if not before and opens_badly(text, self._request):
            return False
        return not (ends_badly(text, self._request) or repeats_words(text, self._settings.no_repeat_ngram))
