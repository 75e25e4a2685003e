import json

import pytest
from training.toys import write_rows

TEXTS = [
    f"Dr. Okafor didn't fly {n} kites to the U.S. in May. \"Kites, kites!\" cried Bob's twin. Rain; twin kites sank."
    for n in range(40)
]


@pytest.fixture
def corpus(tmp_path):
    return write_rows(tmp_path / "corpus.jsonl", [{"text": text} for text in [*TEXTS, "It was."]])


@pytest.mark.parametrize(
    ("counting", "flags"), [("paper", ["--counting", "paper", "--targets", "reference"]), ("contract", [])]
)
def test_each_reference_answers_its_own_request(keywright, corpus, tmp_path, counting, flags):
    drawn = tmp_path / "requests.jsonl"
    _, _, err = keywright("draw", corpus, "--keywords", 3, "--frequent-limit", 0, "--counting", counting, "-o", drawn)
    assert "passed over 1 texts: too few phrases" in err
    requests = [json.loads(line) for line in drawn.read_text().splitlines()]
    assert [len(request["keywords"]) for request in requests] == [3] * len(TEXTS)
    results = write_rows(tmp_path / "results.jsonl", [{"id": r["id"], "text": r["reference"]} for r in requests])
    found = json.loads(keywright("evaluate", drawn, results, "--json", *flags)[1])
    assert [found[name] for name in ("include", "position", "length")] == [100, 100, 100]


def test_a_larger_sample_begins_with_the_smaller(keywright, corpus):
    small, large, other = (
        keywright("draw", corpus, "--frequent-limit", 0, "--size", size, "--seed", seed)[1]
        for size, seed in [(3, 0), (6, 0), (3, 1)]
    )
    assert len(small.splitlines()) == 3
    assert large.startswith(small)
    assert other != small


def test_the_training_corpus_gives_the_stop_words(keywright, tmp_path):
    test = write_rows(tmp_path / "test.jsonl", [{"document": "Long news.", "summary": "Kites fly"}] * 9)
    train = write_rows(tmp_path / "train.jsonl", [{"text": "kites"}])
    requests = [json.loads(line) for line in keywright("draw", test, "--train", train)[1].splitlines()]
    assert [request["keywords"] for request in requests] == [[{"text": "fly", "position": [50, 60]}]] * 9
    assert requests[0].items() >= {"task": "summary", "allow_new": True, "words": [1, 4]}.items()


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--keywords", 0], "--keywords must be"), (["--size", 0], "--size must be"), ([], "lower --frequent-limit")],
)
def test_mistakes_name_their_fix(keywright, corpus, flags, message):
    status, out, err = keywright("draw", corpus, *flags)
    assert (status, out) == (2, "")
    assert message in err
