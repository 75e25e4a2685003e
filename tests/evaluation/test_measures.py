import json
import math
from itertools import product
from random import Random
from string import ascii_lowercase

import numpy as np
import pytest
import tiny_models
import torch
from training.toys import write_rows

from keywright.evaluation.fluency import Passage
from keywright.evaluation.intervals import Sample, paired_difference
from keywright.evaluation.judge import Judge
from keywright.evaluation.measures import rank_biased_overlap, text_samples
from keywright.evaluation.pairing import Pair
from keywright.rules.parsing import parse_request


def measured(texts, **request):
    pairs = [Pair(parse_request({"keywords": []} | request), (text,)) for text in texts]
    return {name: sample.score() for name, sample in text_samples(pairs).items()}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("abcdefg", "zcavwxy", 0.312),  # Webber, Moffat and Zobel (2010), Figure 5, as the rbo package quotes it
        ("123", "132", (1 + 1 / 2 + 1) / 3),  # the example in that package's README
        ("abcde", "bacde", 4 / 5),
        ("abcde", "abced", (4 + 3 / 4) / 5),
        ("abcde", "ab", 1),
        ("abc", "xyz", 0),
        ("abc", "", 0),
    ],
)
def test_rbo_matches_worked_examples(first, second, expected):
    assert rank_biased_overlap(first, second) == rank_biased_overlap(second, first) == pytest.approx(expected, abs=5e-4)


def test_rake_misses_a_keyword_beside_another_content_word():
    found = measured(["Katie has a red violin and a cat."], keywords=["Katie", "violin", "cat", "dog"])
    assert (found["coverage"].value, found["coverage_paper"].value, found["words"].value) == (3 / 4, 2 / 4, 8)


def test_rake_coverage_reads_ten_keywords_unless_more_were_asked():
    words = [f"{letter}ox" for letter in "abcdefghijk"]
    text = " and ".join(words) + "."
    coverages = [measured([text], keywords=asked)["coverage_paper"].value for asked in (words[:2], words)]
    assert coverages == [1 / 2, 1]


def test_rbo_is_against_the_reference_or_else_the_ranked_keywords():
    text = "The zebra and the apple. It was an apple."
    found = measured([text], keywords=["zebra"], reference="The zebra and the apple. It was a zebra.")
    assert (found["rbo_paper"].value, found["rbo_importance"].value) == (1, 1 / 2)
    found = measured([text], keywords=["Apple", "zebra"])
    assert (found["rbo_paper"].value, found["rbo_importance"].value) == (1 / 2, 1)


def test_a_missing_text_misses_its_keywords_and_is_not_otherwise_measured():
    found = measured(["A b c d, a b c d.", "A b c d e.", None], keywords=["b"])
    assert (found["coverage"].value, found["coverage"].n) == (pytest.approx(2 / 3), 3)
    assert (found["repeat4"].value, found["repeat4"].n, found["words"].value) == (1 / 2, 2, 6.5)
    assert found["distinct4"].value == pytest.approx(5 / 7)
    assert measured([None]) == {}


def test_the_interval_of_distinct_4_is_about_as_wide_as_fresh_samples_vary():
    random = Random(0)

    def text():  # some are drawn from so few words that they repeat themselves and each other
        return " ".join(random.choices(ascii_lowercase[: random.choice([2, 3, 26, 26, 26])], k=12))

    scores = [measured([text() for _ in range(30)])["distinct4"] for _ in range(40)]
    assert all(score.low < score.value < score.high for score in scores)
    margin = np.mean([score.high - score.low for score in scores]) / 2
    assert margin == pytest.approx(1.96 * np.std([score.value for score in scores]), rel=0.35)


def test_the_paired_test_agrees_with_trying_every_swap():
    base = np.random.default_rng(0).random(8)
    gains = np.array([3, 2, 4, -1, 2, 1, -2, 3]) / 1000  # tiny beside the spread between requests
    found = paired_difference(Sample.percentage(base + gains), Sample.percentage(base))
    exact = np.mean([abs(gains @ signs) >= gains.sum() - 1e-12 for signs in product((1, -1), repeat=8)])
    assert (found.value, found.p) == (pytest.approx(0.15), pytest.approx(exact, abs=0.03))
    assert -0.05 < found.low < found.value < found.high < 0.35
    same = paired_difference(Sample.percentage(base), Sample.percentage(base))
    assert (same.value, same.low, same.high, same.p) == (0, 0, 0, 1)


