"""Answers as models send them, and as people copy them from a chat window."""

import pytest

from keywright.prompts.answers import plain_answer, verdicts_in
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.choosing import choose, read_choice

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
        # As Markdown, from a window's Copy button.
        f"Here’s a short story that meets your requirements.\n\n---\n\n{TEXT}\n\n---\n\nI kept the story light.",
        f"# The Violin\n\n{TEXT}\n\n**Word count:** 8\n- violin: word 5 ✓\n- It ends well.",
        f'Of course.\n\n:::writing{{variant="standard" id="41"}}\n{TEXT}\n:::\n\nIt could be sadder.',
        f"> {TEXT} (8 words)\n\nIf you’d like, I can make it funnier or shorter.",
        f'"{TEXT}"\n\nThis story uses "violin" at the halfway point.',
        f"**Story:** {TEXT}\n\nI hope you enjoyed it!",
        f"```\n{NUMBERED}",
        f"# Strings\n## A tale\n{TEXT}",
        f"\x1b[32m{NUMBERED}\x1b[0m",
        f"[cite_start]{TEXT.replace('violin', '_violin_')} [cite: 1, 2]",
        f"*{TEXT.replace('violin', '**violin**')}*",
        TEXT.replace("violin", "`violin`").replace("an old", "an&nbsp;old").replace(".", "\\."),
        f"**Option 1**\n\nIt rained.\n\n**Option 2: Strings**\n\n{TEXT}",
        NUMBERED.replace(" | ", " \\| "),
        NUMBERED.replace(" | ", "\n   - "),
        NUMBERED.replace(" | ", " |\n"),
        NUMBERED.replace(" | ", "\n| "),
        NUMBERED.replace(". |", ". (4 words) |"),
        NUMBERED.replace(". |", ". (4) |"),
        "\n".join(f'{at}. "' + '" | "'.join(row) + '"' for at, row in enumerate(ROWS, 1)),
        "\n".join(f"**{at}.** Natural: {a} | Longer: {b} | Longest: {c}" for at, (a, b, c) in enumerate(ROWS, 1)),
        "\n\n".join(f"**Sentence {at}**\n* " + "\n* ".join(row) for at, row in enumerate(ROWS, 1)),
        "\n".join(
            f"{at}{letter}. {own}" for at, row in enumerate(ROWS, 1) for letter, own in zip("abc", row, strict=True)
        ),
        f"### Paragraph 1\n{NUMBERED}\n\nEach wording keeps the required word.",
        # As it is copied from the screen.
        f"The Old Violin\n{TEXT}",
        f"The violin in the attic\n\n{TEXT}\n\nWould you like a longer version?",
        f"You said:\nWrite a story.\nChatGPT said:\nThought for 4s\n{PLAIN}\nChatGPT can make mistakes. Check it.",
        f"That was a hard one.\ntext\nCopy code\n{TEXT}\nTell me what you think.",
        f"Great prompt — try this 👇\n\n{TEXT}\n\n✅ 8 words\n✅ All of it fits",
        f"What a fun challenge! I enjoyed it.\n\n{TEXT}\n\nThe story comes to 8 words.",
        f"Show thinking\nPlaintext\n{TEXT}\nUse code with caution.",
        f"{TEXT}\nRetry\nClaude can make mistakes. Please double-check responses.",
        "Natural\tShorter (−2)\tEven longer\n" + PLAIN.replace(" | ", "\t") + "\nExport to Sheets",
        "\n\n".join(cell for at, row in enumerate(ROWS, 1) for cell in (str(at), *row)) + "\n\nThat was fun.",
        "Mara found an old violin. | Mara found one.\nShe played it.",
        f"Mara found an old violin.\n{PLAIN.splitlines()[1]}",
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
        "Prints are 5*7 or 8*10, from R&D.",
        "Dear Sam\n\nCome to tea.",
        "Roses are red\nand so is the door.",
        "Absolutely not!\n\nMara shut the door.",
        '"Come in," she said. "Sit."',
        "I wrote the story in one night.\n\nI can still hear the rain.",
        "We open at nine.\n\nWould you like a table by the window?",
        "1984 was a cold year.\n\nThe story ends there.",
    ],
)
def test_a_texts_own_words_are_not_taken_for_talk(text):
    assert plain_answer(text) == text


def test_whatever_is_left_out_is_told():
    planned = plan(parse_request({"keywords": [], "words": [7, 7]}))
    choice, left_out = read_choice(planned, f"Sure!\n\n## Strings\n\nIt was May.\n\n{PLAIN}\n\nEnjoy!")
    assert (choice.advice, sorted(left_out)) == ([], ["Enjoy!", "It was May.", "Strings", "Sure!"])


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Make tea so:\n1. Boil water.\n2. Pour it.", {"task": "text", "prompt": "Give steps."}),
        ("Here is my story:\nIt rained.", {"begin": "Here is my story:"}),
        ("Version 2.0 is out.", {}),
        ("2020: the year we stayed in.", {}),
        ("Meet the mat.\nLength: 183 cm.\nIt rolls up.", {}),
        ("Chapter One\n\nIt rained.", {"begin": "Chapter One"}),
        ("We call __init__ first.", {"keywords": ["__init__"]}),
    ],
)
def test_the_users_own_words_and_lists_stay(text, fields):
    assert chosen(text, **{"keywords": [], "words": [2, 12]} | fields) == (text, [])


@pytest.mark.parametrize("reply", ["**Violin Found**\n\nWant another headline?", "Headline: Violin Found"])
def test_a_headline_is_not_taken_for_a_title(reply):
    assert chosen(reply, keywords=["violin"], words=[2, 3], headline=True) == ("Violin Found", [])


def test_a_wording_keeps_its_own_colon_and_brackets_and_a_remark_is_no_wording():
    table = "1. Natural rubber: soft (1984) | Rubber.\n2. It grips. | It grips well.\n\n- Both read quite well."
    assert chosen(table, keywords=[], words=[6, 6]).text == "Natural rubber: soft (1984) It grips."
    assert chosen(table, keywords=[], words=[8, 8]).advice


def test_a_refusal_is_no_text():
    assert chosen("I'm sorry, but I can't help with that.", keywords=[]).text == ""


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
