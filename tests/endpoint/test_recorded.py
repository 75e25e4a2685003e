"""A large chat model's recorded answers still give the texts that they gave, in as few calls."""

import json
from pathlib import Path

import pytest

RECORDINGS = json.loads(Path(__file__).with_name("recorded.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda recording: recording["request"]["id"])
def test_recorded_answers_give_their_text(server, remote, recording):
    answers = iter(recording["answers"])
    server.answer = lambda body: next(answers)
    (result,) = remote().run(recording["request"])
    assert (result.text, result.usage["calls"]) == (recording["text"], len(recording["answers"]))
