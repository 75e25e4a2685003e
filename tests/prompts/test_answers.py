"""Answers as models send them, and as people copy them from a chat window."""

import pytest

from keywright.prompts.answers import plain_answer, verdicts_in
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.choosing import choose

ROWS = [
    ["Mara found a violin.", "Mara found an old violin.", "Mara found a very old violin."],
    ["She played it.", "She played it daily.", "She played it every day."],
]
TEXT = "Mara found an old violin. She played it."
PLAIN = "\n".join(" | ".join(row) for row in ROWS)
NUMBERED = "\n".join(f"{number}. {' | '.join(row)}" for number, row in enumerate(ROWS, 1))
MARKDOWN = "\n".join(f"| {number} | {' | '.join(row)} |" for number, row in enumerate(ROWS, 1))


def chosen(reply, **fields):
    return choose(plan(parse_request({"keywords": ["violin@50"], "words": [8, 8]} | fields)), reply)


@pytest.mark.parametrize(
    "reply",
    [
        PLAIN,
        NUMBERED,
        TEXT,
        NUMBERED.replace("\n", "\r\n\r\n"),
        NUMBERED.replace("violin", "**violin**"),
        f"I have kept the mood gentle.\n\n{NUMBERED}\n\nShall I try a sadder one?",
        f"Sure! Here you go:\n\n```text\n{NUMBERED}\n```\n\nEnjoy.",
        f"| # | Natural | Shorter | Longer |\n|---|---|:---:|---|\n{MARKDOWN}",
        "Sentence\tShort\tMiddle\tLong\n" + MARKDOWN.replace(" | ", "\t").replace("|", ""),
        "\n".join(f"- {line}" for line in PLAIN.splitlines()),
        f"Here is your story:\n\n**The Violin**\n\n{TEXT}\n\n(8 words)\n\nLet me know if you want another version!",
    ],
)
def test_every_way_of_copying_gives_the_same_text(reply):
    assert chosen(reply) == (TEXT, [])


def test_an_empty_line_in_a_table_parts_paragraphs():
    assert chosen(f"{NUMBERED}\n\n3. It was fun. | Fun.", keywords=[], words=[10, 10]).text.endswith(
        "it.\n\nIt was fun."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Here is what you will need:\nA pen and some paper.",
        "The pool is shut.\n\nLet me know if you have questions.",
        "Sure enough, it rained.\n\nWe went home.",
        "It costs 2 * 3 * 4 pence, says my_own_list.",
    ],
)
def test_a_texts_own_words_are_not_taken_for_talk(text):
    assert plain_answer(text) == text


def test_a_keyword_may_hold_a_bar():
    assert chosen("We typed a|b and left.", keywords=["a|b"], words=[5, 5]) == ("We typed a|b and left.", [])


def test_where_nothing_fits_the_nearest_text_comes_with_its_gap():
    assert chosen(NUMBERED, keywords=["violin"], words=[13, 15]) == (
        "Mara found a very old violin. She played it every day.",
        ["add 2 to 4 words anywhere"],
    )


def test_an_unclosed_quotation_is_not_accepted():
    assert chosen('Mara said, "My old violin is gone now.').advice == ["a quotation mark or a bracket is not closed"]


@pytest.mark.parametrize(
    "reply", ["1 Yes\n2 No", "**1.** yes\n**2.** No: it adds a dog.", "Yes\nNo", "Well:\n1: YES\n2: NO"]
)
def test_verdicts(reply):
    assert verdicts_in(reply) == {1: True, 2: False}
