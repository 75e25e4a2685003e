import json
import shutil
from dataclasses import replace
from random import Random

import pytest
from training.toys import NOUNS, save_base, write_rows

from keywright.cli.main import run
from keywright.engines.manifest import read_manifest, write_manifest
from keywright.errors import ModelError
from keywright.evaluation.drawing import draw_requests
from keywright.files.journal import Journal
from keywright.files.lock import locked
from keywright.papers.positions import published
from keywright.papers.positions.report import write_report
from keywright.prompts import building

TRAINING = ["--max-steps", 1, "--frequent-limit", 0, "--device", "cpu", "--precision", "fp32", "--valid-size", 0]
WRITING = ["--stories", 3, "--summaries", 2, "--guided", 1, "--beams", 1, "--guided-beams", 1]


@pytest.fixture(scope="module", autouse=True)
def short_texts():
    """A random model never stops by itself."""
    with pytest.MonkeyPatch.context() as patch:
        decoding = {"story": {"temperature": 1.0, "max_tokens": 8}, "summary": {"beams": 2, "max_tokens": 8}}
        patch.setattr("keywright.training.positions.PositionsRecipe.decoding", lambda recipe: decoding[recipe.task])
        patch.setattr("keywright.papers.positions.study._CASE_STORY_WORDS", (10, 14))
        patch.setitem(published.CASES, "stories", (["dealership@80"],))
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("data"), Random(0)
    for split in ("train", "valid", "test"):
        texts = [", the ".join(random.sample(NOUNS, 6)) + "." for _ in range(6)]
        (folder / f"rocstories-{split}.txt").write_text("\n".join(texts))
        write_rows(folder / f"cnndm-{split}.jsonl", [{"article": f"{text} " * 9, "highlights": text} for text in texts])
    return folder


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return {
        name: save_base(tmp_path_factory.mktemp(name), kind) for name, kind in [("stories", "gpt2"), ("cnndm", "bart")]
    }


