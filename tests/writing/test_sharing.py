"""Requests that share forward passes, and progress."""

from itertools import count, islice

import pytest
from fake_engine import FakeEngine
from writing.babbler import Babbler

from keywright import ImpossibleRequestError, ModelError

pytestmark = pytest.mark.parametrize("chats", [False, True])


def test_requests_together_get_what_each_gets_alone_in_order_and_in_fewer_passes(writer_of, chats):
    engine = Babbler(chats=chats, window=900)
    writer, options = writer_of(engine), {"task": "text", "prompt": "Go.", "beams": 3}
    requests = [
        {"keywords": ["cat@50", "dog"], "words": 14, "seed": 1, **options},
        {"keywords": ["cat@0", "dog@0"], "words": 4, **options},
        {"keywords": ["ice"], "words": 5, "seed": 2, "n": 2, **options},
        {"keywords": ["ice"], "words": 900, **options},
        {"keywords": ["art"], "words": 5, "seed": 3, **options, "method": "sample", "beams": 1},
    ]
    answers = list(writer.run_many(requests))
    together = len(engine.passes)
    assert isinstance(answers[1], ImpossibleRequestError)
    assert isinstance(answers[3], ModelError)
    for number in (0, 2, 4):
        assert answers[number] == list(writer.run(requests[number]))
    assert together < len(engine.passes) - together


def test_requests_are_read_only_as_they_are_needed(writer_of, chats):
    seeds = count()
    requests = ({"keywords": [], "words": 3, "beams": 1, "seed": seed} for seed in seeds)
    answers = writer_of(Babbler(chats=chats)).run_many(requests, together=2)
    assert [drafts[0].seed for drafts in islice(answers, 3)] == [0, 1, 2]
    assert next(seeds) <= 11


def test_a_pass_that_fails_is_the_error_of_the_requests_in_it_and_the_rest_go_on(writer_of, chats):
    class Faltering(FakeEngine):
        def advance(self, extensions):
            states = super().advance(extensions)
            if len(self.passes) == 2:
                raise ModelError("out of memory")
            return states

    requests = [{"keywords": ["cat"], "words": 4, "beams": 1, "seed": seed} for seed in range(3)]
    answers = writer_of(Faltering(chats=chats)).run_many(requests, together=2)
    assert [isinstance(answer, ModelError) for answer in answers] == [True, True, False]


def test_progress_shows_each_draft_as_it_grows_and_can_abandon_the_work(writer_of, chats):
    writer, steps = writer_of(Babbler(chats=chats)), []
    request = {"keywords": ["cat"], "words": 8, "seed": 0, "beams": 1, "n": 2}
    results = list(writer.run(request, steps.append))
    assert {step.draft for step in steps} == {1, 2}
    assert 0 <= steps[0].fraction < max(step.fraction for step in steps) <= 1
    assert any(step.text and step.text != results[0].text and results[0].text.startswith(step.text) for step in steps)

    def leave(step):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        list(writer.run(request, leave))
    assert list(writer.run(request)) == results
