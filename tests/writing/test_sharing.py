"""Requests that share forward passes, progress, and openings."""

from itertools import count, islice

import pytest
import tiny_models

from keywright import ImpossibleRequestError, ModelError, Writer
from keywright.engines.pytorch.tree import TreeStepper


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    return Writer(tiny_models.save(tmp_path_factory.mktemp("model"), "llama", window=256), device="cpu")


def test_requests_together_get_what_each_gets_alone_in_order(writer, monkeypatch):
    options = {"task": "text", "prompt": "Go.", "beams": 3}
    requests = [
        {"keywords": ["cat@50", "dog"], "words": 14, "seed": 1, **options},
        {"keywords": ["cat@0", "dog@0"], "words": 4, **options},
        {"keywords": ["ice"], "words": 5, "seed": 2, "n": 2, **options},
        {"keywords": ["ice"], "words": 900, **options},
        {"keywords": ["art"], "words": 5, "seed": 3, **options, "method": "sample", "beams": 1},
    ]
    sizes, step_together = [], TreeStepper.step_together
    monkeypatch.setattr(TreeStepper, "step_together", lambda steps: sizes.append(len(steps)) or step_together(steps))
    answers = list(writer.run_many(requests))
    assert max(sizes) == 2
    assert isinstance(answers[1], ImpossibleRequestError)
    assert isinstance(answers[3], ModelError)
    for number in (0, 2, 4):
        assert answers[number] == list(writer.run(requests[number]))


def test_requests_are_read_only_as_they_are_needed(writer):
    seeds = count()
    requests = ({"keywords": [], "words": 3, "beams": 1, "seed": seed} for seed in seeds)
    assert [drafts[0].seed for drafts in islice(writer.run_many(requests, together=2), 3)] == [0, 1, 2]
    assert next(seeds) <= 11


def test_progress_is_shown_and_can_abandon_the_work(writer):
    request, steps = {"keywords": ["cat"], "words": 8, "seed": 0, "beams": 2}, []
    (result,) = writer.run(request, steps.append)
    assert steps[0].fraction < max(step.fraction for step in steps) <= 1

    def leave(step):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        list(writer.run(request, leave))
    assert list(writer.run(request)) == [result]
