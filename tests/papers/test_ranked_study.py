import json
import shutil
from dataclasses import replace
from itertools import permutations

import pytest
from training.toys import NOUNS, save_base, write_rows

from keywright.cli.main import run
from keywright.engines.manifest import read_manifest, write_manifest
from keywright.evaluation.intervals import Difference
from keywright.files.journal import Journal
from keywright.files.lock import locked
from keywright.papers.ranked import published
from keywright.papers.ranked.findings import verdict

TRAINING = ["--max-steps", 2, "--seq2seq-steps", 1, "--device", "cpu", "--precision", "fp32", "--valid-size", 0]
WRITING = ["--stories", 8, "--max-tokens", 4, "--zero-shot-tokens", 3, "--generation-batch", 7]
GUIDED = ["--guided", 1, "--guided-beams", 1, "--guided-words", "12-16"]
TALES = ["The {} and the {} or the {}.".format(*nouns) for nouns in permutations(NOUNS, 3)][::10]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for split in ("train", "valid", "test"):
        (folder / f"rocstories-{split}.txt").write_text("\n".join([*TALES, "It was."]))
    return folder


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_base(tmp_path_factory.mktemp("base"), "gpt2")


@pytest.fixture(scope="module")
def finished(data, base, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    flags = ["--data", data, "--out", out, "--model", base, "--judge", base, *TRAINING, *WRITING, *GUIDED]
    assert run(["reproduce", "ranked", *map(str, flags), "--checkpoints", "1"]) == 0
    return out


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def again(keywright, data, out):
    return lambda *flags: keywright("reproduce", "ranked", "--data", data, "--out", out, *WRITING, *GUIDED, *flags)


def read_journal(path):
    return list(Journal(path))


def scores_of(out):
    return json.loads((out / "scores.json").read_text())


def texts_of(out, row):
    return [(result["id"], result["text"]) for result in read_journal(out / f"rows/{row}.jsonl")]


def test_the_report_has_every_row_beside_the_papers_and_no_local_path(finished):
    report, scores = (finished / "report.md").read_text(), scores_of(finished)
    assert scores["rows"].keys() == {*published.TABLE_2, "fine-tuned-guided", "human", "fine-tuned-step-1"}
    for expected in ["| 0.746 |", "`--zero-shot-tokens 3`", "`--guided-words 12-16`", "### Table 6", "--max-steps 2"]:
        assert expected in report
    assert (scores["missing"], str(finished.parent) in report) == ({}, False)
    human, guided = (scores["rows"][name]["measures"] for name in ("human", "fine-tuned-guided"))
    assert [human[name]["value"] for name in ("rbo_paper", "rbo_importance", "coverage_paper")] == [1, 1, 1]
    assert guided["coverage"] == pytest.approx({"value": 1, "low": 0.2065, "high": 1, "n": 1}, abs=1e-4)


def test_rows_share_requests_and_seeds_and_keep_their_own_settings(finished):
    requests = read_journal(finished / "requests.jsonl")
    assert all(r["keywords"] == sorted(set(NOUNS) & set(r["reference"][:-1].split()))[::-1] for r in requests)
    for name in published.TABLE_2:
        results = read_journal(finished / f"rows/{name}.jsonl")
        assert [(r["id"], r["seed"]) for r in results] == [(r["id"], r["seed"]) for r in requests]
        settings = results[0]["settings"]
        assert settings["max_tokens"] == (3 if "zero" in name else 4)
        assert results[0]["method"] == "sample" or name.endswith(settings["attribute"])


def test_evaluate_gives_the_reports_figures(keywright, finished, base):
    files = [finished / name for name in ("requests.jsonl", "rows/fine-tuned-synonyms.jsonl", "rows/fine-tuned.jsonl")]
    found = json.loads(keywright("evaluate", *files[:2], "--against", files[2], "--judge", base, "--json")[1])
    for name, score in scores_of(finished)["rows"]["fine-tuned-synonyms"]["measures"].items():
        assert found["measures"][name] == pytest.approx(score, rel=1e-4)
    (claim,) = (claim for claim in scores_of(finished)["findings"] if "fine-tuned model's RBO" in claim["statement"])
    assert claim["difference"] == found["differences"]["measures"]["rbo_paper"]


def test_nothing_is_computed_twice(again, keywright, no_models, out):
    before = (out / "report.md").read_text()
    assert again("--rows", "seq2seq", "fine-tuned-guided", "human", "--minutes", 5, "--checkpoints", 1)[0] == 0
    (out / "report.md").unlink()
    assert keywright("reproduce", "ranked", "--out", out, "--report-only")[0] == 0
    assert (out / "report.md").read_text() == before
    judged = [(r["text"], str(r["spans"])) for path in out.glob("judged/*") for r in read_journal(path)]
    assert len(judged) == len(set(judged))


def test_a_killed_row_is_reported_and_then_resumed(again, out):
    before, path = texts_of(out, "fine-tuned-pop"), out / "rows/fine-tuned-pop.jsonl"
    path.write_bytes(path.read_bytes()[:-30])
    (out / "judged/human.jsonl").write_bytes((out / "judged/human.jsonl").read_bytes()[:-30])
    again("--report-only")
    gaps = {"fine-tuned-pop": "1 of 8 stories not written", "human": "1 not judged for perplexity"}
    assert scores_of(out)["missing"] == gaps
    assert "perplexity" not in scores_of(out)["rows"]["human"]["measures"]
    err = again("--rows", *gaps)[2]
    assert ("fine-tuned-pop.jsonl: 1 of 8" in err, "Judging human: 1 of 8" in err) == (True, True)
    assert (texts_of(out, "fine-tuned-pop"), scores_of(out)["missing"]) == (before, {})


def test_a_larger_sample_adds_only_what_is_new(again, out):
    before = texts_of(out, "low-resource")
    assert "4 of 12 texts to go" in again("--rows", "low-resource", "--stories", 50)[2]
    assert texts_of(out, "low-resource")[:8] == before


def test_chosen_rows_train_only_their_models(again, base, tmp_path):
    fresh = tmp_path / "fresh"
    assert again("--out", fresh, "--rows", "zero-shot", "--model", base, "--no-perplexity", *TRAINING)[0] == 0
    assert [path.name for path in (fresh / "models").iterdir()] == ["zero-shot"]
    assert scores_of(fresh)["missing"]["seq2seq"] == "not begun"
    assert {claim["verdict"] for claim in scores_of(fresh)["findings"]} == {"Not tested"}


def test_a_sweep_from_no_strength_begins_at_the_unperturbed_row(again, out):
    flags = ["--sweep", 0, 50, "--sweep-row", "fine-tuned-weighted", "--sweep-stories", 5]
    assert again("--rows", "fine-tuned-adaptive", *flags)[0] == 0
    weak, strong = (texts_of(out, f"fine-tuned-weighted-step-size-{value}") for value in (0, 50))
    assert weak == texts_of(out, "fine-tuned")[:5] != strong
    report = (out / "report.md").read_text()
    assert (report.count("| less `fine-tuned-weighted` | 5 "), report.count("| Fine-tuned, Adaptive | 8 ")) == (2, 3)


def test_a_story_in_the_report_stays_text(again, out):
    write_rows(out / "cases/seq2seq.jsonl", [{"id": "table-6", "text": "Katie's <b>|\n*tests* went to CLASS."}])
    again("--report-only")
    assert r"| **Katie**'s \<b\>\| \*tests\* went to **CLASS**. |" in (out / "report.md").read_text()


def test_findings_are_computed_from_the_texts(again, out):
    for row, perfect in [("fine-tuned", True), ("low-resource", False), ("low-resource-synonyms", False)]:
        stories = zip(read_journal(out / f"rows/{row}.jsonl"), texts_of(out, "human"), strict=True)
        write_rows(out / f"rows/{row}.jsonl", [r | {"text": text if perfect else "No."} for r, (_, text) in stories])
    again("--report-only")
    verdicts = {claim["statement"]: claim["verdict"] for claim in scores_of(out)["findings"]}
    assert verdicts["Fine-tuning uses more keywords than 200 examples do"] == "Held"
    assert verdicts["PPLM helps the fine-tuned model use keywords"] == "Reversed"
    assert verdicts["PPLM helps the low-resource model use keywords"] == "Not seen"


@pytest.mark.parametrize(
    ("sign", "p", "expected"),
    [(-1, 0.01, "Held"), (-1, 0.2, "Same direction, not significant"), (0, 0.01, "Did not hold")],
)
def test_a_verdict_needs_significance(sign, p, expected):
    assert verdict(published.CONCLUSIONS[0]._replace(sign=sign), Difference(-1, -2, 0, 9, p)) == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-tokens", 5], "Pass --max-tokens 4"),
        (["--zero-shot-tokens", 5], "Pass --zero-shot-tokens 3"),
        (["--guided-beams", 2], "Pass --guided-beams 1"),
        (["--checkpoints", 7], "There is no checkpoint"),
        (["--checkpoints", 0], "steps from 1"),
        (["--sweep", 500], "step_size must be"),
        (["--rows", "fine-tuned-guided", "--guided", 0], "no row to work on"),
        (["--runs", 2], "--runs is for `reproduce positions`"),
        (["--judge", "/no/such/folder"], "no model folder"),
        (["--report-only", "--out", "/no/such/folder"], "holds no run"),
    ],
)
def test_contradictions_are_refused_before_a_model_loads(again, no_models, flags, message):
    status, _, err = again(*flags)
    assert status == 2
    assert message in err


@pytest.mark.parametrize(("split", "message"), [("train", "not trained on the texts"), ("test", "other test texts")])
def test_another_corpus_is_refused(again, no_models, data, tmp_path, split, message):
    changed = shutil.copytree(data, tmp_path / "data")
    (changed / f"rocstories-{split}.txt").write_text("The comet.")
    assert message in again("--data", changed)[2]


def test_a_model_that_does_not_belong_is_refused(again, no_models, out):
    folder = out / "models/fine-tuned"
    manifest = read_manifest(folder)
    write_manifest(folder, replace(manifest, settings=manifest.settings | {"seed": 1}))
    assert "by another model than" in again("--rows", "fine-tuned")[2]
    write_manifest(folder, replace(manifest, settings=manifest.settings | {"ranking": "importance"}))
    assert "--ranking importance, and this run needs paper" in again("--rows", "fine-tuned-adaptive")[2]


def test_processes_share_a_folder_but_not_a_row(again, no_models, out):
    with locked(out / "rows/seq2seq.jsonl"):
        assert "Another process is working on" in again()[2]
        assert again("--rows", "fine-tuned")[0] == 0
