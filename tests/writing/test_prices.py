"""Repeating a word, and putting a keyword off."""

import pytest
from writing.texts import WordVocabulary, written

from keywright.keywords.topic import topic_of
from keywright.rules.parsing import parse_request
from keywright.writing.repetition import Repetition
from keywright.writing.waiting import Waiting

STORY = {"keywords": ["pirate", "moon"]}
SUMMARY = STORY | {"task": "summary", "document": "A pirate saw the moon from a ship."}


def price(text, word, record=STORY):
    request, vocabulary = parse_request(record), WordVocabulary()
    return Repetition(request, vocabulary).prices(written(request, text, vocabulary), [*vocabulary.spell(word)])[0]


def test_a_word_costs_more_each_time_in_any_inflection():
    prices = [price(text, "ship") for text in ("my", "ships or my", "ships or ship and my")]
    assert 0 == prices[0] < prices[1] < prices[2]
    assert price("the cat or the dog and", "the") == 0
    assert price("Ada or Ada and", "Ada") < prices[2]


def test_a_run_of_words_costs_more_than_its_last_word():
    assert price("went to it and went to", "it") > price("ran to it and went to", "it") > price("at it and to", "it")


def test_only_the_topic_is_welcome_again_and_not_for_ever():
    assert price("pirate on moon and", "pirate") < 0 < price("ship and", "ship") < price("pirate on moon and", "moon")
    assert price("pirate or pirate and pirate as", "pirate") > 2
    assert price("pirate on moon and", "pirate", STORY | {"unranked": True}) > 0


def test_an_inflection_should_not_take_an_owed_keywords_place():
    assert price("Some", "pirates") > 0


def test_a_summary_varies_nothing_but_its_keywords():
    assert price("the ship or the ship and the", "ship", SUMMARY) == 0 < price("pirate and", "pirate", SUMMARY)


def test_waiting_costs_early_for_the_topic_and_late_for_the_rest():
    def waiting(text, record=STORY):
        request = parse_request(record)
        return Waiting(request).price(written(request, text, WordVocabulary()).progress)

    assert waiting("moon" + " so" * 8) > 0 == waiting("pirate" + " so" * 8)
    assert waiting("pirate" + " so" * 32) > 0 == waiting("pirate moon" + " so" * 32)
    assert waiting("so " * 8, {"keywords": ["moon", {"text": "pirate", "weight": 9}], "ordered": True}) == 0
    assert waiting("so " * 32, SUMMARY) == waiting("so " * 32, {"keywords": ["moon@90"]}) == 0


@pytest.mark.parametrize(
    ("keywords", "topic"),
    [
        (["violin", "storm"], "violin"),
        (["violin@10", {"text": "the storm", "weight": 5}], "the storm"),
        (["violin@90", "storm"], None),
        (["Also", "storm"], None),
        (["buy a", "storm"], None),
        ([{"text": "violin", "weight": 1}, {"text": "storm", "weight": 1}], None),
        ([], None),
    ],
)
def test_the_topic_is_the_weightiest_keyword_if_a_story_can_be_about_it(keywords, topic):
    found = topic_of(parse_request({"keywords": keywords}))
    assert (found and found.text) == topic
