from keywright.rules.request import Request
from keywright.writing.style import (
    doubles,
    ending_penalty,
    ends_badly,
    is_debris,
    is_stalling,
    log_chance_of_ending,
    log_chance_of_pace,
    repeats_words,
    stutters,
)


def test_marks_that_stand_astray():
    assert all(ends_badly(text, Request(())) for text in ["It has been .", "It ended..", '"Go." "Now "'])
    assert not any(ends_badly(text, Request(())) for text in ["It has been.", "Wait...", 'He said "'])


def test_stalling():
    assert all(map(is_stalling, ["Gone. 🔥", "Wait -- ...", "A " + "ha" * 20]))
    assert not any(map(is_stalling, ['"Why?" "', "It was 20°", "An otorhinolaryngologist"]))


def test_repeats():
    assert repeats_words("He went to the shop. Then he went to the", 4)
    assert not repeats_words("He went to them. Then he went to the", 4)
    assert not repeats_words("he went he went", 0)


def test_debris():
    assert all(map(is_debris, ["For 10 days!:", "See http", "He ate. Answer:", "A rest-of-her-luck-"]))
    assert not any(map(is_debris, ["He had one answer:", "It rose 5%", "A jack-in-the-box"]))


def test_stutters():
    assert doubles("In March, the FDA", " FDA issued")
    assert not any([doubles("It was Ko.", " Ko was"), doubles("", "")])
    assert stutters("A compact, compact")
    assert not any(map(stutters, ["She had had", "A compact, compactly", "He won first. First"]))


def test_sentences_should_last_as_long_as_the_words():
    assert log_chance_of_pace(2, 0, 18, 22, 10) == log_chance_of_pace(0, 0, 0, 4, 10) == 0
    assert log_chance_of_pace(1, 0, 18, 22, 10) < log_chance_of_pace(2, 6, 18, 22, 10) < 0
    assert log_chance_of_pace(4, 0, 18, 22, 10) < -1


def test_endings_that_are_not_finished():
    assert all(map(ending_penalty, ["She met Dr.", 'He said, "Go.', "It was (so.", "It has ."]))
    assert ending_penalty('He said, "Go."') == 0


def test_a_sentence_should_not_open_with_three_words_left():
    assert log_chance_of_ending(0, 2, 3, 12) < log_chance_of_ending(0, 9, 13, 12) - 3
    assert log_chance_of_ending(0, 2, 3, 12) < log_chance_of_ending(9, 2, 3, 12) - 3
    assert log_chance_of_ending(0, 0, 3, 12) >= 0
