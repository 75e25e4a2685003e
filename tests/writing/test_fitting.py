import numpy as np
import pytest
from fake_engine import FakeEngine
from writing.scripted import Scripted

from keywright import InputError, KeywrightError, ModelError
from keywright.prompts.rewording import LONGER, REORDERED, SHORTER, including, without
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.text import count_words
from keywright.writing.fitting import changes
from keywright.writing.wordings import asks_for, usable

FIRST, SECOND, THIRD = "Mia found a violin in the attic.", "She practised every day.", "In June she played at school."
TEXT = f"{FIRST}  {SECOND}\n\n{THIRD}"
WORDINGS = {
    (FIRST, without("violin")): "Mia found a case in the attic.",
    (FIRST, without("attic")): "Mia found a violin in the shed.",
    (FIRST, SHORTER): "Mia found a violin.",
    (SECOND, including("patience")): "She practised every day with patience.",
    (SECOND, LONGER): "She practised every day, morning and night.",
    (SECOND, REORDERED): "Every day she practised.",
    (THIRD, including("violin")): "In June she played her violin at school.",
    (THIRD, SHORTER): "She played.",
}


def reword(message):
    """Where it knows no better, it gives nothing."""
    line = message.rpartition("\n")[2]
    return next((new for (old, change), new in WORDINGS.items() if old in line and change in line), "")


@pytest.fixture
def writer(writer_of):
    return writer_of(Scripted(reword, knows=" ".join([TEXT, *WORDINGS.values()])))


def test_a_text_that_meets_the_rules_comes_back_untouched_and_no_model_is_loaded(writer, loaded):
    result = writer.fit(TEXT, ["violin@start"], avoid=["storm"])
    assert (result.text, result.changes, result.written_by, loaded) == (TEXT, (), (), [])


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"keywords": ["patience"]}, [(SECOND, including("patience"))]),
        ({"avoid": ["attic"]}, [(FIRST, without("attic"))]),
        ({"keywords": ["violin@70-100"]}, [(FIRST, without("violin")), (THIRD, including("violin"))]),
        ({"words": (20, 20)}, [(SECOND, LONGER)]),
        ({"words": (14, 14)}, [(FIRST, SHORTER)]),
        ({"max_chars": len(TEXT) - 5}, [(FIRST, SHORTER)]),
    ],
)
def test_only_the_sentences_that_must_change_do_and_the_spacing_is_kept(writer, options, asked):
    result, expected = writer.fit(TEXT, seed=0, **options), TEXT
    for old, change in asked:
        expected = expected.replace(old, WORDINGS[old, change])
    assert (result.text, result.written_by) == (expected, ("fit: fake",))
    assert [(change.before, result.text[change.start : change.end]) for change in result.changes] == [
        (old, WORDINGS[old, change]) for old, change in asked
    ]


def test_a_full_stop_is_not_doubled_to_please_the_judge(writer_of):
    engine = Scripted(reword, approves=lambda story: story.endswith(".."), knows=" ".join(WORDINGS.values()))
    assert writer_of(engine).fit(TEXT, avoid=["attic"]).text.endswith(THIRD)


def test_a_missing_full_stop_is_all_that_is_added(writer):
    assert writer.fit(TEXT[:-1], ["violin"]).text == TEXT


def test_a_model_that_cannot_reword_drops_a_sentence_and_keeps_the_paragraphs(writer_of):
    result = writer_of(FakeEngine()).fit(f"{FIRST}\n\n{SECOND} {THIRD}", avoid=["practised"], words=(10, 20))
    assert result.text == f"{FIRST}\n\n{THIRD}"


def test_where_no_wording_serves_the_fit_fails_and_says_why(writer):
    with pytest.raises(KeywrightError, match='"trombone" is missing'):
        writer.fit(TEXT, ["trombone@80-100"], words=(20, 22), beams=2, seed=0)


def test_a_fit_shows_its_progress(writer):
    steps = []
    list(writer.run({"task": "fit", "text": TEXT, "keywords": ["patience"]}, steps.append))
    assert {step.text for step in steps} == {TEXT}


def test_changes_tell_an_added_sentence_from_a_dropped_one():
    after = f"{SECOND} {THIRD} All clapped."
    dropped, added = changes(TEXT, after)
    assert (dropped.before, dropped.start, dropped.end) == (FIRST, 0, 0)
    assert (added.before, after[added.start : added.end]) == ("", "All clapped.")


