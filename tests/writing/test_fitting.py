import numpy as np
import pytest
from fake_engine import FakeEngine
from writing.scripted import Scripted

from keywright import ImpossibleRequestError, InputError, KeywrightError, ModelError
from keywright.prompts.answers import plain_wording
from keywright.prompts.rewording import CUT, LONGER, REORDERED, including, replacing, without
from keywright.rules.manuscript import Manuscript
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.text import count_words
from keywright.writing.wordings import asks_for

FIRST, SECOND, THIRD = "Mia found a violin in the attic.", "She practised every day.", "In June she played at school."
TEXT = f"{FIRST}  {SECOND}\n\n{THIRD}"
WORDINGS = {
    (FIRST, without("violin")): "Mia found a case in the attic.",
    (FIRST, replacing("attic")): "Mia found a violin in the loft.",
    (FIRST, CUT): "Mia found a violin.",
    (SECOND, including("patience")): "She practised every day with patience.",
    (SECOND, LONGER): "She practised every day, morning and night.",
    (SECOND, REORDERED): "Every day she practised.",
    (THIRD, including("violin")): "In June she played her violin at school.",
    (THIRD, CUT): "She played.",
}


def reword(message):
    """Where it knows no better, it gives nothing."""
    line = message.rpartition("\n")[2]
    if line.startswith("Word: "):
        line = f"{message} {including(line.split(chr(34))[1])}"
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
        ({"avoid": ["attic"]}, [(FIRST, replacing("attic"))]),
        ({"keywords": ["violin@70-100"]}, [(FIRST, without("violin")), (THIRD, including("violin"))]),
        ({"words": (20, 20)}, [(SECOND, LONGER)]),
        ({"words": (14, 14)}, [(FIRST, CUT)]),
        ({"max_chars": len(TEXT) - 5}, [(FIRST, CUT)]),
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


def offering(writer_of, *wordings, **options):
    """A model that gives any of these, whatever it is asked."""
    scripts = [lambda message, own=own: own for own in wordings]
    return writer_of(Scripted(*scripts, knows=" ".join(wordings), **options))


def test_a_persons_text_is_not_closed_for_them(writer):
    letter = f"Hi Sam,\n\n{FIRST} Pay here:\nhttps://example.org/pay?id=4\n\nKind regards,\nAnna\n"
    assert writer.fit(letter, avoid=["attic"]).text == letter.replace("attic", "loft")


def test_an_empty_word_is_taken_out_before_anything_is_asked(writer_of):
    engine = Scripted()
    result = writer_of(engine).fit("Unfortunately, the pool is shut. Use the lido!", avoid=["unfortunately", "!"])
    assert (result.text, engine.asked) == ("The pool is shut. Use the lido.", [])


def test_no_sentence_is_dropped_to_avoid_a_word(writer_of):
    warning = "Take the tablets with food. Never take more than two of the best tablets in a day. Keep them cool."
    writer = writer_of(FakeEngine())
    assert writer.fit(warning, avoid=["best"]).text == warning.replace("best ", "")
    for length in (None, (5, 15)):
        with pytest.raises(KeywrightError, match=r'avoided "day" appears.*cannot reword'):
            writer.fit(warning, avoid=["day"], words=length)


def test_the_least_important_sentence_goes_first_and_its_facts_are_named(writer_of):
    lead, aside = "The pool will shut on 3 May for repairs.", "The tiles were laid by Dent in 1974."
    demand, thanks = "Please empty your locker by noon on Friday.", "Thank you for your patience in this matter."
    notice, writer = f"{lead} {thanks}\n\n{aside} {demand}", writer_of(FakeEngine())
    shortened = writer.fit(notice, words=(20, 26))
    assert (shortened.text, shortened.notes) == (f"{lead}\n\n{aside} {demand}", ())
    shortened = writer.fit(notice, words=(15, 18))
    assert (shortened.text, shortened.notes) == (f"{lead}\n\n{demand}", (f'these facts were dropped: "{aside}"',))
    assert writer.fit(notice, words=(15, 18), keep=["laid by Dent"]).text == f"{lead}\n\n{aside}"


def test_a_warning_outlasts_a_waiver_and_is_named_if_it_must_go(writer_of):
    lead, warning = "Some jars of our pesto may hold nuts.", "Please do not eat any with an allergy."
    waiver = "You do not need to bring a receipt."
    notice, writer = f"{lead} {warning} {waiver}", writer_of(FakeEngine())
    assert writer.fit(notice, words=(16, 16)).text == f"{lead} {warning}"
    assert writer.fit(notice, words=(8, 8)).notes == (f'these facts were dropped: "{warning}"; "{waiver}"',)


@pytest.mark.parametrize(
    ("sentence", "dropped"),
    [
        ("We sell a fine cake (contains nuts).", "(contains nuts)"),
        ("We sell a fine cake, and it contains nuts.", "and it contains nuts"),
    ],
)
def test_a_dropped_aside_or_clause_is_named(writer_of, sentence, dropped):
    result = writer_of(FakeEngine()).fit(sentence, words=(5, 5))
    assert (result.text, result.notes) == ("We sell a fine cake.", (f'these facts were dropped: "{dropped}"',))


