"""Staying true to a source."""

import re

import pytest
from fake_engine import WORDS, FakeEngine
from writing.scripted import Scripted, bigrams

from keywright import KeywrightError
from keywright.prompts.rewording import TRUER

FACTS = "The bottle is made of steel. It keeps tea hot all day.\nWash it by hand, and dry it well."
TRUE, FALSE = "This steel bottle keeps your tea hot all day.", "This steel bottle is safe in the oven too."


def knowing(*scripts, **card):
    return Scripted(*scripts, approves=lambda line: "oven" not in line, knows=f"{TRUE} {FALSE}", **card)


def test_each_sentence_has_its_verdict_and_the_passage_that_bears_on_it(writer_of):
    text = f"Dry it by hand.\n\n{FALSE} Your tea stays hot."
    verdict = writer_of(knowing()).check(text, source=FACTS)
    assert [(text[c.start : c.end], c.supported, FACTS[slice(*c.evidence)]) for c in verdict.claims] == [
        ("Dry it by hand.", True, "Wash it by hand, and dry it well."),
        (FALSE, False, "The bottle is made of steel."),
        ("Your tea stays hot.", True, "It keeps tea hot all day."),
    ]
    assert verdict.claims[0].score > verdict.claims[1].score
    assert [fault.rule for fault in verdict.faults if FALSE in fault.message] == ["claim"]


def test_a_sentence_is_tested_against_the_part_of_a_long_source_that_bears_on_it(writer_of):
    engine, filler = knowing(), "Nothing much happened on that day. " * 2000
    source = f"{filler}A heron nested on the crane. {filler}"
    (claim,) = writer_of(engine).check("The crane held a heron.", source=source).claims
    assert source[slice(*claim.evidence)] == claim.passage == "A heron nested on the crane."
    assert claim.passage in max(engine.asked, key=len)
    assert max(map(len, engine.asked)) < len(source) / 10


@pytest.mark.parametrize("seed", range(3))
def test_an_unsupported_draft_is_passed_over(writer_of, seed):
    writer = writer_of(knowing(lambda _: FALSE, lambda _: TRUE))
    result = writer.write("Describe it.", ["steel"], facts=FACTS, words=(8, 10), seed=seed, effort="fast")
    assert "oven" not in result.text
    assert {claim.supported for claim in result.claims} == {True}


def test_passages_that_join_into_one_sentence_are_tested_as_one(writer_of):
    sequel = "iced tea stays cold in it just as long."
    engine = Scripted(
        lambda message: TRUE if FACTS in message else sequel,
        approves=lambda line: not (TRUE in line and sequel in line),
        knows=f"{TRUE} {sequel}",
    )
    result = writer_of(engine).write("Describe it.", facts=FACTS, words=(18, 18), beams=2, seed=0)
    assert sequel not in result.text
    assert all(claim.supported for claim in result.claims)


def test_a_fit_writes_an_unsupported_sentence_again(writer_of):
    writer = writer_of(knowing(lambda message: TRUE * (TRUER in message)))
    result = writer.fit(f"Wash it by hand. {FALSE}", facts=FACTS, words=(12, 14))
    assert (result.text, [change.before for change in result.changes]) == (f"Wash it by hand. {TRUE}", [FALSE])


@pytest.mark.parametrize("chats", [False, True])
def test_a_source_that_cannot_fill_the_length_fails_with_the_sentence_and_a_length_that_would_do(writer_of, chats):
    begin, card = "The bottle is made of steel.", {"chats": chats, "parameters": 10**6, "words": [" A", *WORDS]}
    tester = Scripted(approves=lambda line: line.endswith(begin), name="tester")
    prose = bigrams(lambda last: {" A": 0} if last == "." else dict.fromkeys([" cat", " dog", " sat", "."], 0), **card)
    writer = writer_of(prose, tester)
    options = {"facts": FACTS, "begin": begin, "words": (9, 11), "beams": 2, "seed": 0}
    with pytest.raises(KeywrightError, match="ask for about 6") as failure:
        writer.write("Describe it.", **options)
    quoted = re.search('said "(.+)";', str(failure.value))[1]
    assert any(question.endswith(quoted) for question in tester.asked)
    assert writer.write("Describe it.", **options, allow_new=True).claims == ()