@pytest.fixture(scope="module")
def finished(data, bases, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    for corpus, base in bases.items():
        flags = ["--data", data, "--out", out, "--corpora", corpus, "--model", base, *TRAINING, *WRITING]
        assert run(["reproduce", "positions", *map(str, flags)]) == 0
    return out


@pytest.fixture
def out(finished, tmp_path, monkeypatch):
    monkeypatch.setattr("keywright.papers.positions.report.plot_breakdowns", lambda *_: b"")  # a second each time
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def again(keywright, data, out):
    return lambda *flags: keywright(
        "reproduce", "positions", "--data", data, "--out", out, "--corpora", "stories", *WRITING, *flags
    )


@pytest.fixture
def prompts(monkeypatch):
    """What the models read, as text."""
    read, build = [], building.control_prompt_ids

    def spy(tokenizer, *arguments, **options):
        read.append(tokenizer.decode(tokens := build(tokenizer, *arguments, **options)))
        return tokens

    monkeypatch.setattr(building, "control_prompt_ids", spy)
    return read


def read_journal(path):
    return list(Journal(path))


def rows_of(out, corpus="stories"):
    return json.loads((out / "scores.json").read_text())["corpora"][corpus]["rows"]


def test_the_report_has_every_table_and_says_what_differs(finished):
    report = (finished / "report.md").read_text()
    for expected in ["## Table 1", "## Table 2", "## Table 3", "## Tables 4 and 5", '"dealership" at 80-90%']:
        assert expected in report
    for expected in [
        "- XSum: not run",
        "| 58.8 ",
        "| 41.4 ",
        "| 46.4 ",
        "--beams 1 (paper: 2)",
        "3 of the test file's 6",
    ]:
        assert expected in report
    assert (finished / "table-2.png").read_bytes().startswith(b"\x89PNG")
    for corpus in ("stories", "cnndm"):
        rows = rows_of(finished, corpus)
        assert len(rows) == 12
        assert [score["value"] for score in rows["guided-1"]["contract_counting"].values()] == [100, 100, 100]


def test_evaluate_gives_the_reports_figures(keywright, finished):
    files = finished / "cnndm/requests-1.jsonl", finished / "cnndm/run-1/pos+len-1.jsonl"
    found = json.loads(keywright("evaluate", *files, "--json", "--counting", "paper", "--targets", "reference")[1])
    row = rows_of(finished, "cnndm")["pos+len-1"]
    assert (found["scores"], found["by_tenth"], found["rouge"]) == (
        row["paper_counting"],
        row["by_tenth"],
        row["rouge"],
    )


def test_a_condition_is_given_its_own_controls_as_the_paper_counts_them(again, out, prompts):
    controls = {
        "pos+len": "<length_15><keyword><position_{tenth}> {text}",
        "keyword": "<length_none><keyword><position_none> {text}",
        "len": "<length_15><keyword><position_none> {text}",
        "none": "<length_none>",
        "pos": "<length_none><keyword><position_{tenth}> {text}",
    }
    for name in controls:
        (out / f"stories/run-1/{name}-1.jsonl").unlink()
    assert again("--stories", 1)[0] == 0
    (request,) = read_journal(out / "stories/requests-1.jsonl")
    text = request["keywords"][0]["text"]
    tenth = 10 * (10 * 3 * request["reference"].split(text)[0].count(",") // 17)  # "noun , the" is 3 of 17 tokens
    assert list(dict.fromkeys(prompts)) == [f"<s>{c}<text>".format(tenth=tenth, text=text) for c in controls.values()]
    (result,) = read_journal(out / "stories/run-1/none-1.jsonl")
    assert [keyword["text"] for keyword in result["keywords"]] == [text]


def test_a_model_trained_on_cut_documents_reads_their_opening(again, out, prompts):
    folder = out / "cnndm/run-1"
    manifest = read_manifest(folder / "model")
    write_manifest(
        folder / "model", replace(manifest, settings=manifest.settings | {"shorten": "cut"}, source_tokens=20)
    )
    for results in folder.glob("*.jsonl"):
        results.unlink()
    assert again("--corpora", "cnndm", "--summaries", 1, "--guided", 0)[0] == 0
    (request,) = read_journal(out / "cnndm/requests-1.jsonl")
    (read,) = {prompt.partition("<text>")[2].removesuffix("</s>").strip() for prompt in prompts} - {""}
    assert request["document"].startswith(read)
    assert len(request["reference"]) < len(read) < 2 * len(request["reference"])


def test_the_papers_method_answers_a_request_that_no_text_can_meet(again, out, monkeypatch):
    monkeypatch.setitem(published.CASES, "stories", (["comet@0-1", "violin@0-1"],))
    for results in out.glob("stories/run-1/*-cases.jsonl"):
        results.unlink()
    assert again()[0] == 0
    (sampled,), (guided,) = (read_journal(out / f"stories/run-1/{name}-cases.jsonl") for name in ("pos+len", "guided"))
    assert (sampled["satisfied"], guided["error"].startswith("impossible")) == (False, True)


def test_only_a_guided_row_draws_a_request_again_whose_phrases_have_no_room(again, out, monkeypatch):
    def crowded(*arguments):
        (first, *others), skipped = draw_requests(*arguments)
        keywords = [keyword | {"position": [0, 1]} for keyword in first["keywords"]]
        return [first | {"keywords": keywords}, *others], skipped

    monkeypatch.setattr("keywright.papers.positions.study.draw_requests", crowded)
    assert again()[0] == 0
    drawn, redrawn = (read_journal(out / f"stories/requests-3{ending}.jsonl")[0] for ending in ("", "-redrawn"))
    assert (redrawn["reference"], len(redrawn["keywords"])) == (drawn["reference"], 3)
    guided, sampled = (read_journal(out / f"stories/run-1/{name}-3.jsonl") for name in ("guided", "pos+len"))
    assert (guided[-1]["id"], sampled[0]["id"], len(sampled)) == (redrawn["id"], drawn["id"], 3)
    row = rows_of(out)["guided-3"]
    assert (row["failed"], row["contract_counting"]["position"]["value"]) == (0, 100)
    assert "since their phrases had no room: 2." in (out / "report.md").read_text()


def test_a_refused_request_is_a_counted_miss(again, out, monkeypatch):
    monkeypatch.setattr("keywright.writer.Writer.run_many", lambda _, asked, __: (ModelError("no room") for _ in asked))
    (out / "stories/run-1/guided-1.jsonl").unlink()
    assert again()[0] == 0
    row = rows_of(out)["guided-1"]
    assert (row["failed"], row["contract_counting"]["include"]["value"]) == (1, 0)


def test_a_row_that_another_release_began_is_kept_but_not_added_to(again, no_models, out):
    results = Journal(out / "stories/run-1/pos+len-1.jsonl")
    results.replace(result | {"version": "0.0.1"} for result in results)
    assert again()[0] == 0
    assert "was begun by Keywright 0.0.1" in again("--stories", 4)[2]


def test_a_killed_row_is_reported_missing_and_then_resumed(again, out):
    path = out / "stories/run-1/pos-1.jsonl"
    before = [(result["id"], result["text"]) for result in read_journal(path)]
    path.write_bytes(path.read_bytes()[:-30])
    assert "run-1/pos-1 (2 of 3 texts)" in write_report(out).read_text()
    assert "pos-1" not in rows_of(out)
    status, _, err = again()
    assert (status, err.count("Writing"), "1 of 3 texts to go" in err, "Training" in err) == (0, 1, True, False)
    assert [(result["id"], result["text"]) for result in read_journal(path)] == before
    assert "pos-1" in rows_of(out)


def test_a_further_run_is_trained_like_the_first_and_averaged(again, out):
    assert again("--runs", 2, "--guided", 0, "--stories", 4)[0] == 0
    first, second = (read_manifest(out / f"stories/run-{n}/model").settings for n in (1, 2))
    assert (second["max_steps"], second["model"], second["seed"]) == (1, first["model"], first["seed"] + 1)
    row = rows_of(out)["pos+len-3"]
    assert (row["runs"], row["paper_counting"]["include"]["n"]) == ([1, 2], 4)


def test_the_paper_preset_has_a_model_for_each_condition(again, bases, tmp_path):
    flags = ["--out", tmp_path / "paper", "--preset", "paper", "--guided", 0, "--model", bases["stories"], *TRAINING]
    assert again(*flags)[0] == 0
    folder = tmp_path / "paper/stories/run-1"
    for condition in ("none", "keyword", "len", "pos", "pos+len"):
        (model,) = {result["model"] for result in read_journal(folder / f"{condition}-1.jsonl")}
        assert read_manifest(folder / model).settings["condition"] == condition


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-steps", 2], "trained with --max-steps 1, and this run needs 2. Leave out --max-steps"),
        (["--minutes", 5], "trained without --minutes"),
        (["--seed", 4], "trained with --seed 0"),
        (["--preset", "paper"], "trained with --preset default"),
        (["--guided-beams", 3], "Pass --guided-beams 1"),
        (["--corpora", "cnndm", "--beams", 2], "Pass --beams 1"),
        (["--corpora", "stories", "xsum"], "has no xsum-train, xsum-valid, xsum-test"),
        (["--corpora", "stories", "cnndm", "--model", "gpt2"], "both stories and summaries"),
        (["--runs", 0], "--runs must be at least 1"),
    ],
)
def test_contradictions_are_refused_before_a_model_loads(again, no_models, flags, message):
    status, _, err = again(*flags)
    assert status == 2
    assert message in err