def test_a_wording_may_not_swap_two_words_of_its_sentence():
    text = "The landlord must utilize the deposit to repay the tenant."
    script = Manuscript(plan(parse_request({"task": "fit", "text": text, "keywords": [], "avoid": ["utilize"]})))
    script.offer(0, "The tenant must use the deposit to repay the landlord.")
    assert script.texts(1) == []
    script.offer(0, sound := text.replace("utilize", "use"))
    assert script.texts(1) == [sound]


def test_a_sentence_does_not_outlive_the_one_that_it_leans_on(writer_of):
    text = "The pool shuts on Monday. A pipe has burst. This must be mended by 5 June. Boats may still be hired here."
    assert writer_of(FakeEngine()).fit(text, words=(14, 18)).text == text[: text.index(" Boats")]


def test_a_denial_outlasts_a_detail(writer_of):
    kept = "A nurse is accused of theft. She denies the charge."
    assert writer_of(FakeEngine()).fit(f"{kept} Court resumes on Monday.", words=(9, 10)).text == kept


def test_a_long_text_is_not_simply_cut_at_its_end(writer_of):
    filler, fact = "The weather was mild and the park looked green.", "Gate {} must be shut by Monday at noon."
    text = " ".join([fact.format(1), *[filler] * 60, *map(fact.format, range(2, 32))])
    assert writer_of(FakeEngine()).fit(text, words=(280, 300)).text.count("Gate") == 31


@pytest.mark.parametrize(
    ("wording", "why"),
    [
        ("The plan will save about £310 a year.", 'alter the hedge "expected"'),
        ("The plan is expected to save over £310 yearly.", 'alter the number "about £310"'),
        ("The plan is (expected to save about £310.", "bracket open"),
        ("The <plan> is expected to save about £310.", "markup"),
    ],
)
def test_a_wording_that_alters_a_fact_or_the_form_is_refused_and_the_failure_says_so(writer_of, wording, why):
    with pytest.raises(KeywrightError, match=why):
        offering(writer_of, f"1. {wording}", parameters=70e9).fit(
            "The scheme is expected to save about £310 a year.", ["plan"]
        )


def test_a_quotation_is_not_altered_unless_that_is_allowed(writer_of, loaded):
    text, wording = '"I waited. It was the best night," said Ben.', '"I waited. It was the finest night," said Ben.'
    with pytest.raises(ImpossibleRequestError, match='"best" stands in a quotation'):
        offering(writer_of, wording).fit(text, avoid=["best"])
    assert not loaded
    assert offering(writer_of, wording).fit(text, avoid=["best"], allow_new=True, seed=0).text == wording


def test_a_quotation_of_several_sentences_goes_whole_or_not_at_all(writer_of):
    text = 'The mill shut on Monday.\n\n"I lost the key. Then it rained," said Ada.\n\nThe gate stayed open.'
    assert writer_of(FakeEngine()).fit(text, words=(9, 10)).text == "The mill shut on Monday.\n\nThe gate stayed open."


def test_markdown_in_a_string_is_kept_and_its_lists_are_not_reworded(writer_of):
    text = "# Open day\n\nWe are **glad** to see you at [the mill](/mill) soon.\n\n- Bring the best boots."
    writer = offering(
        writer_of, "We are glad to see and welcome you at the mill soon.", "Bring and welcome the finest boots."
    )
    fitted = writer.fit(text, ["welcome"], avoid=["best"], seed=0)
    assert fitted.text == text.replace("see", "see and welcome").replace("best", "finest")
    with pytest.raises(KeywrightError, match='change the link "the mill"'):
        offering(writer_of, "We are glad to see you at the welcome mill soon.").fit(text, ["welcome"], seed=0)


def test_a_cut_that_does_not_follow_from_its_sentence_is_not_used(writer_of):
    text, sound, false = (
        "Dogs on a lead are welcome in the old park.",
        "Dogs on a lead are welcome.",
        "Dogs are welcome in the park.",
    )
    writer = offering(writer_of, sound, false, approves=lambda line: line != f"Sentence: {false}")
    assert writer.fit(text, words=(6, 6), seed=0).text == sound


@pytest.mark.parametrize(
    ("wording", "mended"),
    [
        (
            "Owner Al Dent says the staff lift could cost £90.",
            "Owner Al Dent says the staff lift could cost about £90.",
        ),
        ("Al Dent says the lift could cost about £90.", "Owner Al Dent says the staff lift could cost about £90."),
    ],
)
def test_a_small_word_that_a_cut_needs_is_put_back(writer_of, wording, mended):
    text = "Owner Al Dent says the staff lift could cost about £90 to put right."
    assert offering(writer_of, wording).fit(text, words=(8, 11), seed=0).text == mended


def test_a_keyword_that_brings_an_invented_fact_is_put_in_another_way(writer_of):
    text, false, sound = "Send the form.", "Send the form or pay a fine by post.", "Send the form by post."
    assert offering(writer_of, sound, false).fit(text, ["post"], seed=0).text == sound
    with pytest.raises(KeywrightError, match="allow-new"):
        offering(writer_of, false).fit(text, ["post"], seed=0)
    assert offering(writer_of, false).fit(text, ["post"], seed=0, allow_new=True).text == false


