"""Checking and planning lists, messages and closings."""

import pytest

import keywright
from keywright import InputError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan


def faults(text, keywords=(), **fields):
    return [fault.message for fault in keywright.check(text, keywords, **fields).faults]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("• Red cat\n• Big dog", "bullets"),
        ("Pets:\r\n- Red cat\r\n\r\n* Big dog\r\n\r\nThat is all.", "bullets"),
        ("Red cat\n\nBig dog\n", "bullets"),
        ("1. Red cat\n2) Big dog", "lines"),
        ("Red cat\n \nBig dog", "paragraphs"),
    ],
)
def test_items_are_found_without_their_marks(text, form):
    verdict = keywright.check(text, items=2, form=form, each=True, words=(2, 2))
    assert (verdict.items, verdict.faults) == (("Red cat", "Big dog"), ())


def test_a_list_has_its_number_of_distinct_items():
    assert faults("- Red cat\n- red cat!", items=3) == ["the list has 2 items, wanted 3", "item 2 repeats item 1"]


def test_rules_hold_for_the_whole_list_or_for_each_item():
    text, rules = "• Red cat | Shop\n• A big dog | Shop", {"items": 2, "end": "| Shop", "headline": True}
    assert faults(text, ["cat", "dog"], begin="Red", words=(7, 7), **rules) == []
    assert faults(text, ["cat"], each=True, max_chars=15, **rules) == [
        'item 2: "cat" is missing',
        "item 2: the text has 16 characters, wanted at most 15",
    ]
    assert faults("A cat sat.\nA cat ran.", ["cat", "dog"], per_word=True) == ['item 2: "dog" is missing']


def test_a_closing_is_whole_words_and_the_fewest_characters_are_counted():
    assert faults("Go to the shop", end="shop") == []
    assert faults("Go to the workshop", end="shop", min_chars=20) == [
        'the text does not end with "shop"',
        "the text has 18 characters, wanted at least 20",
    ]


@pytest.mark.parametrize(("text", "is_one"), [("Cold?", True), ("Get “warm”!", True), ("Cold?!", False), ("?", False)])
def test_a_headline_may_ask_or_exclaim(text, is_one):
    assert (faults(text, headline=True) == []) == is_one


def test_a_signature_needs_no_full_stop():
    letter, check = "Dear all,\n\nIt is late.\n\nYours,\nThe shop", plan(parse_request(_text(words=(5, 20)))).check
    assert check(letter).satisfied
    assert not check("It is late, and so we will\n\nYours").satisfied
    assert (faults(letter, form="message"), len(faults("It is late.", form="message"))) == ([], 1)


def test_the_body_of_a_message_does_not_greet_again_unless_the_user_wrote_those_words():
    def may_say(text, **fields):
        (body,) = plan(parse_request(_text(form="message", **fields))).parts
        return not body.rules.avoided_spans(text)

    assert not may_say("Dear customer, it is late.")
    assert may_say("Your Hello Kitty bag is late.", facts="Hello Kitty bag; late")
    assert may_say("It is dear to us.", keywords=["dear"])


def test_facts_may_be_a_list_or_a_mapping():
    mapping = {"Weight": "900 g", "Litres": 28, "Waterproof": False, "Colours": ["red", "blue"], "Size": None}
    assert parse_request(_text(facts=mapping)).facts == "Weight: 900 g\nLitres: 28\nWaterproof: no\nColours: red, blue"
    assert parse_request(_text(facts=["steel", "", "hand\nwash"])).facts == "steel\nhand wash"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"each": True}, "how many items"),
        ({"form": "lines"}, "how many items"),
        ({"form": "message", "items": 2}, "not a list"),
        ({"form": "paragraphs", "items": 2, "headline": True}, "one line"),
        ({"form": "message", "begin": "We are sorry."}, "its greeting"),
        ({"per_word": True}, "there are none"),
        ({"per_word": True, "keywords": ["cat"], "items": 2}, "leave out items"),
        ({"items": 2, "method": "sample"}, "writes no list"),
        ({"items": 5, "words": 4}, "4 words are too few"),
        ({"items": 10, "max_chars": 30}, "--each"),
        ({"items": 50, "each": True, "words": 21}, "over the limit"),
        ({"items": 2, "each": True, "max_chars": 9, "keywords": ["lighthouse"]}, "impossible"),
        ({"min_chars": 9, "max_chars": 8}, "impossible"),
        ({"min_chars": 30, "max_chars": 30}, "apart"),
        ({"min_chars": 200, "words": 10}, "seldom reach"),
        ({"min_chars": 900, "facts": "steel"}, "cannot fill"),
        ({"end": "Best shop.", "avoid": ["best"]}, 'closing .* avoided "Best"'),
        ({"end": "Buy now.", "headline": True}, "closing .* headline"),
        ({"end": "Come and see us.", "words": 3}, "closing has 4 words"),
        ({"end": "| Fellside", "max_chars": 10}, "too tight"),
        ({"facts": {"size": {"width": 3}}}, "a fact is a string"),
        ({"facts": []}, "empty"),
        ({"task": "fit", "text": "- One\n- Two", "items": 3}, "neither adds nor removes"),
    ],
)
def test_what_cannot_be_is_refused_without_a_model(fields, message):
    with pytest.raises(InputError, match=message):
        plan(parse_request(_text(**fields)))


def _text(**fields):
    return {"task": "text", "prompt": "Describe it.", "keywords": [], **fields}


def test_a_closing_that_leaves_too_few_characters_gets_no_misleading_figure():
    request = {"keywords": ["rucksack"], "end": "| Fellside"}
    with pytest.raises(InputError, match="the closing has 10 characters"):
        plan(parse_request(request | {"max_chars": 5}))
    with pytest.raises(InputError, match=r"raise max_chars(?! to)"):
        plan(parse_request(request | {"max_chars": 14, "items": 2, "each": True}))
