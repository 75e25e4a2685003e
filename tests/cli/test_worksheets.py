"""Formats, word lists and progress, with a writer that needs no model."""

import io
import json
import re
import sys

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keywright
from keywright import ImpossibleRequestError, InputError, ModelError, Result, Step, Writer
from keywright.cli.main import run
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.spreading import spread

WORDS = [f"word{number}" for number in range(61)]


def answer(request, draft=None):
    if any(keyword.text == "unspellable" for keyword in request.keywords):
        raise ModelError("cannot spell it")
    text = f"Tale {request.seed} of \x1b {' and '.join(keyword.text for keyword in request.keywords)}."
    verdict = vars(Rules(request).check(text))
    return Result(**verdict, seed=request.seed, model="fake", revision=None, method="guided", settings={}, version="0",
                  id=request.id, draft=draft)  # fmt: skip


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The requests that reached the writer."""
    requests = []

    def run_one(_, record, progress):
        requests.append(request := parse_request(record))
        for draft in range(1, (request.n or 1) + 1):
            progress(Step(draft, "Once \x1b[2J upon\na time", 0.5))
            if draft == 3:
                raise ModelError("no third draft")
            yield answer(request, request.n and draft)

    def run_many(_, many):
        for request in (plan.request for plan in many):
            requests.append(request)
            try:
                yield [answer(request)]
            except ModelError as error:
                yield error

    monkeypatch.setattr(Writer, "run", run_one)
    monkeypatch.setattr(Writer, "run_many", run_many)
    return requests


@pytest.fixture
def call(capsys):
    return lambda *arguments: (run([str(argument) for argument in arguments]), *capsys.readouterr())


def test_each_command_takes_a_format(call, tmp_path):
    (tmp_path / "a.txt").write_text("Tale 1 is of a cat.")
    for command in (["story"], ["summarize", tmp_path / "a.txt"], ["write", "Say it."]):
        printed = call(*command, "cat", "--seed", 1, "--format", "markdown")
        assert printed == (0, "Tale 1 of \\x1b **cat**.\n", "[4 words, seed 1]\n")


def test_drafts_written_before_a_failure_still_make_a_page(call):
    status, out, err = call("story", "cat", "-n", 3, "--format", "html")
    assert (status, out.count("<!doctype"), out.count("<strong>cat")) == (1, 1, 2)
    assert "no third draft" in err


def test_progress_shows_only_on_a_terminal_and_is_wiped(call, monkeypatch):
    assert "%" not in call("story", "cat")[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    *_, shown, wipe, last = call("story", "cat", "--seed", 1)[2].split("\r")
    assert (shown, wipe, last) == (" 50% Once \\x1b[2J upon a time", " " * len(shown), "[4 words, seed 1]\n")


@settings(max_examples=25)
@given(st.integers(1, 61), st.integers(1, 50))
def test_shares_are_even_and_hold_every_word_once(count, per_story):
    requests = [plan.request for plan in spread({"keywords": WORDS[:count] + WORDS[:1]}, per_story)]
    sizes = [len(request.keywords) for request in requests]
    assert [keyword.text for request in requests for keyword in request.keywords] == WORDS[:count]
    assert max(sizes) <= min(per_story, min(sizes) + 1)
    assert (len(sizes) - 1) * per_story < count


def test_a_list_past_the_limit_makes_one_worksheet_that_its_seed_repeats(call, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    command = ["story", "--keywords-file", tmp_path / "words.txt", "--format", "gapfill"]
    assert "--per-story 8" in call(*command)[2]
    status, out, err = call(*command, "--per-story", 8)
    sheet, key = out.split("Answers")
    assert (status, sheet.count("Word bank"), re.findall(r"word\d+", key)) == (0, 8, WORDS)
    assert call(*command, "--per-story", 8, "--seed", re.search(r"--seed (\d+)", err)[1])[1] == out


def test_the_python_call():
    results = keywright.stories(WORDS[:5], 2, about="At sea.")
    assert [(result.id, len(result.keywords)) for result in results] == [(1, 1), (2, 2), (3, 2)]
    assert len({result.seed for result in results}) == 3
    assert keywright.stories(WORDS[:5], 2, seed=results[0].seed, model=Writer()) == results
    with pytest.raises(ModelError, match=r"story 2 \(unspellable\)"):
        keywright.stories(["cat", "unspellable"], 1)


def test_a_story_that_fails_is_named_and_the_rest_go_on(call):
    status, out, err = call("story", "cat", "unspellable", "dog", "--per-story", 1, "--json")
    assert (status, [json.loads(line)["id"] for line in out.splitlines()]) == (1, [1, 3])
    assert "not written: story 2 (unspellable): cannot spell it" in err


def test_nothing_starts_until_every_story_is_known_to_be_possible(started, call):
    with pytest.raises(ImpossibleRequestError, match=r"story 2 \(fig, storm\)"):
        keywright.stories(["cat", "dog", "fig", "storm"], 2, avoid=["storm"])
    for keywords, per_story in [([], 8), ("cat", 8), (WORDS, 0), (WORDS, 51), (WORDS * 40, 8), ([*WORDS, "!"], 8)]:
        with pytest.raises(InputError):
            keywright.stories(keywords, per_story)
    assert call("story", "--format", "gapfill")[0] == 2
    assert started == []


@pytest.mark.parametrize(
    ("flags", "inflect"),
    [("", False), ("--level A2", True), ("--per-story 8", True), ("--level A2 --per-story 8 --exact-forms", False)],
)
def test_a_class_list_counts_inflections(call, started, tmp_path, flags, inflect):
    (tmp_path / "words.txt").write_text("a.\tForgive\nb.\tMeadow")
    assert call("story", "--keywords-file", tmp_path / "words.txt", *flags.split())[0] == 0
    assert [keyword.text for keyword in started[0].keywords] == ["forgive", "meadow"]
    assert started[0].inflect == inflect


def test_a_worksheet_for_word_has_a_title_and_the_lists_own_definitions(capsysbinary, tmp_path):
    (tmp_path / "words.txt").write_text("1.\tMeadow\n2.\tFragile – Easily broken\n3.\tLantern", encoding="utf-8")
    flags = ["--per-story", "2", "--format", "gapfill-docx", "--title", "Week 3", "--glossary"]
    assert run(["story", "--keywords-file", str(tmp_path / "words.txt"), *flags]) == 0
    lines = [paragraph.text for paragraph in docx.Document(io.BytesIO(capsysbinary.readouterr().out)).paragraphs]
    assert (lines[0], lines[1][:5]) == ("Week 3", "Name:")
    assert lines[lines.index("Glossary") :][1] == "fragile: Easily broken"


@pytest.mark.parametrize("spread", [[], ["--per-story", 1]])
def test_a_sheet_that_cannot_be_made_is_refused_before_writing(call, started, monkeypatch, spread):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for flags, fix in [
        ("--title T", "--format"),
        ("--questions 2", "--format"),
        ("--format html --questions 11", "10"),
        ("--format anki --questions 2", "no passage"),
        ("--format docx", ">"),
    ]:
        status, _, err = call("story", "cat", *spread, *flags.split())
        assert (status, fix in err) == (2, True)
    assert started == []


def test_a_list_from_python_gives_a_glossary(tmp_path):
    (tmp_path / "words.txt").write_text("gull - a sea bird\ntide")
    listed = keywright.read_word_list(tmp_path / "words.txt")
    sheet = keywright.render(keywright.stories(listed.words), "markdown", glossary=listed.definitions)
    assert sheet.endswith("## Glossary\n\n- **gull**: a sea bird\n")