def test_a_last_clause_goes_before_its_whole_sentence(writer_of):
    text = "The pool shuts on Monday. Lockers can be emptied at the desk, and a key is not needed."
    assert writer_of(FakeEngine()).fit(text, words=(10, 13)).text == text.replace(", and a key is not needed", "")


def test_a_courtesy_is_not_kept_for_a_pronoun_that_follows_it(writer_of):
    text = "The report has 12 pages. Thanks for your patience. It is due on Friday."
    assert writer_of(FakeEngine()).fit(text, words=(9, 10)).text == text.replace(" Thanks for your patience.", "")


@pytest.mark.parametrize(
    ("last", "length"),
    [('"Nobody asked us," said Ada Lee.', 11), ("A bus runs from the gym at 9.", 13), ("We think they are kind.", 11)],
)
def test_what_builds_on_a_sentence_goes_before_it(writer_of, last, length):
    kept = "The pool shuts on Monday. Swimmers may use the gym."
    assert writer_of(FakeEngine()).fit(f"{kept} {last}", words=(9, length)).text == kept


def test_of_a_wording_only_the_replacement_is_taken_if_that_will_do(writer_of):
    writer = offering(writer_of, "An engineer is on the way to fix the issue.")
    fitted = writer.fit("An engineer is coming to look at the problem.", avoid=["problem"], seed=0)
    assert fitted.text == "An engineer is coming to look at the issue."


def test_a_list_alone_cannot_be_shortened(writer):
    with pytest.raises(KeywrightError, match=r"12 words are left.*no list item is reworded or dropped"):
        writer.fit("- Park by the gate.\n- Sign in at noon.\n- Wait in the hall.", words=(5, 8))


def test_where_no_wording_serves_the_fit_fails_and_says_why(writer):
    with pytest.raises(KeywrightError, match='"trombone" is missing'):
        writer.fit(TEXT, ["trombone@80-100"], words=(20, 22), beams=2, seed=0)


def test_a_fit_shows_its_progress(writer):
    steps = []
    list(writer.run({"task": "fit", "text": TEXT, "keywords": ["patience"]}, steps.append))
    assert {step.text for step in steps} == {TEXT}


def test_a_label_never_becomes_a_wording():
    assert not any(map(plain_wording, ["Here is the new sentence: Go.", "Sentence: Go.", "Go.\nIs that good?"]))
    assert list(map(plain_wording, ['"Go now."', '"Go," she said, "now."'])) == ["Go now.", '"Go," she said, "now."']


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
    result = writer_of(FakeEngine()).fit(WRAPPED, words=(10, 30))
    assert result.text == WRAPPED[: WRAPPED.index(" She played")]


def test_wrapped_lines_hide_no_long_sentence_and_titles_and_lists_make_none(writer):
    assert [fault.rule for fault in writer.check(WRAPPED, level="A2").faults] == ["level", "level"]
    listed = "What we need to take with us on the day we go\nWe need:\n" + "a red hat\n" * 8 + "Then we go."
    assert writer.check(listed, level="A1").satisfied


def test_a_mark_in_the_sentence_or_a_keyword_is_not_markup(writer_of):
    wording = "She practised C# every day."
    engine = Scripted(lambda message: wording * message.endswith('Word: "C#"'), knows=wording)
    assert writer_of(engine).fit(TEXT, ["C#"], seed=0).text == TEXT.replace(SECOND, wording)


def test_a_check_does_not_set_aside_one_of_two_sources(writer):
    with pytest.raises(InputError, match="not both"):
        writer.check(TEXT, source=TEXT, facts="Mia is ten.")


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"words": (20, 20)}, {(0, LONGER), (1, LONGER), (2, LONGER)}),
        ({"keywords": ["violin@5-15"], "words": (14, 17)}, {(0, CUT)}),
        ({"keywords": ["practised@40-55"], "words": (19, 20)}, {(1, LONGER), (2, LONGER)}),
    ],
)
def test_a_text_that_is_only_out_by_some_words_is_first_pushed_just_where_that_helps(options, asked):
    planned = plan(parse_request({"keywords": [], "task": "fit", "text": TEXT} | options))
    asks = asks_for(Manuscript(planned), True, np.random.default_rng(0))
    assert {(ask.sentence, ask.change) for ask in asks} == asked


def test_an_incorrect_wording_is_never_used(writer_of):
    jammed, sound = "She practised patience every day.", WORDINGS[SECOND, including("patience")]

    def fit(*wordings):
        asked = 'Word: "patience"'
        scripts = [lambda message, new=new: new * message.endswith(asked) for new in wordings]
        engine = Scripted(*scripts, approves=lambda line: not line.endswith(f") {jammed}"), knows=f"{TEXT} {sound}")
        return writer_of(engine).fit(TEXT, ["patience"], seed=0).text

    assert fit(jammed, sound) == TEXT.replace(SECOND, sound)
    with pytest.raises(KeywrightError, match="patience"):
        fit(jammed)