def test_a_draft_that_contradicts_its_instruction_is_passed_over(writer_of):
    writer = writer_of(knowing(lambda _: FALSE, lambda _: TRUE))
    assert writer.write(f"Describe it. {FACTS}", words=(8, 10), seed=0, effort="fast").text == TRUE


@pytest.mark.parametrize(
    ("card", "named", "testers"),
    [
        ({"chats": True}, False, ["fake"]),
        ({"chats": True}, True, ["tester"]),
        ({"chats": True, "parameters": 10**8}, False, ["tester"]),
        ({"chats": False}, False, ["tester"]),
    ],
)
def test_another_model_tests_if_the_writer_cannot_or_one_is_named(writer_of, loaded, monkeypatch, card, named, testers):
    writer = writer_of(FakeEngine(**card), knowing(name="tester"))
    if named:
        monkeypatch.setenv("KEYWRIGHT_TESTER", "tester")
    assert writer.check(TRUE, source=FACTS).claims
    assert loaded[-1:] == testers


def test_no_tester_is_loaded_where_none_is_needed(writer_of, loaded):
    writer = writer_of(FakeEngine(), knowing(name="tester"))
    writer.story(["cat"], words=4, beams=1)
    writer.summarize(FACTS, words=4, beams=1, allow_new=True)
    assert loaded == ["fake"]


@pytest.mark.parametrize(
    "given", [{"prompt": "Describe it.", "facts": FACTS}, {"prompt": f"Describe it, using only these facts. {FACTS}"}]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_description_claims_no_quality_that_its_facts_lack(writer_of, given, seed):
    praised = "This sturdy and durable bottle keeps your tea hot."
    engine = Scripted(lambda _: praised, lambda _: TRUE, knows=f"{TRUE} {praised}")
    assert "durable" not in writer_of(engine).write(keywords=["bottle"], words=(8, 10), seed=seed, **given).text


def test_a_new_quality_lowers_a_score_but_praise_and_keywords_do_not(writer_of):
    text = "It keeps tea hot. It is a lovely bottle. It is lightweight. It is durable."
    *others, durable = writer_of(knowing()).check(text, ["lightweight"], source=FACTS).claims
    assert {claim.score for claim in others} == {round(durable.score + 3.2, 2)}


def test_an_invented_clause_fails_though_the_sentence_as_a_whole_would_pass(writer_of):
    engine = Scripted(approves=lambda line: "steel" in line)
    text = "It is made of steel, so it will never rust. It is steel for adults and young hikers alike."
    assert [claim.supported for claim in writer_of(engine).check(text, source=FACTS).claims] == [False, True]


def test_a_limit_in_other_words_must_still_be_stated(writer_of):
    text = "It never requires a frame mount."
    engine = Scripted(approves=lambda line: line.endswith(text))
    assert not writer_of(engine).check(text, source="Ridge pump; steel; no frame mount").claims[0].supported


def test_a_courtesy_needs_no_support_but_a_promise_in_one_does(writer_of):
    text = "Thank you for your understanding. We are sorry, and will send a voucher."
    claims = writer_of(Scripted(approves=lambda line: False)).check(text, source=FACTS).claims
    assert [(claim.supported, claim.passages) for claim in claims] == [(True, ()), (False, ())]


def test_a_sentence_that_joins_two_passages_is_tested_claim_by_claim(writer_of):
    article = f"Ann Roe was fined. {'Rain fell on that day. ' * 20}Carl Voss got two years in jail."
    engine = Scripted(approves=lambda line: "Roe" in line, window=4096)
    (claim,) = writer_of(engine).check("Ann Roe was fined, and got two years in jail.", source=article).claims
    assert not claim.supported


@pytest.mark.parametrize("seed", range(3))
def test_a_drafted_summary_tells_the_news_of_its_lead(writer_of, seed):
    news, aside = "The mayor resigned over the missing pension money.", "The mayor owns a grey cat and two goldfish."
    article = f"{news} {'Nothing much happened on that day. ' * 15}{aside}"
    engine = Scripted(lambda _: aside, lambda _: news, knows=f"{news} {aside}", window=4096)
    assert writer_of(engine).summarize(article, ["mayor"], prompt="Be plain.", words=(8, 9), seed=seed).text == news
