"""What release 0.3.0 wrote still opens. Its files are as it left them, but for the path of the adapter's base."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from training.toys import save_base, weights

from keywright.engines.manifest import read_manifest

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "0.3.0", tmp_path / "stored"))


@pytest.mark.parametrize("folder", ["adapter", "bilstm"])
def test_a_trained_folder_writes(keywright, folder):
    save_base(Path("base"), "gpt2")
    status, out, _ = keywright("story", "violin@start", "--words", "8-10", "--seed", 1, "--model", folder, "--json")
    assert (status, json.loads(out)["satisfied"]) == (0, True)


def test_a_checkpoint_resumes_to_the_model_of_an_unbroken_run(keywright):
    flags = "--data stories.txt --width 4 --device cpu --precision fp32 --valid-size 0 --max-steps 2"
    assert "Resuming after step 1" in keywright("train", "seq2seq", "--out", "unfinished", *flags.split())[2]
    assert read_manifest(Path("unfinished")).run["examples"] == read_manifest(Path("bilstm")).run["examples"]
    torch.testing.assert_close(weights(Path("unfinished")), weights(Path("bilstm")), rtol=0, atol=1e-3)


@pytest.mark.parametrize("results", ["results.jsonl", "results.csv"])
def test_results_are_scored(keywright, results):
    found = json.loads(keywright("evaluate", "requests.jsonl", results, "--json")[1])
    assert [found[name] for name in ("include", "position", "length")] == pytest.approx([200 / 3] * 3)
    assert (found["method"], found["counts"]["texts"], found["counts"]["failed"]) == ("guided", 3, 1)


def test_a_table_of_results_is_rated_like_its_json(keywright):
    assert keywright("rate", "sheet", "json=results.jsonl", "table=results.csv", "-o", "new.csv")[0] == 0
    items = json.loads(Path("new.key.json").read_text())["items"]
    assert (len(items), len({(item["request"], item["text"]) for item in items})) == (4, 2)


def test_a_rating_key_reads_its_sheet(keywright):
    sheet = Path("study.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b",,,,,,,\r\n", b",1,0,0,0,0,0,\r\n"))
    found = json.loads(keywright("rate", "table", sheet, "--json")[1])
    assert {system: counts["Grammar"] for system, counts in found["errors"].items()} == {"guided": 2, "plain": 2}
