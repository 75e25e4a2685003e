from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keywright.keywords.counting import paper_words
from keywright.keywords.phrases import PhraseSampler, frequent_words
from keywright.rules.matching import find_first
from keywright.rules.text import count_words, word_index

STORY = "Dr. Ames didn't like Bob's dog. \"It barks,\" she said. The dog cost $5,000, and the Dog House kept it."


def test_paper_words_are_nltk_tokens():
    expected = (
        "Dr. Ames did n't like Bob 's dog . `` It barks , '' she said . "
        "The dog cost $ 5,000 , and the Dog House kept it ."
    )
    assert [word.text for word in paper_words(STORY)] == expected.split()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"\"'`. ,!-(“’é\nA5", "n't", "cannot", "...", "''", "dog"])).map("".join))
def test_paper_words_know_their_place_in_any_text(text):
    words = paper_words(text)
    assert "".join(text[word.start : word.end] for word in words) == "".join(text.split())


def test_the_candidates_are_the_papers():
    sampler = PhraseSampler("paper", frequent=["marcia", "looking"])
    drawn = {sampler.draw("Marcia was looking forward to gliding.", 1, Random(n)).phrases[0].text for n in range(60)}
    assert drawn == {"forward", "forward to", "forward to gliding", "gliding", "gliding."}


@pytest.mark.parametrize("counting", ["paper", "contract"])
def test_phrases_stand_in_the_text_and_do_not_contain_one_another(counting):
    for seed in range(50):
        phrases = PhraseSampler(counting).draw(STORY, 3, Random(seed)).phrases
        assert all(STORY.startswith(phrase.text, phrase.start) for phrase in phrases)
        assert sum(one.text in other.text for one in phrases for other in phrases) == len(phrases) == 3


def test_a_text_meets_the_contract_for_the_phrases_drawn_from_it():
    for seed in range(50):
        draw = PhraseSampler("contract").draw(STORY, 3, Random(seed))
        assert draw.length == count_words(STORY)
        for phrase in draw.phrases:
            percent = 100 * word_index(STORY, find_first(STORY, [phrase.text]).start()) / draw.length
            assert phrase.position <= percent < phrase.position + 10


def test_a_repeated_phrase_has_its_first_position_and_the_drawn_one():
    draws = [PhraseSampler("paper").draw("dog and the dog", 1, Random(seed)) for seed in range(30)]
    found = {(p.position, p.drawn_position) for draw in draws for p in draw.phrases if p.text == "dog"}
    assert found == {(0, 0), (0, 70)}


def test_a_poor_text_gives_fewer_phrases():
    assert len(PhraseSampler("paper").draw("It was the dog", 3, Random(0)).phrases) == 1


def test_frequent_words_ignore_case():
    assert frequent_words(["Dog bites dog.", "A dog. A cat."], "contract", 2) == ["dog", "a"]
