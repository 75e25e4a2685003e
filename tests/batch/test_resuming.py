import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest
from filelock import FileLock

from keywright.cli.main import run
from keywright.files.tables import read_table

OUTPUTS = ["out.jsonl", "out.csv", "out.tsv", "out.xlsx"]
REQUESTS = 'id,keywords,n,note\na,cat,,"two\nlines"\nb,,,\nc,dog,3,\nd,cat,2,\n'
ROWS = ["a", "b", "c1", "c2", "c3", "d1", "d2"]


@pytest.fixture(autouse=True)
def requests(batch):
    Path("in.csv").write_text(REQUESTS)


def rows(name):
    if name.endswith(".jsonl"):
        records = map(json.loads, Path(name).read_text(encoding="utf-8").splitlines())
    else:
        records = (row for _, row in read_table(Path(name), ["id", "text"]))
    return [f"{record['id']}{record.get('draft', '')}" for record in records]


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
@pytest.mark.parametrize("name", OUTPUTS)
def test_the_same_command_goes_on_where_it_stopped(batch, name, flags):
    runs = [batch("in.csv", "-o", name, *flags, stop_after=1) for _ in range(3)]
    assert [[request.id for request in done.asked] for done in runs] == [["a"], ["c"], ["d"]]
    assert (runs[-1].status, rows(name)) == (1, ROWS)
    assert "3 of 4 requests answered" in runs[-1].err


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_kill_in_the_middle_of_any_write_loses_and_doubles_nothing(batch, name):
    output, journal = Path(name), Path(f"{name}.journal")
    batch("in.csv", "-o", name, stop_after=1)
    short_output, short_journal = output.read_bytes(), journal.read_bytes()
    batch("in.csv", "-o", name, stop_after=1)
    long_output, long_journal = output.read_bytes(), journal.read_bytes()
    moments = [(short_output, long_journal[:size]) for size in range(len(short_journal), len(long_journal), 150)]
    moments += [(long_output[:size], long_journal) for size in range(1, len(long_output), 47)]
    moments += [(short_output, long_journal[:-1]), (long_output + b'{"id": "d", "te', long_journal)]
    for written, noted in moments:
        output.write_bytes(written)
        journal.write_bytes(noted)
        assert batch("in.csv", "-o", name).status == 1
        assert rows(name) == ROWS
        assert output.read_bytes().startswith(long_output if noted == long_journal else short_output)


