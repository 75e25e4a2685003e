import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from itertools import islice

import httpx
import pytest
from web.fakes import FakeWriter, eventually, send_and_hold, serving

import keywright
from keywright.errors import ModelError
from keywright.rules.planning import plan
from keywright.rules.request import REQUEST_SCHEMA
from keywright.web import judging, queueing
from keywright.web.exchange import MAX_BODY_BYTES

REQUEST = {"keywords": ["lighthouse@10", "violin@50"], "words": [20, 24]}
CLASH = {"keywords": ["free", "cat@0-5", "dog@0-5"], "words": [10, 10]}


def events(response):
    lines = (line for line in response.iter_lines() if line and not line.startswith(":"))
    for name, data in zip(lines, lines, strict=True):
        yield name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


def requests_held(client):
    return client.get("/health").json()["requests"]


def test_a_request_gives_a_result_and_with_n_a_list(client):
    result = client.post("/api/generate", json=REQUEST | {"id": "a1", "seed": 3}).json()
    assert (result["id"], result["seed"], result["satisfied"], "draft" in result) == ("a1", 3, True, False)
    for n in (1, 3):
        drafts = client.post("/api/generate", json=REQUEST | {"n": n}).json()
        assert [draft["draft"] for draft in drafts] == list(range(1, n + 1))


def test_a_tiny_model_gives_what_python_gives(tiny_folder):
    request = {"keywords": ["cat@50", "dog"], "words": [10, 12], "seed": 1, "n": 2}
    writer = keywright.Writer(tiny_folder)
    expected = [result.to_dict() for result in writer.run(request)]
    with serving(writer) as address, httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        assert client.post("/api/generate", json=request).json() == json.loads(json.dumps(expected))
        streamed = list(events(client.post("/api/generate/stream", json=request)))
    assert [data["text"] for name, data in streamed if name == "result"] == [result["text"] for result in expected]
    assert any(data["text"] for name, data in streamed if name == "progress")


def test_the_stream_reports_before_the_text_is_finished(serve, writer):
    writer.may_load.clear()
    writer.may_finish.clear()
    client = serve()
    assert client.get("/health").json()["model"] == "loading"
    with client.stream("POST", "/api/generate/stream", json=REQUEST | {"n": 2}) as response:
        stream = events(response)
        assert next(stream) == ("queued", {"ahead": 0})
        writer.may_load.set()
        step = next(data for name, data in stream if data.get("text"))
        writer.may_finish.set()
        rest = [(name, data) for name, data in stream if name != "progress"]
    assert [name for name, _ in rest] == ["command", "result", "result", "done"]
    assert rest[0][1]["command"] == "keywright story lighthouse@10 violin@50 --words 20-24 -n 2 --seed 7"
    assert rest[1][1]["text"].startswith(step["text"])
    assert client.get("/health").json()["model"] == "ready"


def test_check_judges_a_request_or_a_text_without_the_model(serve, writer):
    writer.may_load.clear()
    client = serve()
    assert client.post("/api/check", json=REQUEST).json() == {"feasible": True, "words": [20, 24]}
    clash = client.post("/api/check", json=CLASH).json()
    assert (clash["feasible"], clash["keywords"], clash["error"][:10]) == (False, [1, 2], "impossible")
    for text in ("A violin wept.", "Nothing", "", "\ud800 violin."):
        verdict = client.post("/api/check", content=json.dumps({"keywords": ["violin"], "text": text})).json()
        assert verdict == keywright.check(text, ["violin"]).to_dict()
    assert client.post("/api/check", json=REQUEST | {"text": 5}).status_code == 422


