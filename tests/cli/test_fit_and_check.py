"""`fit` and `check --source`, on tiny models."""

import json
import os
import subprocess
import sys
from pathlib import Path

import docx
import pytest
import tiny_models
from files.test_documents import lines, pdf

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


NOTICES = {
    "a.txt": "Pool\r\n\r\nUnfortunately, the pool is shut for re-\r\npairs.  See https://a.example/b\r\n",
    "a.md": "# Pool\n\nUnfortunately, the **pool** is [shut](/a).\n\n![Map](m.png)\n\n1. It was ~~$20~~ $15.\n",
    "a.html": "<h1>Pool</h1>\n<p>Unfortunately, the <b>pool</b> is <a href='/a'>shut</a>.<!-- Soon. --></p>",
}


@pytest.mark.parametrize("name", NOTICES)
def test_a_document_comes_back_as_itself_with_its_changes_word_by_word(keywright, name):
    Path(name).write_bytes((notice := NOTICES[name]).encode())
    assert keywright("fit", name, "pool", *NO_MODEL)[:2] == (0, notice)

    fitted, call = notice.replace("Unfortunately, the", "The"), ["fit", name, "--avoid", "unfortunately"]
    status, out, err = keywright(*call)
    assert (status, out) == (0, fitted)
    assert "[-Unfortunately,-] [-the-]{+The+} pool is shut" in err

    result = json.loads(keywright(*call, "--json", "-o", f"new-{name}")[1])
    assert (Path(f"new-{name}").read_bytes(), Path(name).read_bytes()) == (fitted.encode(), notice.encode())
    assert (result["text"], result["words"]) == (
        fitted,
        json.loads(keywright("check", f"new-{name}", "--json")[1])["words"],
    )
    edits = [(edit["before"], fitted[edit["start"] : edit["end"]]) for edit in result["changes"][0]["edits"]]
    assert edits == [("Unfortunately,", ""), ("the", "The")]


def test_a_word_document_gets_tracked_changes_and_keeps_its_lists(keywright):
    made = docx.Document()
    made.add_paragraph("The pool is shut on Monday. Thank you for your patience.")
    made.add_paragraph("Thank the guard.", "List Bullet")
    made.save("a.docx")
    assert keywright("fit", "a.docx", "--words", "9-11", "-o", "b.docx")[:2] == (0, "")
    assert docx.Document("b.docx").element.xpath("//w:delText/text()") == [" Thank you for your patience."]
    assert keywright("fit", "a.docx", "--words", "9-11", "--keep", "your patience", "--keep", "Monday")[0] == 1


def test_a_pdf_cannot_be_written_back(keywright):
    Path("a.pdf").write_bytes(pdf(lines(700, DRAFT)))
    status, out, err = keywright("fit", "a.pdf", *NO_MODEL)
    assert (status, out, "cannot be written back" in err) == (0, DRAFT + "\n", True)
    status, _, err = keywright("fit", "a.pdf", "-o", "b.pdf", *NO_MODEL)
    assert (status, "cannot be written back" in err, Path("b.pdf").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt", "dog"], "absent.txt"),
        (["draft.txt", "dog", "--avoid", "dog"], "avoid"),
        (["draft.txt", "dog", "-o", "./draft.txt", "--overwrite"], "is the file being read"),
        (["draft.txt", "dog", "-o", "source.txt"], "--overwrite"),
        (["draft.txt", "dog", "-o", "new.docx"], "ends in .txt"),
        (["draft.txt", "dog", "-o", "no/such/new.txt"], "cannot write"),
        (["draft.txt", "dog", "--keep", "the dog"], "does not hold"),
        (["draft.txt", "--avoid", "door", "--keep", "by the door"], "span to keep"),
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


def test_a_copied_sentence_passes_and_a_dropped_hedge_fails_whatever_the_model_says(keywright, tmp_path, monkeypatch):
    Path("source.txt").write_text("The plan is expected to save money. She denies this.")
    Path("draft.txt").write_text("The plan will save money.")
    assert keywright("check", "draft.txt", "--source", "source.txt")[0] == 1
    monkeypatch.setenv("KEYWRIGHT_TESTER", tiny_models.save_answering(tmp_path / "doubter", "No"))
    Path("draft.txt").write_text("She denies this.")
    assert keywright("check", "draft.txt", "--source", "source.txt")[0] == 0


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


def test_plain_text_is_not_written_under_the_name_of_a_word_file(keywright):
    Path("draft").write_text(DRAFT)
    status, _, err = keywright("fit", "draft", "-o", "new.docx", *NO_MODEL)
    assert (status, "does not end in .docx" in err, Path("new.docx").exists()) == (2, True, False)
