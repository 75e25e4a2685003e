import json
import signal
import subprocess
import sys

import pytest

from keywright.cli.main import COMMANDS


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_text_goes_to_stdout_and_the_seed_to_stderr(keywright, tiny_folder):
    status, out, err = keywright("story", "cat@50", "--words", "10-12", "dog", "-m", tiny_folder)
    seed = err.split("seed ")[1].strip("]\n")
    again = keywright("story", "cat@50", "dog", "--words", "10-12", "-m", tiny_folder, "--seed", seed, "--json")
    (result,) = records(again[1])
    assert (status, result["text"], result["satisfied"]) == (0, out.strip(), True)
    assert {"version", "revision", "model", "method", "settings"} <= set(result)


def test_keywords_are_coloured_on_a_terminal(keywright, tiny_folder, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;36mBob\x1b[0m" in keywright("story", "Bob", "--words", 5, "-m", tiny_folder)[1]


def test_summarize_and_write(keywright, tiny_folder, tmp_path):
    (tmp_path / "a.txt").write_text("The cats sat down on the ice, and then the ice melted.\r\n", encoding="utf-8-sig")
    # A random model's words may be refused as unsupported, which is not what this tests.
    for command in (["summarize", tmp_path / "a.txt", "--allow-new"], ["write", "Say it."]):
        status, out, _ = keywright(*command, "cat@start", "--words", 8, "-n", 2, "-m", tiny_folder, "--json")
        assert (status, [result["draft"] for result in records(out)]) == (0, [1, 2])


def test_check(keywright, tmp_path):
    draft = tmp_path / "draft.txt"
    draft.write_text("The best violin played for 5,000.")
    assert keywright("check", draft, "violin@30", "--words", "6-6", "--avoid", "5")[0] == 0
    status, out, _ = keywright("check", draft, "violin@end", "--avoid", "storm,best", "--avoid", "5,000", "played")
    assert (status, out.count("not met")) == (1, 4)
    assert "put keywords before" in keywright("check", draft, "--avoid", "storm", "violin")[2]


@pytest.mark.parametrize(
    ("typed", "slip"),
    [
        (["violin@30%"], True),
        (["cat@10 violin@50"], True),
        (["cat,", "dog"], True),
        (["--words", "50", "54"], True),
        (["me@example.org", "violin@30", "5", "--words", "50"], False),
    ],
)
def test_a_likely_slip_is_pointed_out(keywright, tmp_path, typed, slip):
    (tmp_path / "draft.txt").write_text("A cat.")
    assert ("note:" in keywright("check", tmp_path / "draft.txt", *typed)[2]) == slip


def test_a_file_that_is_not_text_is_refused(keywright, tmp_path):
    (tmp_path / "wide.txt").write_text("A cat.", encoding="utf-16-le")  # without its mark
    for name, message in [("wide.txt", "UTF-8"), ("absent\x1b[2J.txt", "absent\\x1b[2J.txt")]:
        status, _, err = keywright("check", tmp_path / name, "cat")
        assert status == 2
        assert message in err


def test_batch_goes_on_past_bad_rows_and_keeps_the_order(keywright, tiny_folder, tmp_path):
    requests, results = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    requests.write_text(
        '{"id": "a", "keywords": ["cat"]}\n\n{"id": "b", "keyword": []}\n{oops\n'
        '{"id": "c", "keywords": ["a b c"], "words": 2}\n{"id": "d", "keywords": [], "words": 1000}\n'
        '{"id": "e", "keywords": ["dog"], "words": [3, 3]}\n'
    )
    status, _, err = keywright("batch", requests, "-o", results, "--words", "6-6", "-m", tiny_folder)
    written = records(results.read_text(encoding="utf-8"))
    assert status == 1
    assert [record["id"] for record in written] == ["a", "b", None, "c", "d", "e"]
    assert [record.get("words") for record in written] == [6, None, None, None, None, 3]
    assert all(set(record) == {"id", "error"} for record in written[1:-1])
    assert "line 4: not valid JSON" in err


def test_batch_loses_no_file(keywright, tiny_folder, tmp_path):
    requests, results = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    requests.write_text('{"keywords": ["cat"], "words": 4}\n')
    results.write_text("earlier work\n")
    assert keywright("batch", requests, "-o", results, "-m", tiny_folder)[0] == 2
    assert keywright("batch", requests, "-o", requests, "--overwrite", "-m", tiny_folder)[0] == 2
    assert keywright("batch", requests, "-o", results, "--overwrite", "-m", "./no/such/folder")[0] == 2
    assert results.read_text() == "earlier work\n"
    assert keywright("batch", requests, "-o", results, "--overwrite", "-m", tiny_folder)[0] == 0
    assert len(records(results.read_text(encoding="utf-8"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gives_one_message(keywright, tiny_folder, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"keywords": [], "words": 2}\n')
    status, _, err = keywright("batch", tmp_path / "in.jsonl", "-o", "/dev/full", "-m", tiny_folder)
    assert (status, err) == (1, "keywright: No space left on device; free some space and run this again\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--help"], 0),
        *(([command, "--help"], 0) for command in COMMANDS),
        (["story", ""], 2),
        (["story", "cat@50", "--words", "3-3"], 2),
        (["check", "-", "cat"], 0),
        (["summarize", "-", "dog"], 2),
    ],
)
def test_help_checks_and_refusals_do_not_import_torch(arguments, status):
    command = [sys.executable, "-X", "importtime", "-m", "keywright", *arguments]
    done = subprocess.run(command, input="A cat.", capture_output=True, text=True)
    assert done.returncode == status
    assert "torch" not in {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_ctrl_c_leaves_no_traceback_and_whole_lines(tiny_folder, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"keywords": ["cat"], "words": 10}\n' * 5000)
    command = [sys.executable, "-m", "keywright", "batch", tmp_path / "in.jsonl", "-m", tiny_folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        first = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest, err = process.stdout.read(), process.stderr.read()
    assert (process.returncode, err.strip()) == (130, "keywright: interrupted")
    assert all(record["satisfied"] for record in records(first + rest))


def test_slips_with_files_name_their_fix(keywright, tmp_path):
    (tmp_path / "words.txt").write_text("Paris\nLondon\n")
    (tmp_path / "table.csv").write_text("id,text\n1,A cat.\n")
    assert "--any-case" in keywright("check", tmp_path / "table.csv", "--keywords-file", tmp_path / "words.txt")[2]
    assert 'no "keywords" column' in keywright("evaluate", tmp_path / "table.csv", tmp_path / "table.csv")[2]
