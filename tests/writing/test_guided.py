from functools import cache, partial

import pytest
import tiny_models
from fake_engine import FakeEngine
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from request_strategies import ENTANGLED, OTHER_SCRIPTS, SEPARATE, is_feasible, limited_requests, requests
from writing.babbler import Babbler

import keywright
from keywright import KeywrightError, ModelError, Writer
from keywright.writing.fallback import Written
from keywright.writing.loop import Loop


@cache
def writer(kind="llama", family="bytes", window=1024):
    return Writer(tiny_models.network(kind, family, window), tiny_models.tokenizer(family))


@pytest.mark.parametrize(
    ("kind", "family"), [("llama", "bytes"), ("gpt2", "fallback"), ("bart", "bytes"), ("t5", "fallback")]
)
@settings(max_examples=15)
@given(
    record=requests(SEPARATE + ENTANGLED + OTHER_SCRIPTS, most_keywords=5) | limited_requests(SEPARATE),
    avoid=st.lists(st.sampled_from(["a", "the cat", "then", "red cat", "ice, cream", "s", "cat art"]), max_size=3),
    beams=st.sampled_from([1, 2, 6]),
    temperature=st.sampled_from([0, 0.7, 3]),
)
def test_every_feasible_request_comes_back_satisfied(kind, family, record, avoid, beams, temperature):
    record = record | {"avoid": avoid, "beams": beams, "temperature": temperature}
    assume(is_feasible(record))
    (result,) = writer(kind, family).run(record)
    assert keywright.check(result.text, **record).faults == ()


def test_a_model_that_cannot_serve_says_why():
    with pytest.raises(ModelError, match="window"):
        writer("gpt2", window=128).story(["cat"], words=200)
    with pytest.raises(ModelError, match="window"):
        writer("gpt2", window=128).write("Say cat. " * 100, ["cat"])
    with pytest.raises(ModelError, match='cannot spell "東京"'):
        writer("t5", "pieces").story(["東京"], words=5)
    assert writer("t5", "pieces").story([{"text": "東京", "forms": ["Bob"]}], words=5).keywords[0].matched == "Bob"


def test_a_window_that_is_nearly_full_still_ends_in_time():
    assert writer("gpt2", window=128).story(["cat@90"], words=(30, 30), beams=4, seed=0).satisfied


@pytest.mark.parametrize("chats", [False, True])
def test_a_seed_fixes_the_text_and_another_changes_it(writer_of, chats):
    story = partial(writer_of(Babbler(chats=chats)).story, ["cat@50"], words=(10, 14), beams=4)
    drawn = story()
    assert story(seed=drawn.seed).text == drawn.text
    assert len({story(seed=seed).text for seed in range(4)}) == 4


@pytest.mark.parametrize("chats", [False, True])
@pytest.mark.parametrize("temperature", [0, 0.7])
def test_drafts_are_distinct_and_numbered_and_the_first_is_the_text_without_n(writer_of, chats, temperature):
    story = partial(writer_of(Babbler(chats=chats)).story, ["cat"], words=(6, 12), seed=1, temperature=temperature)
    drafts = story(n=4, beams=4)
    assert [draft.draft for draft in drafts] == [1, 2, 3, 4]
    assert len({draft.text for draft in drafts}) == 4
    assert drafts[0].text == story(beams=4).text


def test_a_broken_rule_is_never_returned(writer_of, monkeypatch):
    def next_text(*_):
        yield from ()
        return Written("No keyword.", ())

    monkeypatch.setattr(Loop, "next_text", next_text)
    with pytest.raises(KeywrightError, match="broke a rule"):
        writer_of(FakeEngine()).story(["cat"], words=(2, 2))
