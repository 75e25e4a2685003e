import pytest
import torch
from engines.mock_hub import MockHub
from evaluation.conftest import keywright  # noqa: F401
from huggingface_hub import constants


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of conversions."""
    monkeypatch.setenv("KEYWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def int8():
    if not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("this processor has no AVX2")


@pytest.fixture
def hub(tmp_path, monkeypatch, cache):
    settings = {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_DISABLE_IMPLICIT_TOKEN": True}
    with MockHub() as server:
        settings |= {"ENDPOINT": server.address, "HF_HUB_CACHE": str(tmp_path / "hub")}
        settings["HUGGINGFACE_CO_URL_TEMPLATE"] = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield server
        server.shutdown()
