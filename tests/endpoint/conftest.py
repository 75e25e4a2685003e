from dataclasses import replace

import pytest
from endpoint.mock import mock_server

from keywright import Endpoint, Writer
from keywright.engines.remote.services import SERVICES


@pytest.fixture(autouse=True)
def no_local_model(monkeypatch, tmp_path):
    """A test that needs one names it."""
    monkeypatch.setenv("KEYWRIGHT_MODEL", str(tmp_path / "absent"))
    monkeypatch.delenv("KEYWRIGHT_TESTER")
    monkeypatch.setenv("KEYWRIGHT_CONFIG", str(tmp_path / "config"))
    for name in (
        "KEYWRIGHT_API_KEY",
        "OLLAMA_HOST",
        *(name for own in SERVICES.values() for name in own.key_variables),
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


@pytest.fixture
def server():
    with mock_server() as running:
        yield running


@pytest.fixture
def services(server, monkeypatch):
    """Every service is the mock. The built-in model is one that the machine lacks."""
    for name, service in SERVICES.items():
        monkeypatch.setitem(SERVICES, name, replace(service, url=server.url))
    monkeypatch.setattr("keywright.engines.defaults.DEFAULT_MODEL", "nobody/absent")
    monkeypatch.delenv("KEYWRIGHT_MODEL")


@pytest.fixture
def remote(server):
    return lambda local_model=None, **limits: Writer(
        "big", endpoint=Endpoint(server.url, **limits), local_model=local_model
    )
