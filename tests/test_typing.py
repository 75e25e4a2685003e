"""What an editor and a type checker know of the public calls."""

import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Literal, get_args, get_origin, get_overloads, get_type_hints

import pytest
from mypy import api

import keywright
from keywright import AsyncWriter, InputError, Request, Writer, options
from keywright.rules.request import REQUEST_SCHEMA

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
NO_FIELDS = {"about", "source", "style", "time_limit"}

PROGRAM = """
from typing import assert_type

import keywright
from keywright import Result, Verdict

writer, asynchronous = keywright.Writer(), keywright.AsyncWriter()
shared: keywright.Options = {"avoid": ["best"], "level": "A2"}
assert_type(keywright.story(["cat@50"], words=(50, 54), about="A cat.", model=writer), Result)
assert_type(keywright.summarize("An article.", n=3, time_limit=5), list[Result])
assert_type(keywright.write("Go.", **shared), Result)
assert_type(keywright.check("A cat.", source="A cat."), Verdict)
assert_type(writer.fit("A cat.", keep=["cat"], n=2), list[Result])
assert_type(keywright.ask(["cat"]), str)
assert_type(keywright.answer("A cat.", text="A dog.", keep=["A"], n=1).results, list[Result])
assert_type(keywright.study_aids([], glossary=True, questions=2, level="A2", model=writer), keywright.StudyAids)
keywright.ask(["cat"], per_stroy=8)  # wrong
keywright.answer("A cat.", model="gpt2")  # wrong
keywright.study_aids([], glosary=True)  # wrong
writer.study_aids([], questions="two")  # wrong
keywright.story(["cat"], wrods=50)  # wrong
keywright.summarize("An article.", level="Z9")  # wrong
keywright.write("Go.", avoid="best")  # wrong
keywright.fit("A cat.", sead=1)  # wrong
keywright.check("A cat.", sorce="A cat.")  # wrong
keywright.stroy(["cat"])  # wrong
writer.story(["cat"], model="gpt2")  # wrong
writer.story(["cat"], keep=["cat"])  # wrong
writer.story(["cat"]).txet  # wrong
writer.story(["cat"], n=2).text  # wrong

async def main() -> None:
    assert_type(await asynchronous.story(["cat"], n=2), list[Result])
    await asynchronous.write("Go.", wrods=50)  # wrong
"""
# Other packages would take mypy most of a minute to read, and the public calls show none of their types.
SETTINGS = """
[mypy]
follow_imports = silent
ignore_missing_imports = true
no_site_packages = true
"""


def test_mypy_knows_the_results_and_catches_each_wrong_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(Path(keywright.__file__).parents[1]))
    Path("program.py").write_text(PROGRAM)
    Path("mypy.ini").write_text(SETTINGS)
    report, *_ = api.run(["program.py"])
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"^program.py:(\d+): error", report, re.M))) == wrong, report


def test_the_options_are_the_fields_of_a_request():
    named = {*options.StoryOptions.__annotations__, *options.FitOptions.__annotations__, "n"}
    assert named - NO_FIELDS == set(REQUEST_SCHEMA) - {"keywords", "task", "text"}


def test_the_calls_that_need_no_model_take_the_shared_options_too(tmp_path):
    (tmp_path / "house.toml").write_text('avoid = ["best"]')
    shared = {"style": tmp_path / "house.toml", "time_limit": 5}
    assert "best" in keywright.ask(["cat"], **shared)
    aids = keywright.study_aids(keywright.check("A cat.", ["cat"]), glossary={"cat": "a pet"}, **shared)
    assert aids.glossary == {"cat": "a pet"}


def test_each_option_has_the_type_and_the_choices_of_its_field():
    def in_json(kind):
        origin = get_origin(kind) or kind
        return (JSON_TYPES | {Literal: "string", Mapping: "object"}).get(origin, "array")

    for name, hint in get_type_hints(options.FitOptions).items():
        if name not in NO_FIELDS:
            kinds, described = set(get_args(hint)) - {NoneType}, REQUEST_SCHEMA[name].kind.json
            types = described["type"]
            assert set(map(in_json, kinds)) == ({types} if isinstance(types, str) else set(types)), name
            assert "enum" not in described or kinds == {Literal[tuple(described["enum"])]}, name


@pytest.mark.parametrize("name", ["story", "summarize", "write", "fit", "check"])
def test_each_way_of_making_a_call_takes_the_same_options(name):
    def taken(function):
        last = (get_overloads(function) or [function])[-1]
        (unpacked,) = get_args(get_type_hints(last)["options"])
        return {*inspect.signature(last).parameters, *unpacked.__annotations__} - {"self"}

    own = taken(getattr(Writer, name))
    assert taken(getattr(AsyncWriter, name)) == own
    assert taken(getattr(keywright, name)) == own | options.ModelOptions.__annotations__.keys()


def test_a_request_built_by_hand_is_checked():
    (result,) = Writer().run(Request((keywright.Keyword("cat"),), words=(4, 6), seed=1))
    assert result.request == keywright.parse_request({"keywords": ["cat"], "words": [4, 6], "seed": 1}).to_dict()
    with pytest.raises(InputError, match="reversed"):
        Writer().run(Request((), words=(6, 4)))
