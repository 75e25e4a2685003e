import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from keywright import InputError, Result, check, render
from keywright.formats.gapfill import exercise
from keywright.rules.result import Change, Claim

MARKUP = r"""
cat Cat's C++ $5 <b>x</b> <script> </p> &amp; * ** _ __ ` ``` ~~ # - + 1. 2) > === --- | [a](b) ![a](b) [a]: \ { } "
http://example.org
""".split()  # noqa: SIM905
GAPS = [" ", " ", "", "\n", "\n\n", "\n    ", "\r\n"]
texts = st.lists(st.tuples(st.sampled_from(MARKUP), st.sampled_from(GAPS)).map("".join), max_size=12).map("".join)
KEYWORDS = ["cat", "C++", "$5", "<b>x</b>", "cat cat"]


class Shown(HTMLParser):
    """What a browser would show of a page's body."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html.split("<body>")[-1])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@settings(max_examples=150)
@given(texts)
def test_text_stays_text(text):
    verdict = check(text, KEYWORDS)
    for shown in shown_in_both(verdict):
        assert shown.text.split() == text.split()
        assert shown.tags <= {"section", "p", "br", "strong"}
        assert ("strong" in shown.tags) == any(keyword.matched for keyword in verdict.keywords)
    assert Shown(verdict._repr_html_()).tags <= {"div", "p", "mark", "small", "br"}
    assert Shown(render(verdict, "gapfill-html")).tags <= {"section", "p", "ul", "li", "div", "h1"}


def fitted(text, **more):
    made = {"seed": 0, "model": "m", "revision": None, "method": "guided", "settings": {}, "version": "0"}
    return Result(**vars(check(text, ["mug"])) | made | more)


def shown_in_both(verdict):
    markdown = MarkdownIt().enable(["table", "strikethrough"]).render(render(verdict, "markdown"))
    return Shown(markdown), Shown(render(verdict, "html"))


def test_a_checked_text_shows_each_sentence_s_evidence():
    claims = (Claim(0, 11, True, 2, (0, 11), "mug:\nblue"), Claim(12, 22, False, -1, (12, 21), "hand wash"))
    verdict = replace(check("A blue mug. Oven safe.", ["mug"]), claims=claims)
    for shown in *shown_in_both(verdict), Shown(verdict._repr_html_()):
        assert " ".join(shown.text.split()).endswith(
            "Evidence Supported: A blue mug. Source: mug: blue "
            "Not supported: Oven safe. Nearest in the source: hand wash"
        )
    assert "blue" not in render(verdict, "gapfill").split("Oven safe.")[1]


def test_a_fitted_text_shows_what_changed():
    result = fitted("A mug. It is new.", changes=(Change(0, 6, "A cup."), Change(7, 7, "So big."), Change(7, 17, "")))
    for shown in shown_in_both(result):
        assert " ".join(shown.text.split()) == (
            "A mug. It is new. Changes Was: A cup. Now: A mug. Dropped: So big. Added: It is new."
        )


@settings(max_examples=60)
@given(texts.filter(str.strip))
def test_quoted_text_stays_text(text):
    result = fitted("A mug.", claims=(Claim(0, 6, True, 1, (0, 1), text),), changes=(Change(6, 6, text),))
    for shown in shown_in_both(result):
        assert shown.text.split() == f"A mug. Evidence Supported: A mug. Source: {text} Changes Dropped: {text}".split()
        assert shown.tags <= {"section", "p", "br", "strong", "aside", "h3", "ul", "li", "em"}


def test_every_occurrence_is_bold():
    verdict = check("Cat  met a cafe\u0301 cat by the catalog.\nIce cream, Bob’s!", ["cat", "café", "ice", "ice cream"])
    assert render(verdict, "markdown") == "**Cat**  met a **café** **cat** by the catalog.  \n**Ice cream**, Bob’s!\n"


def test_ligatures_and_soft_hyphens_do_not_shift_the_marks():
    verdict = check("The \ufb01ne \u200b res\u00adervoir\u2014a \ufb01lter.", ["reservoir", "filter"])
    assert render(verdict, "markdown") == "The \ufb01ne \u200b **res\u00adervoir**\u2014a **\ufb01lter**.\n"


def test_a_page_is_whole_and_loads_nothing():
    html = render([check("A cat.", ["cat", "</title>"]), check("A dog.", ["dog"])], "html")
    assert html.startswith("<!doctype html>")
    assert html.count("</title>") == 1
    assert "<h2>2</h2>\n<p>A <strong>dog</strong>.</p>" in html
    assert not re.search(r"src=|href=|url\(|@import", html)


def test_a_notebook_shows_keywords_and_faults():
    html = check("A cat.", ["cat", "dog"])._repr_html_()
    assert "A <mark>cat</mark>." in html
    assert "not met: &quot;dog&quot; is missing" in html


def test_a_gap_fill():
    sheet = render([check("The cat ate a fig.", ["cat", "fig"]), check("Dogs bark.", ["dogs", "owl"])], "gapfill")
    assert sheet == (
        "Exercise 1\nFill each blank from the word bank.\n\nWord bank: fig | cat\n\n"
        "The (1) ____________ ate a (2) ____________.\n\n\n"
        "Exercise 2\nFill each blank from the word bank.\n\nWord bank: dogs\n\n(1) ____________ bark.\n\n\n"
        f"{'-' * 40}\nAnswers\n\nExercise 1\n(1) cat  (2) fig\n\nExercise 2\n(1) Dogs\n"
    )


@pytest.mark.parametrize(
    ("text", "keywords", "answers"),
    [
        ("Cats like a cat. The CAT's catalog.", ["cat"], ["Cats", "cat", "CAT"]),
        ("Violin or violin?", ["Violin"], ["Violin", "violin"]),
        ("I cry, as he cried.", ["cry"], ["cry", "cried"]),
        ("I see a saw.", ["saw"], ["saw"]),
        ("The US and us. Will will.", ["US", "Will"], ["US", "Will"]),
        ("She forgave him.", [{"text": "forgive", "forms": ["forgave"]}], ["forgave"]),
        ("Ice cream cheese on ice.", ["ice", "ice cream", "cream cheese"], ["Ice cream cheese", "ice"]),
    ],
)
def test_no_occurrence_gives_an_answer_away(text, keywords, answers):
    made = exercise(check(text, keywords))
    assert re.split(r"\s*\(\d+\)\s", made.answers)[1:] == answers
    assert re.sub(r"\((\d+)\)\s_+", lambda gap: answers[int(gap[1]) - 1], made.text) == text


def test_the_bank_has_the_words_as_typed_and_says_what_else_is_needed():
    made = exercise(check("Cats ran. A cat runs, a run.", ["cat", "run", "runs"]))
    assert sorted(made.bank) == ["cat", "run", "runs"]
    assert made.bank != ["cat", "runs", "run"]  # the order of the blanks
    assert "more than once" in made.instruction
    assert "another form" in made.instruction


def test_the_answers_of_a_printed_gap_fill_come_last_and_not_in_its_title():
    sheet, key = render(check("The cat sat.", ["cat"]), "gapfill-html").split('<div class="answers">')
    assert (sheet.count("cat"), key.count("cat")) == (1, 1)


@pytest.mark.parametrize(
    ("results", "name", "message"),
    [
        ("A cat.", "html", "pass check"),
        ([], "html", "one or more"),
        (check("A cat.", ["cat"]), "pdf", "markdown, html"),
        (check("A cat."), "gapfill", "needs keywords"),
    ],
)
def test_bad_calls(results, name, message):
    with pytest.raises(InputError, match=message):
        render(results, name)