@pytest.mark.parametrize("moment", ["keywright.batch.outputs.write_sheet", "keywright.batch.outputs._digest"])
def test_a_workbook_that_was_not_completed_is_made_from_the_journal(batch, monkeypatch, moment):
    with monkeypatch.context() as patched:
        patched.setattr(moment, lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            batch("in.csv", "-o", "out.xlsx")
    assert (batch("in.csv", "-o", "out.xlsx").asked, rows("out.xlsx")) == ([], ROWS)


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_finished_job_is_left_alone_unless_it_is_removed_or_overwritten(batch, name):
    batch("in.csv", "-o", name)
    before = Path(name).read_bytes()
    again = batch("in.csv", "-o", name, "--together", 2)
    assert (again.status, again.asked, Path(name).read_bytes()) == (1, [], before)
    assert (len(batch("in.csv", "-o", name, "--overwrite").asked), rows(name)) == (3, ROWS)
    Path(name).unlink()
    assert (len(batch("in.csv", "-o", name).asked), rows(name)) == (3, ROWS)


@pytest.mark.parametrize("stop_after", [1, None])
@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
@pytest.mark.parametrize(
    ("other", "message"),
    [(["other.csv"], "other requests"), (["in.csv", "--seed", 1], "other flags"), (["in.csv", "-m", "x"], "model")],
)
def test_another_job_s_file_is_neither_replaced_nor_added_to(batch, tmp_path, name, other, message, stop_after):
    Path("other.csv").write_text(REQUESTS.replace("d,cat", "d,rat"))
    batch("in.csv", "-o", name, stop_after=stop_after)
    before = {path: path.read_bytes() for path in tmp_path.glob("out*")}
    refused = batch(*other, "-o", name)
    assert (refused.status, refused.asked, message in refused.err) == (2, [], True)
    assert batch(*other, "-o", name, "--overwrite", "-m", "unloadable").status == 1
    assert {path: path.read_bytes() for path in tmp_path.glob("out*")} == before
    assert (len(batch(*other, "-o", name, "--overwrite").asked), rows(name)) == (3, ROWS)


def test_a_model_trained_again_in_the_same_folder_is_another_model(batch):
    Path("model").mkdir()
    Path("model/model.safetensors").write_text("one")
    batch("in.csv", "-o", "out.csv", "-m", "model", stop_after=1)
    Path("model/model.safetensors").write_text("other")
    assert "another model" in batch("in.csv", "-o", "out.csv", "-m", "model").err


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize("edit", [lambda content: b"mine\n", lambda content: content + b"mine\n"])
def test_results_that_were_edited_are_kept(batch, name, edit):
    batch("in.csv", "-o", name)
    Path(name).write_bytes(edited := edit(Path(name).read_bytes()))
    refused = batch("in.csv", "-o", name)
    assert (refused.status, "has been changed" in refused.err, Path(name).read_bytes()) == (2, True, edited)


def test_a_bad_first_row_writes_nothing_if_the_model_then_fails_to_load(batch):
    Path("in.csv").write_text("keywords,n\ncat,0\ncat,1\n")
    assert batch("in.csv", "-o", "out.csv", "-m", "unloadable").status == 1
    assert not Path("out.csv").exists()


def test_a_second_process_is_refused(batch):
    with FileLock(".out.csv.lock"):
        refused = batch("in.csv", "-o", "out.csv", "--overwrite")
    assert (refused.status, "another batch is writing" in refused.err, Path("out.csv").exists()) == (2, True, False)


def test_requests_from_a_pipe_can_be_resumed(batch, monkeypatch):
    for expected in ("a", "b"):
        reading, writing = os.pipe()
        os.write(writing, b'{"id": "a", "keywords": []}\n{"id": "b", "keywords": []}\n')
        os.close(writing)
        with open(reading) as pipe:  # noqa: PTH123
            monkeypatch.setattr(sys, "stdin", pipe)
            assert [request.id for request in batch("-", "-o", "out.jsonl", stop_after=1).asked] == [expected]
    assert rows("out.jsonl") == ["a", "b"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
def test_memory_does_not_grow_with_the_rows(batch, name):
    batch("in.csv", "-o", name)  # pays for the imports
    peaks = []
    for count in (60, 260):
        Path("in.csv").write_text("keywords,notes\n" + f"cat,{'x' * 4000}\n" * count)
        tracemalloc.start()
        batch("in.csv", "-o", f"{count}{name}", stop_after=count // 2, remember=False)
        assert batch("in.csv", "-o", f"{count}{name}", remember=False).status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 200 * 4000 / 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_real_job_outlasts_kill_9(tiny_folder, capsys):
    Path("in.csv").write_text("id,keywords,n\n" + "".join(f"{number}-,cat,2\n" for number in range(16)))
    output = Path("out.jsonl")
    arguments = [
        "batch",
        "in.csv",
        "-o",
        output.name,
        "--words",
        "4",
        "--beams",
        "2",
        "--together",
        "2",
        "-m",
        tiny_folder,
    ]
    with subprocess.Popen([sys.executable, "-m", "keywright", *arguments]) as process:
        while process.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        second_status = run(arguments)
        process.kill()
    assert (second_status, "another batch" in capsys.readouterr().err) == (2, True)
    before = output.read_bytes()
    assert before.count(b"\n") < 32
    assert run(arguments) == 0
    assert output.read_bytes().startswith(before)
    assert rows(output.name) == [f"{number}-{draft}" for number in range(16) for draft in (1, 2)]
