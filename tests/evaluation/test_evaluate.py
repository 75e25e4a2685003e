import json
import subprocess
import sys

import pytest
from training.toys import write_rows

from keywright.evaluation.intervals import mean_score
from keywright.evaluation.locating import locate
from keywright.evaluation.tables import literal
from keywright.rules.parsing import parse_request

TEN = "One two three four five six seven eight nine ten."


@pytest.fixture
def command(keywright, tmp_path):
    def call(requests, results, *flags):
        files = write_rows(tmp_path / "requests.jsonl", requests), write_rows(tmp_path / "results.jsonl", results)
        return keywright("evaluate", *files, *flags)

    return call


@pytest.fixture
def scores(command):
    return lambda *arguments: json.loads(command(*arguments, "--json")[1])


def test_scores_come_from_the_texts_and_not_from_what_results_claim(scores):
    asked = ["five@40", "four@40", "nine@40", "zero@40"]
    requests = [{"id": n, "keywords": [keyword], "words": [10, 10] if n else [5, 9]} for n, keyword in enumerate(asked)]
    found = scores(requests, [{"id": str(n), "text": TEN, "satisfied": True, "method": "mine"} for n in (3, 1, 0, 2)])
    assert [found[name] for name in ("include", "position", "length", "method")] == [75, 25, 75, "mine"]
    assert {name: score["value"] for name, score in found["by_tenth"]["40"].items()} == dict.fromkeys(
        ["correct", "near", "far", "absent"], 25
    )
    assert found["scores"]["include"]["n"] == 4


def test_rules_that_batch_took_as_flags_can_be_repeated(scores):
    files = [{"id": 1, "keywords": ["forgive"]}], [{"id": 1, "text": "She forgave him.", "satisfied": True}]
    assert "repeat them" in scores(*files)["notes"][-1]
    assert [scores(*files, "--inflect", "--words", "10")[name] for name in ("include", "length")] == [100, 0]


def test_a_results_own_request_stands_in_for_batchs_flags(scores):
    recorded = {"keywords": ["forgive"], "inflect": True, "words": [3, 3]}
    results = [{"id": n, "text": "She forgave him.", "request": recorded} for n in (1, 2)] + [{"id": 3, "error": "no"}]
    found = scores([{"id": 1}, {"id": 2, "words": [5, 9]}, {"id": 3}], results)
    assert (found["include"], found["length"]) == pytest.approx((200 / 3, 100 / 3))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_what_batch_wrote_from_a_table_needs_no_flag_again(keywright, tiny_folder, tmp_path, suffix):
    requests, results = tmp_path / "requests.csv", tmp_path / f"results.{suffix}"
    requests.write_text("id,keywords\n007,cat@end\n,dog\nbad,cat@500\n")
    assert keywright("batch", requests, "-o", results, "--words", "6-8", "--model", tiny_folder, "--beams", 2)[0] == 1
    found = json.loads(keywright("evaluate", requests, results, "--json")[1])
    assert [found[name] for name in ("include", "position", "length")] == pytest.approx([200 / 3] * 3)
    assert (found["counts"]["failed"], found["counts"]["with_length"]) == (1, 2)


def test_systems_that_were_given_other_rules_are_compared_with_a_note(command, tmp_path):
    result = {"id": 1, "text": "She forgave him."}
    other = write_rows(tmp_path / "other.jsonl", [result])
    files = [{"id": 1, "keywords": ["forgive"]}], [result | {"request": {"inflect": True}}]
    assert "given with other rules" in command(*files, "--against", other)[2]
    assert "given with other rules" not in command(*files, "--against", other, "--inflect")[2]


def test_failed_and_missing_results_miss_and_surplus_ones_are_reported(command):
    requests = [{"id": name, "keywords": ["two"]} for name in "abc"] + [{"id": "d", "keywords": ["two"], "n": 4}]
    results = [{"id": "a", "text": TEN}, {"id": "b", "error": "too tight"}, {"id": "z\x1b[2J", "text": TEN}]
    results += [{"id": "d", "draft": n, "text": text} for n, text in enumerate([TEN, TEN, "No."], 1)]
    _, out, err = command(requests, results, "--json")
    found = json.loads(out)
    assert found["include"] == 100 * (1 + 0 + 0 + 2 / 4) / 4
    assert found["counts"].items() >= {"failed": 1, "missing": 2, "surplus": 1, "with_drafts": 1}.items()
    assert "lack a result, counted as misses: 2 (c, d)" in err
    assert "\x1b" not in err


def test_records_without_ids_pair_in_order(scores):
    results = [{"id": None, "draft": 1, "text": "A cat."}, {"id": None, "draft": 2, "text": "A cat."}, {"text": "Dog."}]
    assert scores([{"keywords": ["cat"], "n": 2}, {"keywords": ["dog"]}], results)["include"] == 100


