from functools import cache

import pytest
import tiny_models

from keywright.engines.tokens import vocabulary_of
from keywright.papers.pplm.bag import Bag, weighted_words
from keywright.papers.pplm.settings import PplmSettings
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request


@pytest.fixture(autouse=True)
def thesaurus(monkeypatch):
    """Of these, only "pussycat" takes the tiny tokenizer more than one token."""
    listed = {"cat": ["red", "ice", "pussycat"], "dog": ["cream", "the", "is"], "Cat": ["red"]}
    monkeypatch.setattr("keywright.papers.pplm.bag.synonyms", lambda word: listed.get(word, []))


@cache
def vocabulary():
    return vocabulary_of(tiny_models.tokenizer(), len(tiny_models.tokenizer()))


def weights(keywords, with_synonyms=True, **fields):
    words = weighted_words(Rules(parse_request({"keywords": keywords, **fields})), vocabulary(), with_synonyms)
    return {word.forms[0]: word.weight for word in words}


def push(keywords, text, attribute="pop", **fields):
    bag = Bag(parse_request({"keywords": keywords, **fields}), PplmSettings(attribute=attribute), vocabulary())
    return bag.push(vocabulary().spell(text))


def firsts(*spellings):
    return {vocabulary().spell(spelling)[0] for spelling in spellings}


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_the_weights_match_table_1_and_sum_to_n(count):
    keywords = ["cat", "safely", "dog", *"abcdefg"][:count]
    by_rank = {keyword: 2 * (count - rank + 1) / (count + 1) for rank, keyword in enumerate(keywords, 1)}
    assert weights(keywords, with_synonyms=False) == pytest.approx(by_rank)
    assert sum(by_rank.values()) == pytest.approx(count)
    assert sum(weights(keywords).values()) == pytest.approx(count)


def test_synonyms_share_half_of_a_weight_and_a_keyword_without_any_keeps_it_all():
    assert weights(["cat", "safely", "dog"]) == pytest.approx(
        {"cat": 3 / 4, "red": 3 / 8, "ice": 3 / 8, "safely": 1, "dog": 1 / 4}
        | dict.fromkeys(["cream", "the", "is"], 1 / 12)
    )


def test_a_users_weights_reach_the_tokens():
    pushed = push([{"text": "cat", "weight": 0.25}, {"text": "dog", "weight": 7}, {"text": "red", "weight": 0}], "A")
    assert pushed.weights == dict.fromkeys(firsts(" cat"), 0.25) | dict.fromkeys(firsts(" dog"), 7)


def test_avoided_words_and_other_keywords_are_not_synonyms_and_names_have_none():
    assert weights(["dog", "cream"], avoid=["The"], unranked=True) == {"dog": 0.5, "is": 0.5, "cream": 1}
    assert weights(["Cat"]) == {"Cat": 1}
    assert "red" in weights(["Cat"], any_case=True)


def test_forms_and_capitals_are_pushed_with_a_space_where_one_is_needed():
    keyword = [{"text": "run", "forms": ["ran"]}]
    spaced, bare = firsts(" run", " Run", " ran", " Ran"), firsts("run", "Run", "ran", "Ran")
    assert push(keyword, "The end.").weights.keys() == spaced
    assert push(keyword, "").weights.keys() == spaced | bare
    assert push(keyword, "He said, “").weights.keys() == firsts(" run", " ran") | bare
    assert push(keyword, "The end.\n").weights.keys() == bare
    assert push(["Bob"], "A").weights.keys() == firsts(" Bob")


def test_inside_a_sentence_a_capital_is_pushed_only_as_a_whole_word():
    assert push(["run"], "They").weights.keys() == firsts(" run")
    assert push(["bob"], "They").weights.keys() == firsts(" bob", " Bob")


@pytest.mark.parametrize("keyword", ["lighthouse", "ice cream", "Zoë", "灯台"])
def test_a_started_keyword_is_pushed_token_by_token(keyword):
    bag = Bag(parse_request({"keywords": [keyword]}), PplmSettings(attribute="pop"), vocabulary())
    before, tokens = vocabulary().spell("The"), vocabulary().spell(" " + keyword)
    assert len(tokens) > 1
    for done, token in enumerate(tokens):
        assert token in bag.push([*before, *tokens[:done]]).weights
    assert not bag.push([*before, *tokens]).weights


def test_a_keyword_started_in_the_opening_goes_on():
    assert push(["ice cream"], "", begin="Bob had ice").weights.keys() == firsts(" cream")


@pytest.mark.parametrize(
    ("text", "used"),
    [("A CAT sat", True), ("The cat's", True), ("A cat", True), ("A catalog", False), ("A bobcat", False)],
)
def test_popping_goes_by_the_rules_of_matching(text, used):
    assert bool(push(["cat"], text).weights) != used
    assert push(["cat"], text, "weighted").weights


def test_a_bag_is_not_given_up_while_its_last_keyword_may_grow_into_another_word():
    assert [push(["can"], text).over for text in ("I can", "I can'", "I can't go", "I can go")] == [False] * 3 + [True]


def test_synonyms_leave_with_their_keyword_and_a_used_synonym_leaves_alone():
    assert push(["cat", "dog"], "A cat.", "synonyms", unranked=True) == push(["dog"], "A cat.", "synonyms")
    before, after = (sum(push(["cat"], text, "synonyms").weights.values()) for text in ("A pig.", "A red."))
    assert before - after == pytest.approx(len(firsts(" red", " Red")) / 4)


@pytest.mark.parametrize(
    ("text", "strength"),
    [
        ("One day", 1.5),
        ("One day.", 3),
        ("One day Dr.", 1.5),
        ("A cat sat", (0.5 + 1 / 3) / 2),
        ("A cat sat by", 0.5 + 1 / 3),
        ("A dog sat by", 0.5 + 2 / 3),
        ("A cat.", (0.5 + 1 / 3) * 2),
    ],
)
def test_the_adaptive_strength_follows_the_keywords_left_and_the_sentence(text, strength):
    adaptive, fixed = (push(["cat", "dog"], text, attribute) for attribute in ("adaptive", "synonyms"))
    assert (adaptive.strength, fixed.strength) == (pytest.approx(strength), 1)
    assert adaptive.weights == fixed.weights
