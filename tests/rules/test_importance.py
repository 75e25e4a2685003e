import math

import pytest

from keywright.rules.importance import importances, leanings, unknown_mentions


@pytest.mark.parametrize(
    "pressing", ["The offer is subject to a survey.", "Instead, take it back to a shop.", "The viewing is cancelled."]
)
def test_a_condition_an_order_or_a_change_outweighs_a_remark(pressing):
    _, own, remark = importances(["The flat is yours for a year.", pressing, "The garden was dug over in the spring."])
    assert own > 3 * remark


@pytest.mark.parametrize(
    ("sentence", "earlier", "count"),
    [
        ("The film has won a prize.", "A widow wrote a letter.", 1),
        ("The film has won a prize.", "Two films came out.", 0),
        ("A jury convicted the five men after a long trial.", "", 1),
        ("The mayor of Oslo has resigned.", "", 0),
    ],
)
def test_a_thing_is_unknown_until_it_is_brought_in(sentence, earlier, count):
    assert unknown_mentions(sentence, earlier) == count


@pytest.mark.parametrize(
    "sentence",
    ["We will therefore close early.", "A roofer can mend both on Monday.", "Flats are not affected.", "Who did that?"],
)
def test_a_sentence_that_looks_back_needs_the_one_before(sentence):
    assert list(leanings(["Two tiles are loose.", sentence]))[1] == math.inf
