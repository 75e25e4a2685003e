"""Keys and texts go where the user sent them, and nowhere else."""

import json
import logging
from base64 import b64encode

import httpx
import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, Raw, mock_server, refusal
from web.fakes import serving

from keywright import Endpoint, EndpointError, InputError, Writer
from keywright.cli.main import run

SECRET = "s3cret-of-the-test"


@pytest.fixture(params=["key", "login"])
def guarded(request, server, monkeypatch):
    """The server's URL, and the header that lets a caller in."""
    if request.param == "key":
        monkeypatch.setenv("KEYWRIGHT_API_KEY", f"{SECRET}\n")
        return server.url, f"Bearer {SECRET}"
    return server.url.replace("//", f"//ann:{SECRET}@"), f"Basic {b64encode(f'ann:{SECRET}'.encode()).decode()}"


def test_what_is_meant_for_openai_is_not_sent(server, remote, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Own: {SECRET}\nAuthorization: {SECRET}\nAccept: {SECRET}")
    assert remote().story(KEYWORDS, words=WORDS).text == STORY
    assert SECRET not in str(server.headers)
    assert all("authorization" not in map(str.lower, headers) for headers in server.headers)


def test_no_proxy_redirect_or_setting_takes_the_text_elsewhere(server, remote, monkeypatch):
    with mock_server() as other:
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.answer = lambda _: Raw(b"", 307, {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(EndpointError, match="307"):
            remote().story(KEYWORDS)
        assert server.bodies
        assert not other.bodies


def test_a_secret_is_sent_and_written_nowhere(server, guarded, tmp_path, capsys, caplog):
    url, authorization = guarded
    caplog.set_level(logging.DEBUG)
    requests = tmp_path / "requests.jsonl"
    requests.write_text(json.dumps({"keywords": KEYWORDS, "words": WORDS}))
    command = ["batch", str(requests), "--endpoint", url, "-m", "big", "-o"]
    assert run([*command, str(tmp_path / "results.csv")]) == 0
    assert {headers["Authorization"] for headers in server.headers} == {authorization}
    for status in (400, 401, 500):
        server.answer = lambda _, status=status: refusal(status, f"Bad {authorization}, that is {SECRET}")
        assert run([*command, str(tmp_path / f"{status}.jsonl")]) == 1
    written = [
        *capsys.readouterr(),
        caplog.text,
        repr(Endpoint(url)),
        *(file.read_text() for file in tmp_path.iterdir()),
    ]
    assert not any(secret in text for text in written for secret in (SECRET, authorization.split()[1]))


@pytest.mark.parametrize("token", [None, "open-sesame"])
def test_a_client_of_the_web_server_learns_no_secret(server, guarded, token, monkeypatch):
    made = {}
    monkeypatch.setattr("keywright.web.app.create_app", lambda writer, **options: made.update(options, writer=writer))
    with monkeypatch.context() as patch:
        patch.setattr("keywright.web.server.Server.run", lambda *_: None)
        assert (
            run(["serve", "--port", "0", "--endpoint", guarded[0], "-m", "big", *["--token", token] * bool(token)]) == 0
        )
    headers = {"Authorization": f"Bearer {token}"}
    with serving(**made) as address, httpx.Client(base_url=address, headers=headers, trust_env=False) as client:
        request = {"keywords": KEYWORDS, "words": WORDS}
        streamed = client.post("/api/generate/stream", json=request, timeout=60).text
        server.answer = lambda _: refusal(500, f"Bad {SECRET}")
        failed = client.post("/api/generate", json=request, timeout=60)
    assert f"--endpoint {'URL' if token else server.url} --model big" in streamed
    assert failed.status_code == 503
    assert (server.url in failed.text) == (token is None)
    assert SECRET not in streamed + failed.text


@pytest.mark.parametrize("url", ["http://localhost/v1?key={}", "http://ann:1/{}@localhost", "ann:{}@localhost"])
def test_a_url_that_is_refused_is_not_repeated(url):
    with pytest.raises(InputError) as caught:
        Writer("big", endpoint=url.format(SECRET))
    assert SECRET not in str(caught.value)


def test_a_key_that_fits_no_header_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("KEYWRIGHT_API_KEY", f"Bearer {SECRET}")
    with pytest.raises(InputError, match="KEYWRIGHT_API_KEY") as caught:
        Endpoint(server.url)
    assert SECRET not in str(caught.value)
