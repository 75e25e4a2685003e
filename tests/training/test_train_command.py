import argparse
import subprocess
import sys

import pytest
from training.toys import write_rows

from keywright.cli import train as command
from keywright.errors import InputError
from keywright.models.manifest import read_manifest


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(["positions", "--device", "cpu", *map(str, arguments)]))


def test_training_reports_progress_skips_and_cuts(bases, tmp_path, capsys):
    rows = [{"text": "the violin " * 40}] * 20 + [{"text": " "}]
    data = write_rows(tmp_path / "stories.jsonl", rows)
    assert run("--data", data, "--out", tmp_path / "out", "--model", bases["gpt2"], "--max-steps", 1) == 0
    printed = capsys.readouterr()
    assert printed.out == ""
    for expected in (
        "skipped 1: text is empty (first at row 21)",
        "0:00:00 left",
        "validation loss",
        "shortened to fit",
    ):
        assert expected in printed.err


@pytest.mark.parametrize(("family", "task"), [("gpt2", "story"), ("bart", "summary")])
def test_flags_override_the_paper_preset(bases, corpora, tmp_path, family, task):
    flags = ["--preset", "paper", "--max-steps", 1, "--no-model-dropout", "--model", bases[family]]
    run("--data", corpora[task], "--out", tmp_path, *flags)
    expected = {"tuning": "full", "batch_size": 32, "learning_rate": 2e-5, "layout": "paper", "model_dropout": False}
    assert read_manifest(tmp_path).settings.items() >= expected.items()


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([{"body": "A story."}], [], "Its columns are: body"),
        ([], [], "empty"),
        ([{"text": "A story."}], ["--max-steps", 0], "--max-steps must be at least 1, not 0"),
        ([{"text": "A story."}], ["--minutes", "nan"], "--minutes must be a number"),
        ([{"text": "A story."}], ["--length-dropout", 2], "--length-dropout must be at most 1"),
        ([{"text": "A story."}], ["--out", "corpus.jsonl/model"], "Cannot write to the folder"),
        ([{"text": "A story."}], ["--model", "./out", "--overwrite"], "replace its own base"),
        ([{"text": "A story."}], ["--valid", "absent.csv"], "absent.csv does not exist"),
    ],
)
def test_mistakes_are_reported_before_a_model_loads(tmp_path, monkeypatch, rows, flags, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("keywright.training.trainer.load_base_model", lambda *_: pytest.fail("a model was loaded"))
    with pytest.raises(InputError, match=message):
        run("--data", write_rows(tmp_path / "corpus.jsonl", rows), "--out", "out", *flags)


def test_an_unknown_setting_names_the_nearest(make_plan):
    with pytest.raises(InputError, match="The nearest is 'learning_rate'"):
        make_plan(learn_rate=0.1)


def test_the_command_imports_no_torch_until_it_trains():
    code = "import sys, keywright.cli.train; print(sorted({'torch', 'nltk', 'transformers'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
