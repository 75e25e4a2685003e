"""`fit` and `check --source`, on tiny models."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tiny_models

from keywright import check
from keywright.rules.parsing import parse_request
from keywright.web.command import shell_command

DRAFT = "The cat sat by the door. Then it ran."
SOURCE = "Rain fell all day. The cat sat by the door for 5 hours. Then it ran away."
NO_MODEL = ["-m", "./no/such/folder"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft.txt").write_text(DRAFT)
    Path("source.txt").write_text(SOURCE)


def test_a_text_that_fits_already_comes_back_without_a_model(keywright):
    status, out, _ = keywright("fit", "draft.txt", "cat@start", "--words", "9-9", "--json", *NO_MODEL)
    assert (status, json.loads(out)["text"], json.loads(out)["changes"]) == (0, DRAFT, [])


def test_fit_prints_the_text_and_notes_its_changes(keywright):
    status, out, err = keywright("fit", "draft.txt", "cat", "dog@end", "--words", "10-12", "--seed", 1)
    assert status == 0
    assert check(out, ["cat", "dog@end"], words=(10, 12)).satisfied
    assert out.startswith("The cat sat by the door.")
    assert re.search(r"\{\+[^+]*dog", err, re.IGNORECASE)
    assert Path("draft.txt").read_text() == DRAFT


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt", "dog"], "absent.txt"),
        (["draft.txt", "dog", "--avoid", "dog"], "avoid"),
        (["draft.txt", "dog", "--method", "sample"], "cannot fit"),
    ],
)
def test_a_wrong_fit_is_refused_before_a_model_loads(keywright, arguments, message):
    status, out, err = keywright("fit", *arguments, *NO_MODEL)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_pages_copied_command_fits_its_text():
    text = "It's the cat's $5 \"toy\".\n\nThen it ran."
    command = shell_command(parse_request({"task": "fit", "text": text, "keywords": ["cat"], "words": [8, 8]}))
    assert "| keywright fit - cat " in command
    program = f'keywright() {{ "{sys.executable}" -m keywright "$@"; }}\n{command}'
    assert subprocess.run(["sh", "-c", program], capture_output=True, text=True, check=True).stdout == text


def test_check_gives_each_sentence_its_evidence(keywright):
    status, out, _ = keywright("check", "draft.txt", "--source", "source.txt", "--json")
    claims = json.loads(out)["claims"]
    assert (status, [claim["supported"] for claim in claims]) == (0, [True, True])
    assert [DRAFT[claim["start"] : claim["end"]] for claim in claims] == ["The cat sat by the door.", "Then it ran."]
    assert SOURCE[slice(*claims[1]["evidence"])] == "Then it ran away."
    assert (
        "supported: Then it ran.\n  source: Then it ran away.\n"
        in keywright("check", "draft.txt", "--source", "source.txt")[1]
    )


def test_check_fails_on_an_unsupported_sentence(keywright, tmp_path, monkeypatch):
    monkeypatch.setenv("KEYWRIGHT_TESTER", tiny_models.save_answering(tmp_path / "doubter", "No"))
    status, out, _ = keywright("check", "draft.txt", "--source", "source.txt")
    assert status == 1
    assert "UNSUPPORTED: Then it ran." in out


def test_check_fails_on_a_number_that_the_source_lacks(keywright):
    Path("draft.txt").write_text("The cat sat for 6 hours.")
    status, out, _ = keywright("check", "draft.txt", "--source", "source.txt")
    assert status == 1
    assert 'not met: the number "6"' in out


def test_only_one_file_can_be_standard_input(keywright):
    assert keywright("check", "-", "--source", "-")[0] == 2


def test_check_makes_a_worksheet_of_any_text_without_a_model(keywright):
    status, out, err = keywright("check", "draft.txt", "door", "cat", "--format", "gapfill", *NO_MODEL)
    assert (status, err, out.count("___") > 1) == (0, "", True)
    assert "The cat" not in out
    status, out, err = keywright("check", "draft.txt", "cat", "dog", "--format", "markdown", *NO_MODEL)
    assert (status, out) == (1, DRAFT.replace("cat", "**cat**") + "\n")
    assert "dog" in err
    assert keywright("check", "draft.txt", "--format", "gapfill")[0] == 2
