from functools import cache

import pytest
import tiny_models
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from request_strategies import ENTANGLED, OTHER_SCRIPTS, SEPARATE, requests

import keywright
from keywright import InputError, KeywrightError, ModelError, Writer
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan


@cache
def writer(kind="llama", family="bytes", window=1024):
    return Writer(tiny_models.network(kind, family, window), tiny_models.tokenizer(family))


def is_feasible(record):
    try:
        return bool(plan(parse_request(record)))
    except InputError:
        return False


@pytest.mark.parametrize(
    ("kind", "family"), [("llama", "bytes"), ("gpt2", "fallback"), ("bart", "bytes"), ("t5", "fallback")]
)
@settings(max_examples=50)
@given(
    record=requests(SEPARATE + ENTANGLED + OTHER_SCRIPTS, most_keywords=5),
    avoid=st.lists(st.sampled_from(["a", "the cat", "then", "red cat", "ice, cream", "s", "cat art"]), max_size=3),
    beams=st.sampled_from([1, 2, 6]),
    temperature=st.sampled_from([0, 0.7, 3]),
)
def test_every_feasible_request_comes_back_satisfied(kind, family, record, avoid, beams, temperature):
    record = record | {"avoid": avoid, "beams": beams, "temperature": temperature}
    assume(is_feasible(record))
    (result,) = writer(kind, family).run(record)
    assert keywright.check(result.text, **record).faults == ()


def test_a_seed_fixes_the_text_and_another_changes_it():
    drawn = writer().story(["cat@50"], words=12)
    assert writer().story(["cat@50"], words=12, seed=drawn.seed).text == drawn.text
    assert len({writer().story(["cat@50"], words=12, seed=seed).text for seed in range(4)}) == 4


@pytest.mark.parametrize("temperature", [0, 0.7])
def test_drafts_are_distinct_and_numbered(temperature):
    options = {"words": 8, "seed": 1, "temperature": temperature}
    drafts = writer().story(["cat"], n=3, **options)
    assert [draft.draft for draft in drafts] == [1, 2, 3]
    assert len({draft.text for draft in drafts}) == 3
    assert drafts[0].text == writer().story(["cat"], **options).text


def test_the_model_chooses_where_a_keyword_goes():
    """A network that wants "cat" only after "the" gets it there, wherever in the text that is."""
    network, tokenizer = tiny_models.cat_after_the(the=0.0, cat=-4.0), tiny_models.tokenizer()
    results = [Writer(network, tokenizer).story(["cat@20-90"], words=20, seed=seed) for seed in range(6)]
    assert all(result.text[: result.keywords[0].start].endswith("the ") for result in results)
    assert len({result.keywords[0].word for result in results}) > 2


def test_a_text_that_is_all_keywords():
    words = [f"w{number}" for number in range(50)]
    assert writer(window=4096).story(words, words=(50, 50), ordered=True, beams=2, seed=0).satisfied


def test_a_window_that_is_nearly_full_still_ends_in_time():
    assert writer("gpt2", window=128).story(["cat@90"], words=(30, 30), seed=0).satisfied


def test_a_model_that_cannot_serve_says_why():
    with pytest.raises(ModelError, match="window"):
        writer("gpt2", window=128).story(["cat"], words=200)
    with pytest.raises(ModelError, match="window"):
        writer("gpt2", window=128).write("Say cat. " * 100, ["cat"])
    with pytest.raises(ModelError, match='cannot spell "東京"'):
        writer("t5", "pieces").story(["東京"], words=5)
    assert writer("t5", "pieces").story([{"text": "東京", "forms": ["Bob"]}], words=5).keywords[0].matched == "Bob"


def test_a_broken_rule_is_never_returned(monkeypatch):
    monkeypatch.setattr("keywright.writing.guided._tidy", lambda _: "No keyword.")
    with pytest.raises(KeywrightError, match="broke a rule"):
        writer().story(["cat"], words=(2, 2))
