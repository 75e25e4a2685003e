"""The fixed examples' keys and values, kept on disk."""

import random

import numpy as np
import pytest
from engines.contract import TOKENS
from fake_engine import FakeEngine, replying

from keywright import Writer
from keywright.engines.int8.network import Int8Llama
from keywright.engines.pytorch.loading import load_engine

PROMPT = random.Random(0).choices(TOKENS, k=303)


@pytest.fixture
def read(cache, tiny_folder, monkeypatch):
    """In a new engine: the prompt's logits, and how many of its tokens were run."""
    counts, run = [], Int8Llama.run
    monkeypatch.setattr(Int8Llama, "run", lambda own, rows: (counts.append(len(rows[0][1])), run(own, rows))[1])

    def read(prompt=PROMPT):
        counts.clear()
        return load_engine(tiny_folder, "cpu").start(prompt, fixed=300).logits, sum(counts)

    return read


def test_the_next_start_reads_only_what_is_new_and_gives_the_same_logits(read):
    (first, at_first), (second, later) = read(), read()
    assert (at_first, later) == (303, 3)
    assert np.array_equal(first, second)


def test_other_examples_or_another_kernel_or_release_are_read_afresh(read, monkeypatch):
    read()
    assert read([PROMPT[0] + 1, *PROMPT[1:]])[1] == 303
    monkeypatch.setenv("KEYWRIGHT_KERNEL", "portable")
    assert read()[1] == 303
    monkeypatch.setattr("keywright.engines.int8.preambles.__version__", "99")
    assert read()[1] == 303


@pytest.mark.parametrize("keep", [0, 7, 1024])
def test_a_file_cut_short_is_made_again(read, cache, keep):
    expected, _ = read()
    (file,) = cache.glob("*/examples-*")
    file.write_bytes(file.read_bytes()[:keep])
    assert np.array_equal(read()[0], expected)
    assert read()[1] == 3


def test_a_full_disk_only_costs_time(read, cache, monkeypatch):
    def refuse(*_):
        raise OSError("full")

    expected, _ = read()
    next(cache.glob("*/examples-*")).unlink()
    monkeypatch.setattr("os.fsync", refuse)
    assert np.array_equal(read()[0], expected)
    assert not list(cache.glob("*/*examples*"))


def test_the_files_used_longest_ago_make_room(read, cache, monkeypatch):
    read()
    size = next(cache.glob("*/examples-*")).stat().st_size
    monkeypatch.setattr("keywright.engines.int8.preambles._MOST_BYTES", 2.5 * size)
    second, third = ([token, *PROMPT[1:]] for token in (251, 252))
    assert [read(prompt)[1] for prompt in (second, PROMPT, third, PROMPT, second)] == [303, 3, 303, 3, 303]
    assert len(list(cache.glob("*/examples-*"))) == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"task": "story", "prompt": "About a zebu.", "avoid": ["zebus"], "begin": "A zebu"},
        {"task": "text", "prompt": "Sell the zebu.", "facts": "a zebu; red zebu; the zebu sat"},
        {"task": "summary", "document": "The zebu sat. The red zebu ran to the cat and the dog."},
        {"task": "fit", "text": "The dog sat. A red dog ran to the ice.", "prompt": "A zebu."},
    ],
    ids=lambda fields: fields["task"],
)
def test_what_may_be_stored_holds_none_of_a_users_text(fields, monkeypatch):
    engine, fixed_parts = FakeEngine(replying(lambda _: "Yes"), chats=True), []
    start = engine.start
    engine.start = lambda prompt, fixed=0: (fixed_parts.append(prompt[:fixed]), start(prompt))[1]
    monkeypatch.setattr("keywright.engines.opening.open_engine", lambda *_: engine)
    list(Writer("fake").run_many([{"keywords": ["zebu"], "words": [8, 14], "effort": "fast", "seed": 1, **fields}]))
    assert any(fixed_parts)
    assert not any(b"zebu" in engine.vocabulary.join(part).lower() for part in fixed_parts)
