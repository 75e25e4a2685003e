"""The guarantee under an opening, a headline, and limits on characters and uses."""

from functools import cache
from random import Random

import pytest
import tiny_models
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from request_strategies import ENTANGLED, OTHER_SCRIPTS, SEPARATE, is_feasible, limited_requests

import keywright
from keywright import Writer
from keywright.engines.vocabulary import Vocabulary
from keywright.rules.checking import Rules
from keywright.rules.guard import Guard
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.moves import Move, Moves

NESTED = ["ice", "cream", "ice cream", "cream cheese", "dog", "big red dog", "red", "end.", "Yahoo!"]
AWKWARD = ["\n", "\n\n", " ", "  ", ",", ".", "-", '"', "’s", " ice", " cream", " dog", " extraordinary"]


@cache
def vocabulary():
    return Vocabulary(tiny_models.tokenizer(), len(tiny_models.tokenizer()))


@cache
def writer(kind, family):
    return Writer(tiny_models.network(kind, family), tiny_models.tokenizer(family))


def walk(record, spare_tokens):
    """Take any step that the guard allows, then finish by last resorts alone."""
    request, rng = parse_request(record), Random(record["seed"])
    moves = Moves(Rules(request), vocabulary())
    guard = Guard(moves.layout, plan(request).lengths)
    progress = guard.start()
    written, tokens_left = progress.text.encode(), moves.tokens_to_finish(progress) + spare_tokens

    def take_one(options):
        nonlocal progress, written, tokens_left
        for move in rng.sample(options, len(options)):
            after = guard.advance(progress, move.piece)
            if after and after.safe and len(move.tokens) + moves.tokens_to_finish(after) <= tokens_left:
                progress, written, tokens_left = after, written + move.piece, tokens_left - len(move.tokens)
                return True
        return False

    for _ in range(spare_tokens):
        pieces = [*rng.sample(vocabulary().pieces, 4), *(piece.encode() for piece in rng.sample(AWKWARD, 4))]
        take_one([*(Move(piece, (0,)) for piece in pieces), *moves.keywords(progress), *moves.endings(progress)])
    while not progress.complete:
        assert take_one(list(moves.last_resorts(progress))), written
    return written.decode()


@settings(max_examples=300)
@given(limited_requests(SEPARATE + ENTANGLED + OTHER_SCRIPTS) | limited_requests(NESTED), st.sampled_from([0, 4, 20]))
def test_wherever_the_guard_lets_a_text_go_the_last_resorts_complete_it(record, spare_tokens):
    assume(is_feasible(record))
    text = walk(record, spare_tokens)
    assert keywright.check(text, **record).faults == ()
    assert keywright.check(text.replace("\n", "\n\n"), **record).faults == ()


@pytest.mark.parametrize(("kind", "family"), [("llama", "bytes"), ("t5", "fallback")])
@settings(max_examples=10)
@given(record=limited_requests(SEPARATE + NESTED), beams=st.sampled_from([1, 4]))
def test_every_feasible_request_comes_back_satisfied(kind, family, record, beams):
    assume(is_feasible(record))
    (result,) = writer(kind, family).run(record | {"beams": beams})
    assert keywright.check(result.text, **record).faults == ()


def test_an_opening_that_meets_everything_is_the_text():
    assert writer("llama", "bytes").story(["cat"], begin="A  cat.", words=(2, 2), max_chars=6).text == "A cat."