@pytest.mark.parametrize(
    ("requests", "results", "message"),
    [
        ([{"id": 1, "keywords": []}] * 2, [{"id": 1, "text": TEN}], "two requests have the id '1'"),
        ([{"id": 1, "keywords": []}], [{"id": 2, "text": TEN}], "no result has the id of a request"),
        ([{"id": 1, "keywords": []}], [{"id": 1, "output": TEN}], 'line 1: a result needs "text"'),
        ([{"id": 1, "keywords": []}], [{"id": 1, "draft": 1, "text": TEN}] * 2, "two results are draft 1"),
        ([{"keywords": []}] * 2, [{"text": TEN}], "cannot be paired in order"),
        ([{"keywords": []}, {"keyword": []}], [{"text": TEN}] * 2, "requests.jsonl, line 2: unknown request field"),
    ],
)
def test_files_that_cannot_be_paired_are_refused(command, requests, results, message):
    status, out, err = command(requests, results)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    ("keyword", "contract", "paper"),
    [("well", 0, None), ("Bob did", None, 2), ("the U.S.", 4, 6), ("today.", 6, 8), ("sit", None, None)],
)
def test_the_two_countings(keyword, contract, paper):
    request, text = parse_request({"keywords": [keyword]}), "Well, Bob didn't visit the U.S. today ."
    by_contract, by_paper = locate(request, text.replace(" .", "."), "contract"), locate(request, text, "paper")
    assert (by_contract.words, *by_contract.firsts) == (7, contract)
    assert (by_paper.words, *by_paper.firsts) == (10, paper)


def test_the_papers_targets_come_from_the_reference(scores):
    text = "Well, well, well, a cat sat down."
    files = [{"id": 1, "keywords": ["cat@50"], "words": [5, 9], "reference": text}], [{"id": 1, "text": text}]
    for flags, expected in [
        ([], 100),
        (["--counting", "paper"], 0),
        (["--counting", "paper", "--targets", "reference"], 100),
    ]:
        found = scores(*files, *flags)
        assert (found["position"], found["length"]) == (expected, expected)


def test_rouge_with_and_without_keywords(scores):
    request = {"id": 1, "keywords": ["red fox"], "reference": "Red fox jumps. Birds sing."}
    found = scores([request, request | {"id": 2}], [{"id": 1, "text": "A red fox jumped, red-fox style."}])
    assert found["rouge"]["rouge1"]["value"] == pytest.approx(100 * (2 * 3 / (5 + 7)) / 2)
    assert found["rouge_without_keywords"]["rouge1"]["value"] == pytest.approx(100 * (2 * 1 / (3 + 3)) / 2, abs=0.01)
    assert found["rouge_without_keywords"]["rouge2"]["value"] == 0


@pytest.mark.parametrize(
    ("met", "size", "low", "high"), [(81, 263, 25.53, 36.62), (0, 20, 0, 16.11), (29, 29, 88.3, 100)]
)
def test_a_share_has_the_wilson_interval_of_newcombes_examples(met, size, low, high):
    score = mean_score([1] * met + [0] * (size - met))
    assert (score.value, score.low, score.high) == pytest.approx((100 * met / size, low, high), abs=0.01)


def test_a_plot_is_not_overwritten_unasked(command, tmp_path):
    arguments = [{"keywords": ["five@40"]}], [{"text": TEN}], "--plot", tmp_path / "plot.png"
    (tmp_path / "plot.png").write_text("mine")
    assert command(*arguments)[0] == 2
    assert (tmp_path / "plot.png").read_text() == "mine"
    assert "| 40-50% | 1   | 100.0 [20.7, 100.0] |" in command(*arguments, "--overwrite")[1]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_without_the_extra_the_other_scores_are_still_given(command, monkeypatch):
    monkeypatch.setattr("keywright.extras.find_spec", lambda name: None)
    files = [{"keywords": ["five"], "reference": TEN}], [{"text": TEN}]
    status, out, err = command(*files)
    assert (status, "Include" in out, "ROUGE" in out) == (0, True, False)
    assert all(part in err for part in ("ROUGE needs rouge_score", "evaluate", "extra"))
    assert command(*files, "--counting", "paper")[0] == 1


def test_outside_text_stays_text():
    assert literal("a|b\n<i>*c*</i> [d](e)\x1b") == r"a\|b \<i\>\*c\*\</i\> \[d\](e)\\x1b"


def test_scoring_imports_no_torch(tmp_path):
    requests = write_rows(tmp_path / "requests.jsonl", [{"keywords": ["five"], "reference": TEN}])
    command = [sys.executable, "-X", "importtime", "-m", "keywright", "evaluate", requests, "-", "--counting", "paper"]
    done = subprocess.run(command, input=json.dumps({"text": TEN}), capture_output=True, text=True, check=True)
    assert "ROUGE-L" in done.stdout
    assert "torch" not in {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