def test_a_label_or_markup_never_becomes_a_wording():
    assert not any(map(usable, ["Here is the new sentence: Go.", "Sentence: Go.", "Go **now**.", "Go.\nIs that good?"]))
    assert [usable('"Go now."'), usable('"Go," she said, "now."')] == ["Go now.", '"Go," she said, "now."']


def test_rewordings_change_one_sentence_and_keep_every_rule(writer):
    request, offset = {"task": "fit", "text": TEXT, "keywords": ["violin"]}, TEXT.index("every")
    other = {change: TEXT.replace(SECOND, WORDINGS[SECOND, change]) for change in (REORDERED, LONGER)}
    assert set(writer.rewordings(request, offset)) == set(other.values())
    assert writer.rewordings(request | {"words": [count_words(TEXT)] * 2}, offset) == [other[REORDERED]]


def test_rewordings_need_a_sentence_and_a_chat_model(writer, writer_of):
    request = {"task": "fit", "text": TEXT, "keywords": []}
    with pytest.raises(InputError, match="no sentence at character 500"):
        writer.rewordings(request, 500)
    with pytest.raises(ModelError, match="chat model"):
        writer_of(FakeEngine()).rewordings(request, 0)


WRAPPED = (
    "Mia found a violin in the attic of the old house where her\n"
    "grandmother had lived for many years before the war. She played it in\n"
    "June, although the people in the flat below did not\n"
    "like the noise at all. They moved."
)


def test_a_wrapped_line_is_not_dropped_as_if_it_were_a_sentence(writer_of):
    result = writer_of(FakeEngine()).fit(WRAPPED, avoid=["flat"])
    assert result.text == WRAPPED[: WRAPPED.index("She played")] + "They moved."


def test_wrapped_lines_hide_no_long_sentence_and_titles_and_lists_make_none(writer):
    assert [fault.rule for fault in writer.check(WRAPPED, level="A2").faults] == ["level", "level"]
    listed = "What we need to take with us on the day we go\nWe need:\n" + "a red hat\n" * 8 + "Then we go."
    assert writer.check(listed, level="A1").satisfied


def test_a_mark_in_the_sentence_or_a_keyword_is_not_markup(writer_of):
    wording = "She practised C# every day."
    engine = Scripted(lambda message: wording * message.endswith(f"{SECOND} {including('C#')}."), knows=wording)
    assert writer_of(engine).fit(TEXT, ["C#"], seed=0).text == TEXT.replace(SECOND, wording)
    assert usable("A 5* **hotel**.", "A 5* inn.") is None


def test_a_check_does_not_set_aside_one_of_two_sources(writer):
    with pytest.raises(InputError, match="not both"):
        writer.check(TEXT, source=TEXT, facts="Mia is ten.")


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"words": (20, 20)}, {(0, LONGER), (1, LONGER), (2, LONGER)}),
        ({"keywords": ["violin@5-15"], "words": (14, 17)}, {(0, SHORTER)}),
        ({"keywords": ["practised@40-55"], "words": (19, 20)}, {(1, LONGER), (2, LONGER)}),
    ],
)
def test_a_text_that_is_only_out_by_some_words_is_first_pushed_just_where_that_helps(options, asked):
    planned = plan(parse_request({"keywords": []} | options))
    asks = asks_for(planned, [FIRST, SECOND, THIRD], (), None, np.random.default_rng(0))
    assert {(ask.sentence, ask.change) for ask in asks} == asked


def test_an_incorrect_wording_is_never_used(writer_of):
    jammed, sound = "She practised patience every day.", WORDINGS[SECOND, including("patience")]

    def fit(*wordings):
        asked = f"{SECOND} {including('patience')}."
        scripts = [lambda message, new=new: new * message.endswith(asked) for new in wordings]
        engine = Scripted(*scripts, approves=lambda line: not line.endswith(f") {jammed}"), knows=f"{TEXT} {sound}")
        return writer_of(engine).fit(TEXT, ["patience"], seed=0).text

    assert fit(jammed, sound) == TEXT.replace(SECOND, sound)
    with pytest.raises(KeywrightError, match="patience"):
        fit(jammed)
