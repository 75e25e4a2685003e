import gc
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest

from keywright.batch.results import read_results
from keywright.cli.main import run
from keywright.files.lock import locked

OUTPUTS = ["out.jsonl", "out.csv", "out.tsv", "out.xlsx"]
REQUESTS = 'id,keywords,n,note\na,cat,,"two\nlines"\nb,,,\nc,dog,3,\nd,cat,2,\n'
ROWS = ["a", "b", "c1", "c2", "c3", "d1", "d2"]


@pytest.fixture(autouse=True)
def requests(batch):
    Path("in.csv").write_text(REQUESTS)


def rows(name):
    return [f"{record['id']}{record.get('draft', '')}" for _, record in read_results(name)]


def seeds(name):
    return {record["id"]: record.get("seed") for _, record in read_results(name)}


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
@pytest.mark.parametrize("name", OUTPUTS)
def test_the_same_command_goes_on_where_it_stopped(batch, name, flags):
    runs = [batch("in.csv", "-o", name, *flags, stop_after=1) for _ in range(3)]
    assert [[request.id for request in done.asked] for done in runs] == [["a"], ["c"], ["d"]]
    assert (runs[-1].status, rows(name)) == (1, ROWS)
    assert "3 of 4 requests answered" in runs[-1].err


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_kill_in_the_middle_of_any_write_loses_and_doubles_nothing(batch, tmp_path, name):
    output, journal = Path(name), Path(f"{name}.journal")
    batch("in.csv", "-o", name, stop_after=1)
    short_output, short_journal = output.read_bytes(), journal.read_bytes()
    batch("in.csv", "-o", name, stop_after=1)
    long_output, long_journal = output.read_bytes(), journal.read_bytes()
    moments = [(short_output, long_journal[:size]) for size in range(len(short_journal), len(long_journal), 150)]
    moments += [(long_output[:size], long_journal) for size in range(1, len(long_output), 147)]
    for written, noted in moments:
        output.write_bytes(written)
        journal.write_bytes(noted)
        assert batch("in.csv", "-o", name).status == 1
        assert rows(name) == ROWS
        assert output.read_bytes().startswith(long_output if noted == long_journal else short_output)
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", name, journal.name}


