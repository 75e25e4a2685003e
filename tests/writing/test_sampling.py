from math import log

import numpy as np
from fake_engine import FakeEngine
from writing.scripted import Scripted, bigrams

from keywright.writing.jobs import run_alone
from keywright.writing.sampling import sample_text
from keywright.writing.settings import SampleSettings


def sampled(following, most_tokens=20, **settings):
    """`following` holds the odds of each next character after each one."""
    engine = bigrams(lambda last: {piece: log(odds) for piece, odds in following.get(last, {"": 1}).items()})
    start, settings = engine.start(engine.encode(":")), SampleSettings(temperature=0, **settings)
    return run_alone(sample_text(engine, start, settings, most_tokens, np.random.default_rng(0)))


def test_sampling_enforces_nothing_and_says_so(writer_of):
    writer = writer_of(FakeEngine())
    result = writer.story(["lighthouse"], words=10, method="sample", seed=3)
    assert (result.method, result.satisfied, result.faults[0].rule) == ("sample", False, "keyword")
    assert writer.story(["lighthouse"], words=10, method="sample", seed=3).text == result.text
    assert writer.story(["lighthouse"], words=10, method="sample", seed=4).text != result.text


def test_beams_find_the_likelier_text_behind_a_less_likely_start():
    following = {":": {"a": 0.6, "b": 0.4}, "a": {"x": 0.4, "y": 0.3, "z": 0.3}, "b": {"w": 1}}
    assert (sampled(following), sampled(following, beams=2)) == ("ax", "bw")


def test_a_length_penalty_favours_the_longer_text():
    following = {":": {"a": 0.6, "b": 0.4}, "b": {"c": 1}, "c": {"d": 1}}
    assert [sampled(following, beams=2, length_penalty=power) for power in (0, 1)] == ["a", "bcd"]


def test_a_text_has_at_least_min_tokens_and_is_cut_at_the_most():
    following = {":": {"a": 1}, "a": {"": 0.9, "a": 0.1}}
    assert [sampled(following, min_tokens=least, most_tokens=5) for least in (0, 3, 9)] == ["a", "aaa", "aaaaa"]


def test_a_run_of_tokens_is_not_repeated():
    following = {":": {"a": 1}, "a": {"b": 0.9, "c": 0.1}, "b": {"a": 1}}
    assert sampled(following, most_tokens=6) == "ababab"
    assert sampled(following, no_repeat_ngram=2) == "abac"


def test_a_summary_can_copy_a_name_from_its_document(writer_of):
    engine = Scripted(lambda message: "Okonkwo won.")
    result = writer_of(engine).summarize("Okonkwo won the race on Monday.", method="sample")
    assert result.settings["no_repeat_ngram"]
    assert result.text == "Okonkwo won."


def test_a_plain_model_stops_at_the_end_of_its_line():
    assert sampled({":": {"a": 1}, "a": {"\n": 1}, "\n": {"b": 1}}) == "a"
