import pytest

from keywright.writing.style import at_sentence_end, is_open, reads_well, tidy


@pytest.mark.parametrize(
    "text",
    [
        *("It has been .", "It ended..", "Gone. 🔥", "Wait -- ...", "A " + "ha" * 20, "See http", "He ate. Answer:"),
        *("A *", "the", "...", "He went to the shop. Then he went to the"),
    ],
)
def test_what_is_not_prose(text):
    assert not reads_well(text, text[-1].encode())


@pytest.mark.parametrize(
    "text",
    [
        *("It has been.", 'He said "', "It was 20°", "An otorhinolaryngologist", "He had one answer:", "It rose 5%"),
        *("A jack-in-the-box", "She had had", "He went to them. Then he went to the"),
    ],
)
def test_prose(text):
    assert reads_well(text, text[-1].encode())


def test_a_text_may_go_on_from_its_context_but_not_repeat_it():
    assert reads_well("and", b" and", context="It was late")
    assert not reads_well("It was late when", b" when", context="It was late when she came home.")


def test_endings_that_are_not_finished():
    assert all(map(is_open, ["She met Dr.", 'He said, "Go.', "It was (so.", "She said, “Go."]))
    assert not is_open('He said, "Go."')
    assert at_sentence_end('He said, "Go." ')
    assert not at_sentence_end("She met Dr.")


def test_tidying_keeps_paragraphs():
    assert tidy(" One  two. \n Three.\n\n\nCafe\u0301. ") == "One two.\n\nThree.\n\nCafé."