@pytest.mark.parametrize(
    "moment", ["keywright.batch.recorders.write_rows", "keywright.batch.results_file.ResultsFile._is_edited"]
)
def test_a_workbook_that_was_not_completed_is_made_from_the_journal(batch, monkeypatch, moment):
    with monkeypatch.context() as patched:
        patched.setattr(moment, lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            batch("in.csv", "-o", "out.xlsx")
    assert (batch("in.csv", "-o", "out.xlsx").asked, rows("out.xlsx")) == ([], ROWS)


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
@pytest.mark.parametrize("name", OUTPUTS)
def test_only_mended_and_added_rows_are_done(batch, tmp_path, name, flags):
    batch("in.csv", "-o", name)
    before = seeds(name)
    Path("in.csv").write_text("Note;ID;Keywords;N\n;new;cat;\n;d;cat;2\nmended;b;rat;\n;c;hog;3\nother;a;cat;\n")
    again = batch("in.csv", "-o", name, *flags)
    assert (again.status, [request.id for request in again.asked]) == (0, ["new", "b", "c"])
    assert rows(name) == ["new", "d1", "d2", "b", "c1", "c2", "c3", "a"]
    assert [seeds(name)[kept] for kept in "ad"] == [before[kept] for kept in "ad"]
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", name, f"{name}.journal"}
    Path("in.csv").write_text(REQUESTS)
    assert (batch("in.csv", "-o", name).asked, seeds(name)) == ([], before)


def test_finished_rows_stay_in_the_output_while_rows_above_them_are_done(batch):
    batch("in.csv", "-o", "out.csv")
    Path("in.csv").write_text(REQUESTS.replace("a,cat", "a,rat").replace("b,", "b,bat"))
    assert (batch("in.csv", "-o", "out.csv", stop_after=1).status, rows("out.csv")) == (None, ROWS)
    assert [request.id for request in batch("in.csv", "-o", "out.csv").asked] == ["b"]


def test_rows_that_ask_the_same_keep_a_text_each(batch):
    for count, asked in [(2, 2), (3, 1)]:
        Path("in.csv").write_text("keywords\n" + "cat\n" * count)
        assert len(batch("in.csv", "-o", "out.csv").asked) == asked
    assert [record["seed"] for _, record in read_results("out.csv")] == [1, 2, 3]


def test_a_request_that_failed_is_tried_again_once_the_job_has_ended(batch):
    runs = [{"stop_after": 2, "fails": "c"}, {}, {"fails": "c"}, {}, {}]
    asked = [[request.id for request in batch("in.csv", "-o", "out.csv", **how).asked] for how in runs]
    assert (asked, rows("out.csv")) == ([["a", "c"], ["d"], ["c"], ["c"], []], ROWS)


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_finished_job_is_left_alone_unless_it_is_overwritten(batch, name):
    batch("in.csv", "-o", name)
    before = Path(name).read_bytes()
    again = batch("in.csv", "-o", name, "--together", 2)
    assert (again.status, again.asked, Path(name).read_bytes()) == (1, [], before)
    assert (len(batch("in.csv", "-o", name, "--overwrite").asked), rows(name)) == (3, ROWS)


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_that_was_moved_away_comes_back_from_its_journal_or_makes_room(batch, name):
    batch("in.csv", "-o", name)
    before = seeds(name)
    Path(name).unlink()
    assert (batch("in.csv", "-o", name).asked, seeds(name)) == ([], before)
    Path(name).unlink()
    assert len(batch("in.csv", "-o", name, "--seed", 1).asked) == 3


def test_a_job_is_called_done_only_if_every_row_has_its_text(batch):
    Path("in.csv").write_text("id,keywords\na,cat\nb,dog\n")
    batch("in.csv", "-o", "out.csv", fails="b")
    retry = batch("in.csv", "-o", "out.csv").err
    assert "keeping 1 finished request, and trying again 1 that failed" in retry and "--overwrite" not in retry
    assert "already done" in batch("in.csv", "-o", "out.csv").err


@pytest.mark.parametrize("stop_after", [1, None])
@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
@pytest.mark.parametrize(
    ("other", "message"),
    [(["other.csv"], "other requests"), (["in.csv", "--seed", 1], "other flags"), (["in.csv", "-m", "x"], "model")],
)
def test_another_job_s_file_is_neither_replaced_nor_added_to(batch, tmp_path, name, other, message, stop_after):
    Path("other.csv").write_text(REQUESTS.replace("cat", "rat").replace("dog", "hog"))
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


@pytest.mark.parametrize(("flags", "how"), [(["-m", "other"], {}), ([], {"revision": "newer"})])
def test_models_are_mixed_only_when_asked(batch, flags, how):
    batch("in.csv", "-o", "out.csv", stop_after=1)
    refused = batch("in.csv", "-o", "out.csv", *flags, **how)
    assert (refused.status, "--mix-models" in refused.err, "c1" in rows("out.csv")) == (2, True, False)
    assert (len(batch("in.csv", "-o", "out.csv", "--mix-models", *flags, **how).asked), rows("out.csv")) == (2, ROWS)


def test_a_journal_of_a_later_release_is_left_alone(batch):
    Path("out.csv.journal").write_text('{"journal": "keywright batch", "format_version": 3}\n')
    assert "upgrade Keywright" in batch("in.csv", "-o", "out.csv", "--overwrite").err


@pytest.mark.parametrize("name", OUTPUTS)
def test_results_that_were_saved_again_forfeit_neither_work_nor_edits(batch, name):
    batch("in.csv", "-o", name)
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"mine\n")
    assert (batch("in.csv", "-o", name).asked, Path(name).read_bytes()) == ([], edited)
    Path("in.csv").write_text(REQUESTS + "e,cat,,\n")
    again = batch("in.csv", "-o", name)
    assert ([request.id for request in again.asked], rows(name)) == (["e"], [*ROWS, "e"])
    copy = name.replace(".", ".earlier-1.")
    assert (Path(copy).read_bytes(), copy in again.err) == (edited, True)


@pytest.mark.parametrize("flag", ["--avoid-file", "--keywords-file"])
def test_an_output_replaces_no_input(batch, flag):
    Path("words.csv").write_text("storm\n")
    os.link("words.csv", "alias.csv")
    for name in ("words.csv", "alias.csv", "in.csv"):
        refused = batch("in.csv", flag, "words.csv", "-o", name, "--overwrite")
        assert (refused.status, "is the file being read" in refused.err) == (2, True)
    assert (Path("words.csv").read_text(), Path("in.csv").read_text()) == ("storm\n", REQUESTS)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "room"), [("out.jsonl", 10), ("out.jsonl", 1_500), ("out.xlsx", 1_500), ("out.xlsx", 4_500)]
)
def test_a_disk_that_fills_gives_one_message_and_loses_nothing(batch, tmp_path, name, room):
    import resource

    Path("in.csv").write_text(REQUESTS.replace("two", "two " * 40))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        stopped = batch("in.csv", "-o", name)
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert stopped.err.count("keywright: ") == 1
    assert len(batch("in.csv", "-o", name).asked) + len(stopped.asked) <= 4
    assert (rows(name), {path.name for path in tmp_path.iterdir()}) == (ROWS, {"in.csv", name, f"{name}.journal"})


def test_a_bad_first_row_writes_nothing_if_the_model_then_fails_to_load(batch):
    Path("in.csv").write_text("keywords,n\ncat,0\ncat,1\n")
    assert batch("in.csv", "-o", "out.csv", "-m", "unloadable").status == 1
    assert not Path("out.csv").exists()


def test_a_second_process_is_refused(batch):
    with locked(Path("out.csv")):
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
    for count in (40, 120):
        Path("in.csv").write_text("keywords,notes\n" + f"cat,{'x' * 20_000}\n" * count)
        tracemalloc.start()
        batch("in.csv", "-o", f"{count}{name}", stop_after=count // 2, remember=False)
        assert batch("in.csv", "-o", f"{count}{name}", remember=False).status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 80 * 20_000 / 3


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
