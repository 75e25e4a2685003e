import argparse
import re
import subprocess
import sys
from dataclasses import asdict

import pytest
from training.toys import write_rows

from keywright.cli import train as command
from keywright.cli.train import RECIPES
from keywright.engines.manifest import read_manifest
from keywright.errors import InputError
from keywright.training.plan import plan_training, setting_names
from keywright.training.settings import flag_name


def run(*arguments, recipe="positions"):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args([recipe, "--device", "cpu", *map(str, arguments)]))


def test_training_reports_progress_skips_and_cuts(bases, tmp_path, capsys):
    rows = [{"text": "the violin " * size} for size in range(40, 60)] + [{"text": " "}]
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


@pytest.mark.parametrize(
    ("recipe", "corpora_given", "flags", "message"),
    [
        ("positions", ["story"], ["--preset", "zero-shot"], "no preset 'zero-shot'. Choose from: default, paper"),
        ("story", ["story"], ["--preset", "paper"], "story recipe has no preset 'paper'"),
        (
            "ranked",
            ["story"],
            ["--layout", "paper"],
            "not apply to the ranked recipe, only to: positions",
        ),
        ("seq2seq", ["story"], ["--model", "gpt2"], "--model does not apply to the seq2seq recipe"),
        ("ranked", [], ["--preset", "zero-shot", "--minutes", 5], "--minutes does not apply to the zero-shot preset"),
        *((recipe, ["summary"], [], "Give --data a corpus of stories") for recipe in ("ranked", "seq2seq", "story")),
        ("positions", ["story", "summary"], [], "is a summary corpus. Match them"),
        ("ranked", [], [], "Give --data a corpus"),
        ("ranked", ["story"], ["--keep-steps", "500;2000"], "as in 500,2000"),
        ("ranked", ["story"], ["--keep-steps", "2,000"], "as in 500,2000"),
        ("ranked", ["story"], ["--patience", 2, "--valid-size", 0], "--patience needs validation"),
        ("seq2seq", ["story"], ["--width", 33], "--width must be even"),
    ],
)
def test_what_a_recipe_cannot_use_is_refused(corpora, tmp_path, monkeypatch, recipe, corpora_given, flags, message):
    monkeypatch.setattr("keywright.training.trainer.train", lambda _: pytest.fail("training began"))
    data = [part for name in corpora_given for part in ("--data", corpora[name])]
    with pytest.raises(InputError, match=message):
        run(*data, "--out", tmp_path, *flags, recipe=recipe)


@pytest.mark.parametrize(("recipe", "task"), [(name, task) for name in RECIPES for task in RECIPES[name].tasks])
def test_help_shows_the_defaults_that_a_run_uses(corpora, tmp_path, recipe, task):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    helps = {action.option_strings[0]: action.help for action in parser._actions if action.option_strings}
    plan = plan_training(recipe, corpora[task], tmp_path)
    used = asdict(plan.settings) | asdict(plan.recipe.settings)
    for name in setting_names(RECIPES[recipe]):
        shown = dict(re.findall(r"(default|for \w+): ([^;)]+)", helps[flag_name(name)]))
        label = "for summaries" if task == "summary" else f"for {recipe}"
        assert shown.get(label, shown.get("default", "None")) == str(used[name]), name


def test_an_unknown_setting_names_the_nearest(make_plan):
    with pytest.raises(InputError, match="The nearest is 'learning_rate'"):
        make_plan(learn_rate=0.1)


def test_the_command_imports_no_torch_until_it_trains():
    code = "import sys, keywright.cli.train; print(sorted({'torch', 'nltk', 'transformers'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