def surprisals(network, ids):
    with torch.no_grad():
        logits = network(torch.tensor([ids])).logits[0, :-1]
    return torch.nn.functional.cross_entropy(logits, torch.tensor(ids[1:]), reduction="none").tolist()


@pytest.fixture(scope="module")
def judge_folder(tmp_path_factory):
    return tiny_models.save(tmp_path_factory.mktemp("judge"), "gpt2", window=16)


def test_a_long_text_is_judged_whole(judge_folder):
    text = " ".join(tiny_models.PROSE.split()[:20]) + " </s>"
    ids = [2, *tiny_models.tokenizer().encode(text, split_special_tokens=True)]
    network = tiny_models.network("gpt2", window=16)
    expected, ends = [], [*range(16, len(ids) - 1, 8), len(ids) - 1]
    for end in ends:
        with torch.no_grad():
            chances = network(torch.tensor([ids[end - 16 : end]])).logits[0].log_softmax(1)
        expected += [-chances[at - end, ids[at + 1]].item() for at in range(len(expected), end)]
    ((_, found),) = Judge(judge_folder, "cpu").read([Passage(text, ())])
    assert (found.tokens, found.windows) == (len(ids) - 1, len(ends))
    assert found.surprisal == pytest.approx(sum(expected), rel=1e-4)
    assert len(ends) > 2


def test_perplexity_and_seam_are_those_of_one_text_at_a_time(keywright, judge_folder, tmp_path):
    texts = ["the cat is the end", "the dog is the cat", "the  cat", ""]
    tokenizer, network = tiny_models.tokenizer(), tiny_models.network("gpt2", window=16)
    encoded = [tokenizer.encode(" ".join(text.split())) for text in texts[:3]]
    losses, (cat,) = [surprisals(network, [2, *ids]) for ids in encoded], tokenizer.encode(" cat")
    seams = [np.mean(loss[ids.index(cat) :][:3]) for ids, loss in zip(encoded, losses, strict=True)]
    requests = write_rows(tmp_path / "requests.jsonl", [{"keywords": ["cat", "absent"]}] * 4)
    results = write_rows(tmp_path / "results.jsonl", [{"text": text} for text in texts])
    found = json.loads(keywright("evaluate", requests, results, "--judge", judge_folder, "--json")[1])
    assert [found[name] for name in ("perplexity", "mean_perplexity", "seam")] == pytest.approx(
        [
            math.exp(np.concatenate(losses).mean()),
            np.mean([math.exp(np.mean(loss)) for loss in losses]),
            np.mean(seams),
        ],
        rel=1e-4,
    )
    assert (found["measures"]["perplexity"]["n"], found["settings"]["judge"]) == (3, judge_folder)


def test_two_systems_are_compared_request_by_request(keywright, tmp_path):
    requests = write_rows(tmp_path / "requests.jsonl", [{"id": n, "keywords": ["cat"]} for n in range(12)])
    ours = write_rows(tmp_path / "ours.jsonl", [{"id": n, "text": "A cat."} for n in range(12)])
    theirs = write_rows(tmp_path / "theirs.jsonl", [{"id": n, "text": "A dog." if n else "A cat."} for n in range(11)])
    _, out, err = keywright("evaluate", requests, ours, "--against", theirs, "--json")
    found = json.loads(out)
    gain, length = found["differences"]["scores"]["include"], found["differences"]["measures"]["words"]
    assert (gain["value"], gain["n"], found["against"]["include"]) == pytest.approx((100 * 11 / 12, 12, 100 / 12))
    assert (gain["p"] < 0.01, length["value"], length["p"]) == (True, 0, 1)
    assert "theirs.jsonl: requests that lack a result" in err
    assert "+0.917 [" in keywright("evaluate", requests, ours, "--against", theirs)[1]


def test_a_judge_that_cannot_serve_is_refused_and_bad_files_come_first(keywright, tmp_path):
    requests = write_rows(tmp_path / "requests.jsonl", [{"keywords": ["cat"]}])
    results = write_rows(tmp_path / "results.jsonl", [{"text": "A cat."}])
    judge = ["--judge", tiny_models.save(tmp_path / "bart", "bart")]
    assert "decoder-only" in keywright("evaluate", requests, results, *judge)[2]
    assert "cannot read" in keywright("evaluate", requests, results, *judge, "--against", tmp_path / "absent")[2]
    assert "nothing to plot" in keywright("evaluate", requests, results, *judge, "--plot", tmp_path / "plot.png")[2]
