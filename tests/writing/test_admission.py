import pytest
from fake_engine import FakeEngine

from keywright import KeywrightError, Writer

SHORT = {"keywords": ["cat"], "method": "sample", "max_tokens": 5, "seed": 1}
LONG = SHORT | {"task": "summary", "document": "The cat sat. " * 800}


@pytest.fixture
def engine(monkeypatch):
    fake = FakeEngine(chats=True)
    monkeypatch.setattr("keywright.engines.opening.open_engine", lambda *_: fake)
    return fake


@pytest.mark.parametrize(("record", "together", "expected"), [(SHORT, None, 8), (LONG, None, 2), (LONG, 5, 5)])
def test_long_requests_run_fewer_at_once_unless_the_caller_says(engine, record, together, expected):
    outcomes = list(Writer("fake").run_many([record | {"beams": 1, "id": number} for number in range(9)], together))
    assert [result.id for (result,) in outcomes] == list(range(9))
    assert max(map(len, engine.passes)) == expected


def test_one_that_is_too_large_runs_alone_and_a_failure_frees_its_room(engine):
    huge = SHORT | {"task": "text", "prompt": "The cat sat. " * 3000}
    start = engine.start

    def fail_once(*_):
        engine.start = start
        raise KeywrightError("failed")

    engine.start = fail_once
    failed, *written = Writer("fake").run_many([huge, huge, SHORT])
    assert (str(failed), [len(results) for results in written]) == ("failed", [1, 1])
    assert max(map(len, engine.passes)) == 1
