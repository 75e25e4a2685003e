import pytest
from endpoint.mock import mock_server

from keywright import Endpoint, Writer


@pytest.fixture(autouse=True)
def no_local_model(monkeypatch, tmp_path):
    """A test that needs one names it."""
    monkeypatch.setenv("KEYWRIGHT_MODEL", str(tmp_path / "absent"))
    monkeypatch.delenv("KEYWRIGHT_TESTER")
    monkeypatch.delenv("KEYWRIGHT_API_KEY", raising=False)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


@pytest.fixture
def server():
    with mock_server() as running:
        yield running


@pytest.fixture
def remote(server):
    return lambda local_model=None, **limits: Writer(
        "big", endpoint=Endpoint(server.url, **limits), local_model=local_model
    )