@pytest.mark.parametrize(("split", "message"), [("train", "was not trained on"), ("test", "for other test texts")])
def test_another_corpus_is_refused(again, no_models, data, tmp_path, split, message):
    changed = shutil.copytree(data, tmp_path / "data")
    (changed / f"rocstories-{split}.txt").write_text("The comet.")
    assert message in again("--data", changed)[2]


def test_a_setting_that_a_manifest_lacks_is_at_its_default(again, out):
    folder = out / "stories/run-1"
    manifest = read_manifest(folder / "model")
    del manifest.settings["frequent_limit"]
    write_manifest(folder / "model", manifest)
    for results in folder.glob("*.jsonl"):
        results.unlink()
    assert "trained with --frequent-limit 100" in again("--frequent-limit", 5)[2]
    assert again("--guided", 0, "--stories", 1)[0] == 0


def test_results_do_not_outlive_their_model(again, no_models, out):
    shutil.rmtree(out / "stories/run-1/model")
    assert "by another model than is now in" in again()[2]


def test_one_process_at_a_time_works_on_a_corpus(again, no_models, out):
    with locked(out / "stories/run-1/pos-1.jsonl"):
        assert "Another process is working" in again()[2]
        assert again("--corpora", "cnndm")[0] == 0
    assert not list(out.rglob("*.lock"))
