"""Jobs that releases 0.3.0 (commit 5c6c791) and 0.4.0 (c27e381) left unfinished, with a stand-in for their model."""

import shutil
from pathlib import Path

import pytest

from keywright.batch.results import read_results

JOB = ["requests.csv", "--task", "text", "--prompt", "Describe {product}.", "--words", "40"]
JOB += ["--avoid", "best, cheap", "--inflect", "--temperature", "0.5"]
OLD_TEXTS = ["An old folding balcony.", "An old folding balcony.", None, "An old glazed."]


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(Path(__file__).with_name("stored-0.3.0"), tmp_path, dirs_exist_ok=True)


def texts(name):
    return [record.get("text") for _, record in read_results(name)]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("half.jsonl", ["-m", "my/model"]),
        ("half.xlsx", ["-m", "my/model"]),
        ("half.csv", ["-m", "HuggingFaceTB/SmolLM2-360M-Instruct"]),
        ("half.csv", ["--mix-models"]),
    ],
)
def test_a_half_finished_job_goes_on_and_can_then_be_mended(batch, name, flags):
    done = batch(*JOB, "-o", name, *flags)
    assert ([request.id for request in done.asked], texts(name)) == (
        ["d"],
        [*OLD_TEXTS, "oak floating oak oiled café."],
    )
    first = next(read_results(name))[1]
    assert (first["seed"], first["settings"], first["version"]) == (100, {"beams": 8}, "0.3.0")
    Path("requests.csv").write_bytes(Path("requests.csv").read_bytes().replace(b"lamp,", b"lamp,brass"))
    mended = batch(*JOB, "-o", name, *flags)
    assert (mended.status, [request.id for request in mended.asked]) == (0, ["b"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [([], "another model (HuggingFaceTB/SmolLM2-360M-Instruct)"), (["--seed", "1"], "0.3.0 with other requests")],
)
def test_a_new_default_model_or_other_flags_are_refused(batch, tmp_path, flags, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    refused = batch(*JOB, "-o", "half.csv", *flags)
    assert (refused.status, message in refused.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["half.csv", "half.jsonl", "half.xlsx"])
def test_a_job_of_0_4_0_keeps_its_texts_but_the_one_whose_list_was_misread(batch, tmp_path, name):
    shutil.copytree(Path(__file__).with_name("stored-0.4.0"), tmp_path, dirs_exist_ok=True)
    job = ["requests.csv", "-o", name, "-m", "my/model", "--task", "text", "--prompt", "Describe {product}."]
    job += ["--facts", "{details}", "--avoid", "{Banned}", "--words", "40"]
    assert [[request.id for request in batch(*job).asked] for _ in range(2)] == [["b", "d"], []]
    assert texts(name) == ["An old folding.", "dimmer café.", "An old glazed.", "pockets café."]
    assert not list(tmp_path.glob("*earlier*"))
