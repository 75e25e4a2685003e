import pytest

from keywright.keywords.safe_edits import agreed_places, is_clean_cut, with_only_keyword
from keywright.keywords.verbs import is_out_of_agreement

STOP = "The bus will not stop at the old mill while the pipes are mended, and fares are the same."


@pytest.mark.parametrize(
    ("wording", "is_clean"),
    [
        ("The bus will not stop at the mill while the pipes are mended, and fares are the same.", True),
        ("The bus will not stop at the old mill while the pipes are mended.", True),
        ("The bus will not stop at the old mill for pipes, and fares are the same.", False),
        ("The bus will not stop at the old mill while the pipes are mended, fares are the same.", False),
        ("The bus will not stop at the old mill while the pipes are mended, and fares the same.", False),
    ],
)
def test_a_cut_only_leaves_out_words_that_hold_nothing_together(wording, is_clean):
    assert is_clean_cut(STOP, wording) == is_clean


@pytest.mark.parametrize(
    ("wording", "keyword", "taken"),
    [
        ("Ten anglers came to see the lake.", "anglers", None),
        ("We are glad that ten people came.", "glad", "We are glad that ten people came, and left at dusk."),
        ("Ten people came, and left by bus at dusk.", "bus", "Ten people came, and left by bus at dusk."),
        ("Ten people came, and left at dusk, winning a medal.", "medal", None),
        ("Ten people came.", "bus", None),
        ("Ten people came, and left at dusk due to the cold.", "cold", None),
    ],
)
def test_only_the_change_that_brings_the_keyword_is_taken(wording, keyword, taken):
    assert with_only_keyword("Ten people came, and left at dusk.", wording, keyword) == taken


def test_a_keyword_does_not_change_what_a_number_counts():
    assert with_only_keyword("It will have 210 flats.", "It will have 210 cheap flats.", "cheap") is None


def test_a_place_needs_replies_that_agree_and_replace_no_word():
    sentences = ["The lifts may stop.", "Go to the car park."]
    added, swapped, stray = "Go to the exit by the car park.", "Go to the exit.", "The lifts may stop at the exit."
    assert agreed_places(sentences, [added, added, *[swapped] * 6], "exit") == {}
    assert agreed_places(sentences, [*[swapped] * 4, *[added, stray] * 3], "exit") == {(1, added): 3}


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Then he pick up", True),
        ("The driver pick up", True),
        ("The man was tired. You pick up", True),
        ("You are tired. You pick up", False),
        ('Mum was cross. "You pick up', False),
        ("He went to pick up", False),
        ("She helped Tom pick up", False),
        ("The boys pick up", False),
    ],
)
def test_a_bare_verb_needs_a_subject_that_takes_one(text, is_wrong):
    assert is_out_of_agreement(text, "pick up") == is_wrong
