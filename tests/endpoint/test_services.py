"""Naming a model once. No service is contacted: each address is inspected, or replaced by the mock's."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS, completion, refusal
from engines.mock_hub import MockHub

import keywright
from keywright import Endpoint, EndpointError, InputError, Writer
from keywright.cli.main import run
from keywright.cli.saved_model import saved_model, saved_model_path
from keywright.engines.presence import is_on_machine
from keywright.errors import NoLocalModelError
from keywright.loader import Loader
from keywright.rules.parsing import parse_request

KEY_VARIABLES = {
    "ollama": "OLLAMA_API_KEY",
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
}
COMMAND = ["story", *KEYWORDS, "--words", "15-25"]


def models_called(server):
    called, server.bodies = {body["model"] for body in server.bodies}, []
    return called


def local_model_of(model):
    return Loader(model, None, None, True, None, None).team(parse_request({"keywords": []})).engine()


def test_each_service_has_its_address():
    assert {name: Endpoint(name).address for name in KEY_VARIABLES} == {
        "ollama": "http://127.0.0.1:11434/v1",
        "openai": "https://api.openai.com/v1",
        "anthropic": "https://api.anthropic.com/v1",
        "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
        "openrouter": "https://openrouter.ai/api/v1",
    }
    assert [name for name in KEY_VARIABLES if Writer(f"{name}:big").is_local] == ["ollama"]
    assert not Writer("ollama:gpt-oss:120b-cloud").is_local


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8080", "http://127.0.0.1:8080/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("box.example:81", "http://box.example:81/v1"),
        ("https://box.example/", "https://box.example/v1"),
    ],
)
def test_ollama_is_where_its_own_variable_says(host, address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert Endpoint("ollama").address == address
    assert Writer("ollama:big").is_local == ("example" not in host)


@pytest.mark.parametrize("service", KEY_VARIABLES)
def test_a_service_is_sent_its_own_key_and_no_other(service, server, services, monkeypatch):
    for name in (*KEY_VARIABLES.values(), "KEYWRIGHT_API_KEY"):
        monkeypatch.setenv(name, f"secret-{name}")
    result = keywright.story(KEYWORDS, words=WORDS, model=f"{service}:maker/big:8b")
    assert (result.text, result.model) == (STORY, f"{service}:maker/big:8b")
    assert models_called(server) == {"maker/big:8b"}
    assert {headers["Authorization"] for headers in server.headers} == {f"Bearer secret-{KEY_VARIABLES[service]}"}

    server.headers.clear()
    monkeypatch.delenv("KEYWRIGHT_API_KEY")
    Writer(f"{service}:big", endpoint=server.url).story(KEYWORDS, words=WORDS)
    assert models_called(server) == {f"{service}:big"}
    assert "secret" not in str(server.headers)


def test_a_missing_key_is_named_before_any_call_and_hinders_no_check(server, services):
    writer = Writer("anthropic:big")
    assert writer.check(STORY, KEYWORDS).satisfied
    with pytest.raises(InputError, match="set ANTHROPIC_API_KEY"):
        writer.story(KEYWORDS)
    assert not server.bodies


def test_a_model_that_ollama_lacks_can_be_pulled(server, services):
    server.answer = lambda _: refusal(404, "model 'big:8b' not found")
    with pytest.raises(EndpointError, match="ollama pull big:8b"):
        Writer("ollama:big:8b").story(KEYWORDS)


def test_names_that_make_no_sense(services, monkeypatch):
    with pytest.raises(InputError, match="--model ollama:NAME"):
        Writer("ollama:")
    with pytest.raises(InputError, match="not a local model"):
        Writer("ollama:big", local_model="ollama:small")
    monkeypatch.setenv("OLLAMA_HOST", "box:port")
    with pytest.raises(InputError, match="OLLAMA_HOST"):
        Writer("ollama:big")


def test_a_saved_model_writes_until_another_is_named_or_it_is_reset(server, services, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-of-the-test")
    assert run(["use", "openai:big"]) == 0
    assert len(server.bodies) == 1
    assert "secret" not in saved_model_path().read_text()
    assert run(["use"]) == run([*COMMAND, "--parallel", "2"]) == 0
    assert capsys.readouterr().out == f"openai:big\nopenai:big\n{STORY}\n"
    assert models_called(server) == {"big"}
    assert run(["models"]) == 0
    assert "is openai:big." in capsys.readouterr().err

    monkeypatch.setenv("KEYWRIGHT_MODEL", "ollama:second")
    assert run(COMMAND) == run(["use"]) == 0
    assert models_called(server) == {"second"}
    assert 'KEYWRIGHT_MODEL is set, "ollama:second"' in capsys.readouterr().err
    assert run([*COMMAND, "-m", "ollama:third"]) == 0
    assert models_called(server) == {"third"}

    assert run(["use", "--reset"]) == run(["use", "--reset"]) == 0
    assert saved_model() is None


@pytest.mark.parametrize("command", [["serve", "--port", "0"], ["mcp"]])
def test_the_page_and_mcp_use_the_saved_model(command, server, services, monkeypatch):
    writers = []

    async def serve(*_):
        pass

    monkeypatch.setattr("keywright.web.desk.Desk", lambda writer, *_, **__: writers.append(writer))
    monkeypatch.setattr("keywright.web.mcp_tools.serve", serve)
    monkeypatch.setattr("keywright.web.app.create_app", lambda writer, **_: writers.append(writer))
    monkeypatch.setattr("keywright.web.server.Server.run", lambda *_: None)
    assert run(["use", "big", "--endpoint", server.url]) == run(command) == 0
    assert writers[0].story(KEYWORDS, words=WORDS).model == "big"


def test_a_folder_is_saved_by_its_full_path(tiny_folder, monkeypatch):
    monkeypatch.chdir(Path(tiny_folder).parent)
    assert run(["use", Path(tiny_folder).name]) == 0
    assert saved_model() == (str(tiny_folder), None)


def test_a_choice_that_fails_its_trial_leaves_the_last_one(server, services, capsys):
    assert run(["use", "ollama:big"]) == 0
    assert run(["use", "big", "--endpoint", server.url.replace("//", "//ann:secret@")]) == 2
    assert run(["use", "--endpoint", server.url]) == run(["use", "ollama:other", "--reset"]) == 2
    for answer in (refusal(404, "No such model"), completion(""), "<html>Bad gateway</html>", "GGGG GGGG"):
        server.answer = lambda _, answer=answer: answer
        assert run(["use", "ollama:other"]) == 1
    assert saved_model() == ("ollama:big", None)
    assert "secret" not in capsys.readouterr().err


@pytest.mark.parametrize("content", ["", "[]", json.dumps({"version": 2, "model": "big", "endpoint": None})])
def test_a_damaged_choice_is_named_and_can_be_replaced(content, server, services, capsys):
    saved_model_path().parent.mkdir()
    saved_model_path().write_text(content)
    assert run(COMMAND) == 2
    assert "use --reset" in capsys.readouterr().err
    assert run(["use", "ollama:big"]) == run(COMMAND) == 0


def test_only_a_model_that_is_named_or_here_finishes_a_text(services, tiny_folder, monkeypatch):
    monkeypatch.setenv("KEYWRIGHT_MODEL", "ollama:big")
    with pytest.raises(NoLocalModelError, match="--local-model"):
        local_model_of(None)
    monkeypatch.setattr("keywright.engines.defaults.DEFAULT_MODEL", tiny_folder)
    assert local_model_of(None).card.name == tiny_folder


def test_looking_for_a_model_asks_the_hub_nothing(tiny_folder, tmp_path, monkeypatch):
    program = (
        "from keywright.engines.presence import is_on_machine as here; from keywright.engines.locating import locate;"
        "print(here('maker/tiny'), here('maker/tiny-GGUF')); input(); locate('maker/tiny'); print(here('maker/tiny'))"
    )
    with MockHub() as hub:
        hub.publish("maker/tiny", tiny_folder)
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-uc", program], **pipes) as child:
            assert (child.stdout.readline(), hub.requests) == ("False False\n", [])
            assert child.communicate("\n")[0] == "True\n"
        hub.shutdown()
    assert is_on_machine(tiny_folder)


@pytest.mark.parametrize(("keywords", "status"), [(KEYWORDS, 0), (["cat@end"], 1)])
def test_a_fresh_install_downloads_nothing_and_imports_no_torch(keywords, status, server, tmp_path, monkeypatch):
    program = "import sys; from keywright.cli.main import run; print(run(sys.argv[1:]), 'torch' in sys.modules)"
    monkeypatch.delenv("KEYWRIGHT_MODEL")
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    assert run(["use", "ollama:big"]) == 0
    with MockHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        command = [sys.executable, "-c", program, "story", *keywords, "--words", "15-25", "--effort", "fast"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        hub.shutdown()
    assert done.stdout.splitlines()[-1] == f"{status} False", done.stderr
    assert ("no local model is on this machine" in done.stderr) == bool(status)
    assert not hub.requests


def test_as_many_rows_run_as_calls_may(server, remote):
    meeting = threading.Barrier(32)
    server.answer = lambda _: (meeting.wait(60), STORY)[1]
    requests = [{"keywords": KEYWORDS, "words": WORDS, "effort": "fast"}] * 32
    assert [result.text for (result,) in remote(parallel=32).run_many(requests)] == [STORY] * 32
