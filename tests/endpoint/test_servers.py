"""What servers lack, and how they fail."""

import json
import socket
from itertools import count

import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, Raw, completion, refusal

from keywright import EndpointError, ModelError, Writer
from keywright.cli.main import run


def story(writer, **options):
    return writer.story(KEYWORDS, words=WORDS, **options)


@pytest.mark.parametrize(
    ("field", "status", "message"),
    [
        ("max_tokens", 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0.8 with this model."),
        ("chat_template_kwargs", 400, "Unrecognized request argument supplied: chat_template_kwargs"),
        ("reasoning_effort", 400, "invalid reasoning value: 'none'"),
        ("seed", 422, "body.seed: Extra inputs are not permitted"),
        ("top_k", 400, "Request contains an invalid argument."),
    ],
)
def test_a_field_that_is_refused_is_left_out_from_then_on(server, remote, field, status, message):
    server.answer = lambda body: refusal(status, message) if field in body else STORY
    writer = remote()
    assert story(writer).text == STORY
    assert any(field in body for body in server.bodies)
    server.bodies.clear()
    assert story(writer).usage["calls"] == len(server.bodies)
    assert all({"max_tokens", "max_completion_tokens"} & body.keys() for body in server.bodies)


def test_a_model_with_no_system_role_is_told_the_same(server, remote):
    def answer(body):
        first = body["messages"][0]
        return refusal(500, "System role not supported") if first["role"] == "system" else STORY

    server.answer = answer
    assert story(remote(parallel=1), effort="fast").text == STORY
    refused, answered = server.bodies[0]["messages"], server.bodies[-1]["messages"]
    assert all(message["content"] in answered[0]["content"] for message in refused)


@pytest.mark.parametrize(
    "answer",
    [
        completion(f"<think>A violin, then.</think>\n\n{STORY}"),
        completion(f"A violin, then.\n</think>{STORY}"),
        completion(STORY, reasoning_content="A violin, then."),
        completion([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": STORY}]),
        completion(f"Here is your story:\n\n{STORY.replace('violin', '**violin**')}"),
        completion(f"# The Attic\n{STORY}", finish_reason=None),
    ],
)
def test_reasoning_and_markup_are_no_part_of_a_text(server, remote, answer):
    server.answer = lambda _: answer
    assert story(remote()).text == STORY


@pytest.mark.parametrize("cut_off", [completion(None, "length"), completion("<think>Let me", "length")])
def test_a_model_that_must_reason_is_given_room(server, remote, cut_off):
    server.answer = lambda body: cut_off if body["max_tokens"] < 1000 else STORY
    result = story(remote())
    assert (result.text, result.usage["unusable"]) == (STORY, 0)


@pytest.mark.parametrize(
    "bad",
    [
        completion(""),
        completion("The violin is for my father.", "error"),
        completion("The violin \x1b[2J \ud800 is for my father."),
    ],
)
def test_a_reply_that_is_empty_cut_off_or_garbled_is_left_out(server, remote, bad):
    calls = count()
    server.answer = lambda body: STORY if next(calls) else bad
    result = remote().story(["violin"], words=(5, 25))
    assert (result.text, result.usage["unusable"]) == (STORY, 1)


@pytest.mark.parametrize("passing", [refusal(429, "Slow down."), refusal(503, "Loading model"), Raw(b'{"choi')])
def test_a_passing_failure_is_tried_again(server, remote, passing):
    calls, failures = count(), 6 if passing.status == 429 else 2
    server.answer = lambda body: passing if next(calls) < failures else STORY
    assert story(remote(parallel=1)).text == STORY


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (refusal(429, "Slow down."), "Slow down.*--parallel"),
        (refusal(429, "No credit.", code="insufficient_quota"), "No credit.*quota"),
        (refusal(401, "Who?"), "set KEYWRIGHT_API_KEY"),
        (refusal(404, 'model "big" not found'), "not found.*name of the model"),
        (refusal(400, "Invalid model"), "Invalid model.*name of the model"),
        (refusal(500, "Out of memory"), "Out of memory"),
        (Raw(b"<html>" + b"Welcome! " * 1000), "no chat completion.*/v1"),
        (Raw({"choices": []}), "no chat completion"),
        (Raw({"choices": [{"message": "text"}]}), "no chat completion"),
    ],
)
def test_a_lasting_failure_gives_one_plain_message(server, remote, answer, advice):
    server.answer = lambda _: answer
    with pytest.raises(EndpointError, match=advice) as caught:
        story(remote(parallel=1))
    assert server.url in str(caught.value)
    assert len(str(caught.value)) < 400


def test_a_server_that_is_down_or_slow(server, remote):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(EndpointError, match="start the server"):
            story(Writer("big", endpoint=f"http://127.0.0.1:{closed.getsockname()[1]}"))
    server.answer = lambda _: server.closing.wait() and STORY
    with pytest.raises(EndpointError, match=r"no answer in 0\.2 seconds.*--timeout"):
        list(remote(timeout=0.2, parallel=1).run_many([{"keywords": KEYWORDS}] * 8))
    assert len(server.bodies) <= 1


def test_a_request_that_is_too_long_fails_alone(server, remote):
    too_long = refusal(400, "'max_tokens' or 'max_completion_tokens' is too large for this context")
    server.answer = lambda body: too_long if "saga" in str(body) else STORY
    requests = [{"keywords": KEYWORDS, "words": WORDS, "prompt": prompt} for prompt in ("a saga", "a tale")]
    failed, (written,) = remote().run_many(requests, together=1)
    assert type(failed) is ModelError
    assert written.text == STORY
    assert {"max_tokens", "seed"} <= server.bodies[-1].keys()


def test_a_batch_stops_with_its_server_and_goes_on_with_it(server, tmp_path, capsys):
    requests, results = tmp_path / "requests.jsonl", tmp_path / "results.jsonl"
    rows = [{"id": name, "prompt": f"row {name}", "keywords": KEYWORDS, "words": WORDS} for name in "abcd"]
    requests.write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = ["batch", str(requests), "-o", str(results), "--endpoint", server.url, "-m", "big", "--together", "1"]
    server.answer = lambda body: refusal(502, "Gone") if "row c" in str(body) else STORY
    assert run(command) == 1
    assert capsys.readouterr().err.count("Gone") == 1
    server.answer, server.bodies = (lambda _: STORY), []
    assert run(command) == 0
    assert [(row["id"], row["text"]) for row in map(json.loads, results.open())] == [(name, STORY) for name in "abcd"]
    assert not any("row a" in str(body) or "row b" in str(body) for body in server.bodies)
