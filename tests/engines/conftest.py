import pytest
from evaluation.conftest import keywright  # noqa: F401

from keywright.engines.pytorch.int8 import best_kernel


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of conversions."""
    monkeypatch.setenv("KEYWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def int8():
    if best_kernel() is None:
        pytest.skip("this processor has no AVX2")