@pytest.mark.parametrize("path", ["/api/generate", "/api/generate/stream"])
def test_bad_requests_are_refused_before_the_writer(client, writer, path):
    for body, status, cause in [
        (json.dumps(CLASH), 422, "impossible"),
        (json.dumps(REQUEST | {"model": "gpt2"}), 422, "cannot name a model"),
        (json.dumps(REQUEST | {"avoids": []}), 422, 'did you mean "avoid"'),
        ('["violin"]', 422, "is an object"),
        ("{keywords", 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        ("[" * 100_000, 400, "not valid JSON"),
        ("", 400, "not valid JSON"),
    ]:
        response = client.post(path, content=body)
        assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert writer.started == []


def test_a_body_over_the_limit_gets_413(client):
    padded = json.dumps(REQUEST).encode().ljust(MAX_BODY_BYTES)
    assert client.post("/api/generate", content=padded).status_code == 200
    for content in (padded + b" ", iter([padded, b" "])):
        response = client.post("/api/generate", content=content)
        assert (response.status_code, "8 MiB" in response.json()["error"]) == (413, True)
    assert response.request.headers["transfer-encoding"] == "chunked"


def test_twenty_at_once_come_back_right_or_are_refused_cleanly(serve, writer):
    writer.may_finish.clear()
    client = serve(queue=8)
    with ThreadPoolExecutor(20) as pool:
        calls = [
            pool.submit(client.post, "/api/generate", json={"keywords": [f"word{number}@50"], "id": number})
            for number in range(20)
        ]
        eventually(lambda: sum(call.done() for call in calls) == 11)
        assert client.post("/api/generate/stream", json=REQUEST).status_code == 429
        assert client.post("/api/check", json=REQUEST).json()["feasible"]
        writer.may_finish.set()
    responses = [call.result() for call in calls]
    assert sorted(response.status_code for response in responses) == [200] * 9 + [429] * 11
    for number, response in enumerate(responses):
        if response.status_code == 429:
            assert response.headers["retry-after"] and "queue" in response.json()["error"]
        else:
            assert response.json()["id"] == number
            assert keywright.check(response.json()["text"], [f"word{number}@50"]).satisfied
    assert (requests_held(client), len(writer.threads)) == (0, 1)


@pytest.mark.parametrize("path", ["/api/generate", "/api/generate/stream"])
def test_a_client_that_leaves_frees_its_work(client, writer, path):
    writer.may_finish.clear()
    with send_and_hold(client, path, REQUEST | {"id": "running"}):
        eventually(lambda: writer.started)
        with send_and_hold(client, path, REQUEST | {"id": "waiting"}):
            eventually(lambda: requests_held(client) == 2)
        eventually(lambda: requests_held(client) == 1)
    eventually(lambda: requests_held(client) == 0)
    assert [request.id for request in writer.started] == [request.id for request in writer.abandoned] == ["running"]
    writer.may_finish.set()
    assert client.post("/api/generate", json=REQUEST).json()["satisfied"]


def test_a_waiting_client_hears_the_line_shorten(client, writer):
    writer.may_finish.clear()
    first = send_and_hold(client, "/api/generate", REQUEST)
    eventually(lambda: writer.started)
    with first, client.stream("POST", "/api/generate/stream", json=REQUEST) as response:
        stream = events(response)
        assert next(stream) == ("queued", {"ahead": 1})
        first.close()
        assert next(stream) == ("queued", {"ahead": 0})


def test_failures_are_reported_and_the_server_goes_on(serve, writer):
    writer.load_error = ModelError("no weights")
    client = serve()
    eventually(lambda: client.get("/health").json()["model"] == "failed")
    response = client.post("/api/generate", json=REQUEST)
    assert (response.status_code, "no weights" in response.json()["error"]) == (503, True)

    writer.load_error, writer.write_error = None, RuntimeError("an inner detail")
    response = client.post("/api/generate", json=REQUEST)
    assert (response.status_code, "inner detail" in response.text) == (500, False)
    assert list(events(client.post("/api/generate/stream", json=REQUEST)))[-1] == ("error", response.json())

    writer.write_error = None
    assert client.post("/api/generate", json=REQUEST).json()["satisfied"]
    assert client.get("/health").json()["model"] == "ready"


def test_the_description_names_every_field(client):
    description = client.get("/openapi.json").json()
    described = {name: set(schema["properties"]) for name, schema in description["components"]["schemas"].items()}
    result = client.post("/api/generate", json=REQUEST | {"n": 1}).json()[0]
    assert set(description["paths"]) == {
        *("/api/generate", "/api/generate/stream", "/api/check", "/health", "/v1/chat/completions", "/v1/models"),
        *("/api/ask", "/api/answer", "/api/worksheet"),
    }
    assert described["Request"] == set(REQUEST_SCHEMA)
    assert described["Keyword"] == {field.name for field in fields(keywright.Keyword)}
    assert (described["Result"], described["Placement"]) == (
        {*result, "usage", "items", "language"},
        {*result["keywords"][0]},
    )
    assert described["Health"] == set(client.get("/health").json())


def test_every_example_in_the_description_works(client):
    tried = 0
    for path, calls in client.get("/openapi.json").json()["paths"].items():
        content = calls.get("post", {}).get("requestBody", {}).get("content", {})
        for example in content.get("application/json", {}).get("examples", {}).values():
            assert client.post(path, json=example["value"]).status_code == 200, example["summary"]
            tried += 1
    assert tried == 15


def test_a_silent_stream_is_kept_alive(serve, writer, monkeypatch):
    monkeypatch.setattr(queueing, "QUIET_SECONDS", 0.02)
    writer.may_load.clear()
    with serve().stream("POST", "/api/generate/stream", json=REQUEST) as response:
        lines = filter(None, response.iter_lines())
        assert list(islice(lines, 4))[2:] == [": waiting"] * 2
        writer.may_load.set()
        assert "event: done" in lines


def test_a_request_is_planned_once(client, monkeypatch):
    plans = []
    monkeypatch.setattr(judging, "checked_plan", lambda request: plans.append(plan(request)) or plans[-1])
    monkeypatch.setattr(FakeWriter, "run", lambda self, given, progress: plans.append(given) or [])
    client.post("/api/generate/stream", json=REQUEST)
    assert len(plans) == 2 and plans[0] is plans[1]


def test_a_text_to_check_has_a_limit(client):
    longest = "a " * judging.MAX_CHECKED_WORDS
    assert client.post("/api/check", json=REQUEST | {"text": longest}).json()["words"] == judging.MAX_CHECKED_WORDS
    for text in (longest + "a", "a" * (judging.MAX_CHECKED_CHARACTERS + 1)):
        response = client.post("/api/check", json=REQUEST | {"text": text})
        assert (response.status_code, "10,000 words" in response.json()["error"]) == (422, True)


def test_a_slow_check_holds_up_nothing_else(client, monkeypatch):
    begun, release = threading.Event(), threading.Event()

    def slow_plan(request):
        if request.id == "slow":
            begun.set()
            release.wait(30)
        return plan(request)

    monkeypatch.setattr(judging, "checked_plan", slow_plan)
    with send_and_hold(client, "/api/check", REQUEST | {"id": "slow"}):
        assert begun.wait(30)
        assert client.post("/api/check", json=REQUEST, timeout=20).json()["feasible"]
        assert client.post("/api/generate", json=REQUEST, timeout=20).json()["satisfied"]
    release.set()


def test_a_text_is_tested_against_its_source(client):
    record = {"keywords": ["sun"], "text": "The sun set. A dragon came.", "source": "It rained. The sun set."}
    claims = client.post("/api/check", json=record).json()["claims"]
    assert [claim["supported"] for claim in claims] == [True, False]
    assert claims[0]["passage"] == "The sun set."
    for wrong in ({"text": None}, {"source": 5}, {"source": " "}):
        assert client.post("/api/check", json=record | wrong).status_code == 422


def test_a_text_is_fitted_and_its_changes_are_given(client):
    request = {"task": "fit", "text": "It rained.", "keywords": ["sun"]}
    result = client.post("/api/generate", json=request).json()
    assert [result["text"][change["start"] : change["end"]] for change in result["changes"]] == ["Then came the sun."]
    assert client.post("/api/check", json=request).json()["satisfied"] is False
