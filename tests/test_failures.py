"""How a call says what is wrong."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import keywright
from keywright import InputError, KeywrightError, ModelError, NoTextError, Writer, errors
from keywright.rules.request import REQUEST_SCHEMA
from keywright.web.replies import Refusal
from keywright.writing.claims import claim_faults

LEAD = "  The ﬁne cafe\u0301\u00ad \n\n is  open.\n"  # which is longer, and also shorter, than its normalized form


@pytest.mark.parametrize(
    ("text", "keywords", "options", "blamed"),
    [
        ("A cat sat.", ["dog"], {"words": 50}, {"keyword": None, "length": None}),
        ("A Cat sat.", ["cat@start"], {}, {"position": "Cat"}),
        ("A cat met a dog.", ["dog", "cat"], {"ordered": True}, {"order": "cat"}),
        ("A cat, a Cat, a CAT.", ["cat"], {"max_uses": 1}, {"uses": "Cat"}),
        ("Dr. Lee met LEE.", [{"text": "dr. lee", "forms": ["lee"]}], {"max_uses": 1}, {"uses": "LEE"}),
        ("A cat.", ["cat"], {"min_uses": 2}, {"uses": None}),
        ("It is world\n class.", [], {"avoid": ["world-class"]}, {"avoid": "world\n class"}),
        ("It is so good!", [], {"avoid": ["!"]}, {"avoid": "!"}),
        ("It is ubiquitous.", ["fine", "café"], {"level": "A1"}, {"level": "ubiquitous"}),
        ("It is big, too big.", [], {"known": ["fine", "café", "open"]}, {"known": "big"}),
        ("It sold tea.", [], {"tense": "present"}, {"tense": "sold"}),
    ],
)
def test_a_fault_points_at_the_words_to_blame(text, keywords, options, blamed):
    text = LEAD + text
    faults = keywright.check(text, keywords, **options).faults
    assert {fault.rule: fault.end and text[fault.start : fault.end] for fault in faults} == blamed


def test_the_faults_of_a_list_point_into_the_whole_text():
    text = "• A cat sat.\n• The best cat.\n• A dog.\n• A cat sat!"
    faults = keywright.check(text, ["cat"], items=4, each=True, avoid=["best"]).faults
    assert [text[fault.start : fault.end] for fault in faults] == ["A cat sat!", "best", "A dog."]


def test_an_unsupported_claim_and_an_unknown_number_are_pointed_at():
    text = "A cat sat. It had 9 lives."
    verdict = keywright.check(text, source="A cat sat.")
    faults = {*verdict.faults, *claim_faults(text, [replace(verdict.claims[1], supported=False)])}
    assert {fault.rule: text[fault.start : fault.end] for fault in faults} == {
        "source": "9",
        "claim": "It had 9 lives.",
    }


def test_every_failure_is_of_one_of_the_two_kinds():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(keywright.__file__).parent.rglob("*.py"))
    assert not re.findall(r"\bKeywrightError\((?!Exception\))", source)
    assert set(KeywrightError.__subclasses__()) == {InputError, ModelError}


@pytest.mark.parametrize("name", sorted({*REQUEST_SCHEMA, "source", "style", "time_limit"} - {"text"}))
def test_an_option_of_any_wrong_type_is_an_input_error(name):
    for value in (object(), b"cat", [[]], {1: {2}}, float("inf") * 0):
        with pytest.raises(InputError):
            keywright.check("A cat.", **{name: value})


@pytest.mark.parametrize("name", ["model", "device", "endpoint", "local_model"])
def test_so_is_a_model_of_any_wrong_type(name):
    for value in (object(), b"cat", [], 7):
        with pytest.raises(InputError):
            keywright.story(["cat"], **{name: value})
        with pytest.raises(InputError):
            Writer(**{name: value}).story(["cat"])


@pytest.mark.parametrize(
    ("error", "exit_status", "http_status"),
    [
        (InputError("wrong"), 2, 422),
        (ModelError("its window is too short"), 1, 422),
        (NoTextError("no text was found"), 1, 500),
        (errors.MissingExtraError("this", "nltk", "pplm"), 1, 500),
    ],
)
def test_each_kind_has_its_statuses(error, exit_status, http_status):
    assert (error.exit_status, Refusal.of(error).status) == (exit_status, http_status)
