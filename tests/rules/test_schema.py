import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keywright
from keywright import InputError
from keywright.batch.cells import cell_value
from keywright.batch.columns import Columns
from keywright.cli.options import add_keywords, add_writing_flags, request_fields
from keywright.files.workbooks import Row
from keywright.rules.parsing import parse_request
from keywright.rules.request import KEYWORD_SCHEMA, REQUEST_SCHEMA

NEW_RULES = """
    sentences: Annotated[tuple[int, int] | None, Spec(kinds.lengths(99), "how many sentences", "rules")] = None
    no_digits: Annotated[bool, Spec(SWITCH, "spell numbers out", "rules")] = False
    names: Annotated[tuple[str, ...], Spec(kinds.list_of(_PHRASE, "name", 9), "the cast", "rules", slots=True)] = ()
"""
EVERY_EDGE = """
import argparse, shlex
from keywright.batch.columns import Columns
from keywright.cli.options import add_keywords, add_rule_flags, request_fields
from keywright.files.workbooks import Row
from keywright.rules.parsing import parse_request
from keywright.web import openapi
from keywright.web.command import shell_command

record = {"keywords": [{"text": "cat"}], "sentences": [2, 3], "no_digits": True, "names": ["Ann", "Bo"]}
request = parse_request(record)
assert (request.sentences, request.no_digits, request.names) == ((2, 3), True, ("Ann", "Bo"))
assert request.to_dict() == record

columns = Columns(["keywords", "Sentences", "No digits", "names", "hero"], {})
assert parse_request(columns.record(Row(2, ["cat", "2 to 3", "yes", "{hero}; Bo", "Ann"]))) == request

command = shell_command(request)
assert command == "keywright story cat --sentences 2-3 --no-digits --names Ann --names Bo", command
parser = argparse.ArgumentParser()
add_keywords(parser)
add_rule_flags(parser)
assert parse_request(request_fields(parser.parse_args(shlex.split(command)[2:]))) == request
assert "spell numbers out" in parser.format_help()

app = argparse.Namespace(openapi=dict)
openapi.add_components(app, needs_token=False)
described = app.openapi()["components"]["schemas"]["Request"]["properties"]
assert described["no_digits"] == {"type": "boolean", "description": "Spell numbers out."}
"""


def test_a_field_added_to_the_schema_alone_reaches_every_edge(tmp_path):
    package = tmp_path / "keywright"
    shutil.copytree(Path(keywright.__file__).parent, package, ignore=shutil.ignore_patterns("*.safetensors"))
    schema = package / "rules" / "request.py"
    before, mark, after = schema.read_text(encoding="utf-8").partition("\n    decoding: Decoding =")
    schema.write_text(before + NEW_RULES + mark + after, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", EVERY_EDGE], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


PLAUSIBLE = ["cat", "cat@30", "a b@20-50", "3-5", "end", "!", "a*", " ", "b1", "fit", "pplm", "fast", "pop", "summary"]
scalars = st.one_of(st.sampled_from(PLAUSIBLE), st.integers(-1, 12), st.booleans(), st.none())
odd_scalars = st.one_of(st.integers(), st.floats(), st.text(st.characters(), max_size=6))
keyword_objects = st.builds(
    lambda more: {"text": "cat", **more},
    st.dictionaries(st.sampled_from(list(KEYWORD_SCHEMA)), scalars | odd_scalars | st.lists(scalars), max_size=2),
)
values = st.one_of(scalars, odd_scalars, st.lists(scalars | odd_scalars | keyword_objects, max_size=2))
records = st.builds(
    lambda keywords, more: {"keywords": keywords, **more},
    st.lists(keyword_objects | st.just("dog@5"), max_size=1),
    st.dictionaries(st.sampled_from([*REQUEST_SCHEMA, "other"]), values, max_size=2),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(records)
def test_a_record_is_refused_or_survives_being_stored(record):
    try:
        request = parse_request(record)
    except InputError:
        return
    again = parse_request(json.loads(json.dumps(request.to_dict(), allow_nan=False)))
    assert (again, hash(again)) == (request, hash(request))


def test_a_resolved_request_has_its_lengths_and_seed_but_no_document():
    record = {"keywords": ["mug@start"], "task": "summary", "document": "A mug.", "reference": "Mug."}
    request = parse_request(record, {"inflect": True, "top_k": 0})
    resolved = request.resolved((3, 4), 0)
    assert not {"document", "reference"} & set(resolved)
    assert parse_request(record | resolved) == replace(request, words=(3, 4), seed=0)


@pytest.mark.parametrize(
    ("typed", "avoided"),
    [
        (["best; cheap"], ["best", "cheap"]),
        (["['best', 'cheap']"], ["best", "cheap"]),
        (["5,000, storm"], ["5,000", "storm"]),
        (['"Paris, Texas"'], ["Paris, Texas"]),
        (["!", ";", "—", "sparkl*"], ["!", ";", "—", "sparkl*"]),
    ],
)
def test_flags_and_cells_read_a_list_alike(typed, avoided):
    parser = argparse.ArgumentParser()
    add_keywords(parser)
    add_writing_flags(parser)
    assert request_fields(parser.parse_args(["cat", "--avoid", *typed]))["avoid"] == avoided
    columns = Columns(["keywords", "avoid"], {})
    assert [item for cell in typed for item in columns.record(Row(2, ["cat", cell]))["avoid"]] == avoided


def test_a_cell_may_hold_keyword_objects():
    assert cell_value("keywords", '["cat", {"text": "run", "min_uses": 2}]') == ["cat", {"text": "run", "min_uses": 2}]
    assert cell_value("keywords", "[]") == []
    with pytest.raises(InputError, match="not JSON"):
        cell_value("keywords", '[{"text": run}]')


def test_facts_take_slots_from_a_flag_or_a_cell():
    columns = Columns(["keywords", "Size", "Facts", "Level"], {"facts": "{size}; steel"})
    assert columns.record(Row(2, ["mug", "1 l", "", "8"])) == {"keywords": ["mug"], "facts": "1 l; steel", "level": "8"}
    assert columns.record(Row(2, ["mug", "1 l", "holds {Size}", ""]))["facts"] == "holds 1 l"


def test_a_text_column_is_carried_and_only_a_fit_reads_it():
    columns = Columns(["keywords", "task", "Text", "minutes", "texts", "factors"], {})
    assert columns.carried_names == ["Text", "minutes", "texts", "factors"]
    assert columns.fields == {"keywords": "keywords", "task": "task", "Text": "text"}
    texts = [parse_request(columns.record(Row(2, ["mug", task, "Mine.", "", "", ""]))).text for task in ("", "Fit")]
    assert texts == [None, "Mine."]
    assert Columns(["keywords", "text"], {}).fields == {"keywords": "keywords"}
