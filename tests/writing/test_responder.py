import numpy as np
import pytest
from fake_engine import FakeEngine
from writing.scripted import Scripted

from keywright import ModelError
from keywright.engines.protocol import Message
from keywright.writing.jobs import run_alone
from keywright.writing.responder import LocalResponder
from keywright.writing.settings import Settings


def asking(*questions):
    return [[Message("system", "Be brief."), Message("user", question)] for question in questions]


def replies(engine, conversations, count, most_tokens):
    job = LocalResponder(engine).replies(conversations, count, most_tokens, Settings(), np.random.default_rng(0), bool)
    return run_alone(job)


def test_questions_asked_together_get_the_answers_of_each_read_whole():
    engine, opening = FakeEngine(chats=True), "The same long opening, and then "
    lines = ["a", "a", "ab", "", *(f"{opening}{number}" for number in range(12)), opening]
    conversations = asking(*(f"{source}{line}" for source in ("One.\n", "Two.\n", "") for line in lines))
    yes, no = engine.encode("YesNo")
    whole = [engine.start(engine.encode(engine.chat(conversation))).logits for conversation in conversations]
    assert run_alone(LocalResponder(engine).leanings(conversations, bool)) == [row[yes] - row[no] for row in whole]


def test_a_source_is_read_once_however_many_questions_follow(monkeypatch):
    engine, source, started = FakeEngine(chats=True), "x" * 2000, []
    monkeypatch.setattr(engine, "start", lambda *given, start=engine.start: started.append(given[0]) or start(*given))
    responder = LocalResponder(engine)
    for round_ in range(3):
        run_alone(responder.leanings(asking(*(f"{source}\n{round_} {number}?" for number in range(10))), bool))
    assert sum(map(len, started)) + sum(map(sum, engine.passes)) < 1.5 * len(source)


def test_each_conversation_gets_its_own_replies_but_none_that_is_empty_or_cut_off():
    questions = ["", "y" * 30, *map(str, range(30))]
    assert replies(Scripted(lambda message: message), asking(*questions), 3, 10) == [
        [],
        [],
        *([question] * 3 for question in questions[2:]),
    ]


def test_a_prompt_that_leaves_no_room_is_refused():
    with pytest.raises(ModelError, match="window"):
        replies(FakeEngine(chats=True, window=60), asking("Go."), 1, 50)


def test_a_reply_that_is_stopped_begins_its_sentence_again():
    good, bad = "Go on. It is red. Bye.", "Go on. It is big. Bye."
    responder = LocalResponder(Scripted(lambda _: good, lambda _: bad, knows=f"{good} {bad}"))
    job = responder.replies(
        asking("?"), 8, 60, Settings(), np.random.default_rng(0), bool, lambda text, is_ended: "big" not in text
    )
    (found,) = run_alone(job)
    assert len(found) >= 4
    assert set(found) == {good}
