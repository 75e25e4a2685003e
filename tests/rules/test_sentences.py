from pathlib import Path
from random import Random

import pytest

import keywright
from keywright.rules.levels import LevelRule
from keywright.rules.text import split_sentences

CASES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()[1:]
PIECES = ["we", "go", "to", "it", "High", "St.", "Dr.", "A.", "It", "p.m.", "1.", "Fig.", 'go?"', "Tom", "said", "go."]


@pytest.mark.parametrize("case", CASES)
def test_where_sentences_end(case):
    case = case.replace("\\n", "\n")
    assert split_sentences(case.replace("|", "")) == [sentence.strip() for sentence in case.split("|")]


def test_a_growing_text_has_a_long_sentence_just_when_the_whole_does():
    rule = LevelRule("A1", [], title_case=False)
    for seed in range(100):
        random, text = Random(seed), "We"
        for _ in range(80):
            longer = f"{text} {random.choice(PIECES)}"
            too_long = any(rule.long_sentences(longer))
            assert any(rule.long_sentences(longer, text.rfind(" ") + 1)) == too_long, longer
            text = text + "!" if too_long else longer


def test_a_list_number_is_no_word_of_its_sentence():
    assert not any(LevelRule("A1", [], title_case=False).long_sentences("1. " + "We go " * 6))


def test_a_paragraph_ends_a_sentence_and_a_wrapped_line_does_not():
    lines = ["a big red bag for all of your books", "a warm coat for the rain."]
    assert keywright.check("\n\n".join(lines), level="A1").satisfied
    assert not keywright.check("\n".join(lines), level="A1").satisfied


def test_a_line_of_your_own_text_may_wrap_before_a_name():
    text = "We all like to walk to the big park with little\nTom and his old dog after school."
    assert [fault.rule for fault in keywright.check(text, level="A1").faults] == ["level"]
