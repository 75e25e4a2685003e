import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import httpx
import pytest
from web.fakes import eventually, serving

import keywright
from keywright.errors import ModelError
from keywright.rules.parsing import REQUEST_FIELDS
from keywright.web.app import MAX_BODY_BYTES

REQUEST = {"keywords": ["lighthouse@10", "violin@50"], "words": [20, 24]}
CLASH = {"keywords": ["free", "cat@0-5", "dog@0-5"], "words": [10, 10]}


def events(response):
    lines = filter(None, response.iter_lines())
    for name, data in zip(lines, lines, strict=True):
        yield name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


def requests_held(client):
    return client.get("/health").json()["requests"]


def send_and_hold(client, path, record):
    """A connection that has sent its request, and can be dropped without reading the answer."""
    body = json.dumps(record).encode()
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    )
    return connection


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
    assert rest[0][1]["command"] == "keywright story lighthouse@10 violin@50 --words 20-24 --seed 7 -n 2"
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
    assert set(description["paths"]) == {"/api/generate", "/api/generate/stream", "/api/check", "/health"}
    assert described["Request"] == set(REQUEST_FIELDS)
    assert described["Keyword"] == {field.name for field in fields(keywright.Keyword)}
    assert (described["Result"], described["Placement"]) == (set(result), set(result["keywords"][0]))
    assert described["Health"] == set(client.get("/health").json())
