import io
import re

import docx
import pytest

from keywright import InputError, Question, check, render
from keywright.formats import pieces
from keywright.formats.rendering import FORMATS

STORY = check("The gull cried. It rained.\n\nA cat saw the gull, and Dr. Lee.", ["gull", "cat", "Dr. Lee"])
GLOSSARY = {"gull@start": "a sea\nbird", "cat": "a pet", "owl": "not in the text"}


def paragraphs(file):
    return docx.Document(io.BytesIO(file)).paragraphs


def test_a_word_file_has_a_paragraph_for_each_of_the_texts():
    first, second = paragraphs(render(STORY, "docx"))
    assert (first.text, second.text) == ("The gull cried. It rained.", "A cat saw the gull, and Dr. Lee.")
    assert [run.text for run in second.runs if run.bold] == ["cat", "gull", "Dr. Lee"]


def test_the_answers_for_word_start_a_page():
    *_, gaps, heading, answers = paragraphs(render(STORY, "gapfill-docx"))
    assert re.sub(r"\s_+", "", gaps.text) == "A (2) saw the (3), and (4)."
    assert (heading.paragraph_format.page_break_before, answers.text.split()[:2]) == (True, ["(1)", "gull"])


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_takes_a_title_and_a_glossary(name):
    made = render(STORY, name, title="Week 3", glossary=GLOSSARY)
    text = "\n".join(each.text for each in paragraphs(made)) if FORMATS[name].is_binary else made
    assert ("Week 3" in text, "a sea bird" in text, "a pet" in text, "owl" in text) == (True, True, True, False)
    assert ("Name:" in text) == name.startswith("gapfill")


@pytest.mark.parametrize("name", ["html", "gapfill-html", "markdown"])
def test_a_title_and_a_definition_stay_text(name):
    assert "<i>" not in render(STORY, name, title="<i>", glossary={"cat": "<i>"})


@pytest.mark.parametrize("extras", [{"title": 3}, {"glossary": True}, {"glossary": {"cat": None}}])
def test_bad_extras(extras):
    with pytest.raises(InputError, match=next(iter(extras))):
        render(STORY, "html", **extras)


def test_anki_has_a_note_for_each_sentence_with_a_gap():
    assert render(STORY, "anki", glossary={"cat": "a pet"}).splitlines()[2:] == [
        "#notetype:Cloze",
        "The {{c1::gull}} cried.\t",
        "A {{c1::cat}} saw the {{c2::gull}}, and {{c3::Dr. Lee}}.\tcat&#58; a pet",
    ]


def test_gift_has_a_question_for_each_gap():
    questions = render(STORY, "gift", glossary={"cat": "a pet"}).strip().split("\n\n")
    bank = r"\nWord bank\: cat | Dr. Lee | gull"
    assert len(questions) == 4
    assert questions[1] == r"::Gap 2::[plain]A {=%100%cat####cat\: a pet} saw the […], and […]." + bank


def test_markup_in_a_quiz_stays_text():
    text = check('#1 {{c2::x}}\t<b> ~ = "C#" a\\b', ["C#"])
    note = render(text, "anki").splitlines()[-1]
    assert re.sub(r"&#\d+;", "?", note) == "?1 ??c2??x?? ?b? ~ = ?{{c1::C?}}? a?b\t"
    assert r'\#1 \{\{c2\:\:x\}\} <b> \~ \= "{=%100%C\#}" a\\b' in render(text, "gift")


def test_a_quiz_grows_no_faster_than_a_sentence_that_never_ends():
    short, long = (len(render(check("a cat and " * times, ["cat"]), "gift")) for times in (100, 1000))
    assert long < 11 * short


def test_a_text_is_searched_once_however_many_gaps_it_has(monkeypatch):
    verdict, searched, search = check("A cat sat. " * 100, ["cat", "sat"]), [], pieces.PhraseFinder.occurrences
    monkeypatch.setattr(pieces.PhraseFinder, "occurrences", lambda *call: searched.append(call) or search(*call))
    assert (render(verdict, "gapfill").count("(200)"), len(searched)) == (2, 1)


@pytest.mark.parametrize("format", ["markdown", "html", "docx", "gapfill", "gapfill-html", "gapfill-docx"])
def test_questions_follow_their_text_and_their_answers_come_last(format):
    other = check("An owl slept in a barn.", ["owl"])
    asked = [Question("Where did the owl\nsleep? <i>", "in a barn", 1), Question("What was the weather?", "It rained")]
    sheet = render([STORY, other], format, questions=asked)
    sheet = "\n".join(line.text for line in paragraphs(sheet)) if FORMATS[format].is_binary else sheet
    owl = r"\(1\)\s_+" if FORMATS[format].has_gaps else "owl"
    order = rf"Q1. What was.*slept.*Q1. Where did the {owl} sleep.*Answers.*Q1. It rained.*Q1. in a barn"
    assert re.search(order, sheet, re.DOTALL)
    assert ("<i>" in sheet) == (format in ("docx", "gapfill", "gapfill-docx"))


def test_a_question_for_moodle_is_an_essay_with_its_passage():
    sheet = render(check("An owl slept.", ["owl"]), "gift", questions=[Question("Who {slept}?", "An owl")])
    assert sheet.endswith("::Reading Q1::[plain]An owl slept.\\n\\nWho \\{slept\\}?{####An owl}\n")


def test_questions_that_cannot_be_printed_are_refused():
    for format, asked in [("anki", [Question("Who?", "A cat")]), ("html", [Question("Who?", "A cat", 1)]), ("html", 3)]:
        with pytest.raises(InputError):
            render(STORY, format, questions=asked)
