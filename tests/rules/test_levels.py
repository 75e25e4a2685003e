import pytest

import keywright
from keywright import InputError
from keywright.rules import request
from keywright.rules.levels import LEVELS
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan


def faults(text, level="A1", keywords=()):
    return [fault.message for fault in keywright.check(text, keywords, level=level).faults if fault.rule == "level"]


def test_every_level_of_a_request_has_limits():
    assert tuple(LEVELS) == request.LEVELS


def test_a_childs_story_is_at_the_lowest_level():
    story = """Zawadi's frog jumped into the mud. "I don't like it!" she shouted loudly. The mice hid 3 bananas."""
    assert faults(story) == []


def test_a_sentence_may_be_as_long_as_the_limit():
    assert faults("We go " * 5 + "on home. Then we go.") == []
    assert faults("We go " * 5 + "to Dr. Lee.")[0].endswith("has 13 words, and level A1 allows 12")
    assert faults("We go " * 5 + "to Dr. Lee.", "A2") == []


def test_a_rare_word_passes_only_as_a_keyword_or_name_or_at_a_higher_level():
    assert faults("It is ubiquitous.") == ['"ubiquitous" is too rare a word for level A1']
    assert len(faults("Ubiquitous cats ran.")) == 1
    assert faults("It is ubiquitous.", "B2") == faults("It is ubiquitous.", keywords=["ubiquitous"]) == []
    assert faults("Tortoise ran. We saw Tortoise.") == []


def test_an_opening_above_the_level_is_refused():
    with pytest.raises(InputError, match='in the opening, "ubiquitous" is too rare'):
        plan(parse_request({"keywords": [], "level": "A1", "begin": "The ubiquitous cat"}))
