import asyncio
import re
import signal
import subprocess
import sys

import httpx
import pytest

from keywright.cli.main import run
from keywright.errors import ModelError
from keywright.web import server
from keywright.web.app import create_app
from keywright.web.desk import ModelFlags

REQUEST = {"keywords": ["violin"]}
TOKEN = {"Authorization": "Bearer open-sesame"}


def test_host_and_origin_must_be_the_servers_own(client):
    own = str(client.base_url).rstrip("/")
    for headers, status in [
        ({"Origin": own}, 200),
        ({"Host": "LocalHost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example:8000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert client.post("/api/check", json=REQUEST, headers=headers).status_code == status, headers
        assert client.get("/", headers=headers).status_code == status, headers


def test_every_answer_carries_a_strict_policy(client):
    for path in ("/", "/docs", "/static/main.js", "/health", "/missing"):
        policy = client.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        sources = {source[:8] for listed in re.findall(r"(?<=-src )[^;]+", policy) for source in listed.split()}
        assert sources == {"'none'", "'self'", "'sha256-", "blob:"}


def test_a_token_guards_the_api_but_not_the_page(serve):
    client = serve(token="open-sesame")
    for path in ("/api/generate", "/api/generate/stream", "/api/check"):
        for offered in (b"", b"Bearer open", b"Basic open-sesame", "Bearer ü".encode()):
            assert client.post(path, json=REQUEST, headers={"Authorization": offered}).status_code == 401
        assert client.post(path, json=REQUEST, headers=TOKEN | {"Host": "desk.example"}).status_code == 200
        assert client.post(path, json=REQUEST, headers=TOKEN | {"Origin": "http://other.example"}).status_code == 403
    assert [client.get(path).status_code for path in ("/", "/docs", "/health")] == [200] * 3
    assert client.get("/v1/models").status_code == client.post("/api/page/list", json={"text": "a"}).status_code == 401


@pytest.mark.parametrize(("token", "status"), [(None, 403), ("open-sesame", 200)])
def test_another_machine_is_served_only_with_a_token(writer, token, status):
    async def call():
        # In this process, with no socket: the address is only what the app is told.
        transport = httpx.ASGITransport(create_app(writer, queue=1, token=token), client=("192.0.2.7", 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post("/api/check", json=REQUEST, headers=TOKEN)

    assert asyncio.run(call()).status_code == status


def test_a_shared_server_reveals_no_path(serve, writer, tmp_path):
    folder = writer.model_name = str(tmp_path / "my-model")
    summary = {"keywords": [], "task": "summary", "document": "A violin was found."}
    writer.load_error = ModelError(f"no room in {tmp_path}")
    client = serve(token="open-sesame", flags=ModelFlags(folder))

    def answer():
        text = client.post("/api/generate/stream", json=summary, headers=TOKEN).text
        assert str(tmp_path) not in text
        return text

    assert "could not be loaded" in answer()
    writer.load_error, writer.write_error = None, ModelError(f"the window of {folder} is too short")
    assert "the window of my-model is too short" in answer()
    writer.write_error = None
    assert all(part in answer() for part in ('"model": "my-model"', "--model my-model", "my-model read it all"))
    assert client.get("/v1/models", headers=TOKEN).json()["data"][0]["id"] == "my-model"
    assert f"--model {folder}" in serve(flags=ModelFlags(folder)).post("/api/generate/stream", json=summary).text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *((["--host", host], "needs a token") for host in ("0.0.0.0", "::", "", "192.0.2.7", "desk.example")),
        (["--token", "two words"], "no spaces"),
        (["--port", "70000"], "--port"),
        (["--queue", "-1"], "--queue"),
    ],
)
def test_a_wrong_call_is_refused_before_listening(arguments, cause, monkeypatch, capsys):
    monkeypatch.delenv("KEYWRIGHT_TOKEN", raising=False)
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("it listened"))
    assert run(["serve", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_another_address_takes_its_token_from_the_environment(monkeypatch):
    listen, asked, served = server.listen, [], []
    monkeypatch.setenv("KEYWRIGHT_TOKEN", "open-sesame")
    monkeypatch.setattr(server, "listen", lambda *place: asked.append(place) or listen("127.0.0.1", 0))
    monkeypatch.setattr(server.Server, "run", lambda self, _: served.append(self.config.app))
    assert run(["serve", "--host", "0.0.0.0"]) == 0
    assert (asked, served[0].openapi()["security"]) == ([("0.0.0.0", 8000)], [{"token": []}])


def test_a_port_in_use_is_named(capsys):
    with server.listen("127.0.0.1", 0) as taken:
        assert run(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "choose another with --port" in capsys.readouterr().err


def test_the_command_serves_on_loopback_until_interrupted(tmp_path):
    command = [sys.executable, "-m", "keywright", "serve", "--port", "0", "--model", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline()).group()
            assert "<title>Keywright</title>" in httpx.get(address, timeout=60, trust_env=False).text
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
