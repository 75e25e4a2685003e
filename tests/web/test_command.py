"""A real shell reads each command, and the real command line reads what the shell hands over."""

import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keywright import Writer
from keywright.cli.main import run
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan
from keywright.web.command import shell_command

# Stands in for the program: prints its arguments, then its input, each ended by NUL.
ECHO = """keywright() { printf '%s\\0' "$@"; cat; }\n"""
AWKWARD = [
    "it's",
    'say "hi"',
    "$HOME",
    "`echo a`",
    "$(echo a)",
    "a; b",
    "a\\",
    "50%s",
    "a*",
    "~a",
    "#1",
    "Zoë 🎻",
    "a!",
]
BEYOND_FLAGS = ["-ish", "--seed", "Paris, Texas", "a@5", "a@500"]


class Reached(BaseException):
    pass


def repeated(command, folder):
    done = subprocess.run(["sh", "-c", ECHO + command], input=b"", capture_output=True, check=True, cwd=folder)
    *arguments, piped = done.stdout.decode().split("\0")
    if arguments[0] == "batch":
        assert arguments[1] == "-"
        return parse_request(json.loads(piped))

    def stop(self, request, *_, **__):
        raise Reached(request.request.to_dict() if isinstance(request, Plan) else request)

    (folder / "input").write_text(piped, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, (folder / "input").open() as stdin, pytest.raises(Reached) as reached:
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(Writer, "run", stop)
        run(arguments)
    (request,) = reached.value.args
    return parse_request(request) if isinstance(request, dict) else request


phrases = st.sampled_from(AWKWARD * 3 + BEYOND_FLAGS)
bannable = phrases.filter(lambda phrase: phrase != "-ish")  # which would be refused as a wildcard
passages = st.tuples(phrases, st.sampled_from([" "] * 4 + ["\n"] * 4 + ["\r\n", "\t", "\x1b[2J"]), phrases).map("".join)
positions = st.sampled_from([None, None, None, [30, 40], [90, 100], [95, 100], "start", [0, 100], [12.5, 40]])
tasks = st.one_of(
    st.fixed_dictionaries({}, optional={"prompt": passages, "facts": passages, "allow_new": st.booleans()}),
    st.fixed_dictionaries({"task": st.just("text"), "prompt": passages}),
    st.fixed_dictionaries({"task": st.just("summary"), "document": passages, "allow_new": st.booleans()}),
)
rules = st.fixed_dictionaries(
    {"keywords": st.lists(st.fixed_dictionaries({"text": phrases, "position": positions}), max_size=3)},
    optional={"avoid": st.lists(bannable, max_size=2), "begin": phrases, "words": st.sampled_from([50, [7, 7]])},
)


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
class TestThroughAShell:
    @settings(max_examples=120, derandomize=True, deadline=None)
    @given(tasks, rules)
    def test_any_text_comes_through(self, tmp_path_factory, task, rule):
        request = parse_request(task | rule | {"seed": 0})
        command = shell_command(request)
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", command)
        assert repeated(command, tmp_path_factory.getbasetemp()) == request

    @pytest.mark.parametrize(
        ("record", "name"),
        [
            (dict.fromkeys(["ordered", "inflect", "any_case", "unranked", "allow_obscene", "headline"], True), "story"),
            ({"n": 1, "seed": 2**63 - 1, "effort": "best", "max_chars": 160, "max_uses": 1, "begin": "Once"}, "story"),
            ({"temperature": 0, "top_k": 5, "top_p": 0.00001, "beams": 2}, "story"),
            ({"level": 9, "min_uses": 2, "avoid": ["!", "sparkl*"], "method": "sample", "max_tokens": 9}, "story"),
            ({"task": "text", "prompt": "Describe it.", "facts": "steel; 750 ml", "allow_new": True}, "write"),
            ({"task": "fit", "text": "It's a\nviolin.", "facts": "a violin", "words": [3, 5]}, "fit"),
            ({"task": "fit", "text": "A violin.", "document": "An old violin."}, "batch"),
            ({"avoid": ["best; cheap"]}, "batch"),
            ({"task": "summary", "document": "A violin."}, "summarize"),
            ({"task": "summary", "document": "A \ufb01ne violin."}, "batch"),
            ({"task": "summary", "document": "<html><body><p>A violin.</p></body></html>"}, "batch"),
            ({"method": "pplm", "attribute": "pop", "step_size": 0.1, "cache_window": 0}, "story"),
            ({"keywords": [{"text": "forgive", "forms": ["forgave"], "weight": 0, "max_uses": 2}]}, "batch"),
            ({"task": "summary", "document": "A violin.", "prompt": "Briefly."}, "batch"),
        ],
    )
    def test_every_setting_comes_through(self, tmp_path, record, name):
        request = parse_request({"keywords": ["violin@50"]} | record)
        command = shell_command(request)
        assert f"keywright {name} " in command
        assert repeated(command, tmp_path) == request


def test_it_reads_as_a_person_would_type_it():
    request = parse_request({"keywords": ["old dog@10", "violin@20-50"], "words": "50-54", "seed": 1, "id": "a"})
    assert shell_command(request, model="my model", device="cpu") == (
        "keywright story 'old dog@10' violin@20-50 --words 50-54 --seed 1 --model 'my model' --device cpu"
    )
