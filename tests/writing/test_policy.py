"""Whatever is chosen, in whatever tokens are left, a text can be finished."""

from functools import cache
from random import Random

import numpy as np
import pytest
from fake_engine import FakeEngine
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from request_strategies import ENTANGLED, OTHER_SCRIPTS, SEPARATE, is_feasible, limited_requests

import keywright
from keywright import InputError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.gate import Gate
from keywright.writing.policy import Policy

NESTED = ["ice", "cream", "ice cream", "cream cheese", "dog", "big red dog", "red", "end.", "Yahoo!"]
AWKWARD = ["\n", "\n\n", " ", "  ", ",", ".", "-", '"', "’s", " ice", " cream", " dog", " extraordinary", "The"]
RECORDS = limited_requests(SEPARATE + ENTANGLED + OTHER_SCRIPTS) | limited_requests(NESTED)


@cache
def vocabulary():
    return FakeEngine(words=AWKWARD).vocabulary


def offer(random):
    """Log probabilities, and some tokens."""
    size = len(vocabulary().pieces)
    tokens = random.sample(range(size), 3) + [vocabulary().token_of(p.encode()) for p in random.sample(AWKWARD, 4)]
    log_probs = np.full(size, -9.0)
    log_probs[tokens[0]] = -1
    return log_probs, tokens


@settings(max_examples=150)
@given(RECORDS, st.sampled_from([0, 4, 20]))
def test_any_path_through_the_gate_meets_the_rules_in_time(record, spare_tokens):
    assume(is_feasible(record))
    planned, random = plan(parse_request(record)), Random(record["seed"])
    policy = Policy(planned.layout, planned.lengths, vocabulary())
    budget = policy.tokens_needed(policy.start) + spare_tokens
    while True:
        try:
            gate = Gate(planned.layout, planned.lengths, vocabulary(), budget)
            break
        except InputError:  # for the opening and the end token
            budget += 1
    ways, tokens = gate.start, []
    while ways:
        token, (_, ways) = random.choice(list(gate.choices(ways, *offer(random), "").items()))
        tokens.append(token)
    assert len(tokens) <= budget
    assert keywright.check(vocabulary().join(tokens).decode().strip(), **record).faults == ()


@pytest.mark.parametrize(("tokens_left", "is_offered"), [(60, False), (400, True)])
def test_only_a_text_that_can_be_long_has_paragraphs(tokens_left, is_offered):
    policy = Policy(plan(parse_request({"keywords": []})).layout, (1, 1000), vocabulary())
    prefix = policy.prefix(policy.guard.advance(policy.start, b"The dog."), tokens_left)
    line_break = vocabulary().token_of(b"\n")
    choices = policy.choices(prefix, offer(Random(0))[0], [line_break], 1)
    assert (line_break in [choice.token for choice in choices]) == is_offered
