from random import Random
from types import SimpleNamespace

import pytest
import tiny_models
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return tiny_models.save(tmp_path_factory.mktemp("tiny"), "llama")


@pytest.fixture(scope="session", autouse=True)
def tiny_defaults(tiny_folder, tmp_path_factory):
    """Set in the environment, so that no subprocess either can fetch the real default or touch the user's files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEYWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("KEYWRIGHT_CONFIG", str(tmp_path_factory.mktemp("config")))
        patch.setenv("KEYWRIGHT_MODEL", tiny_folder)
        patch.setenv("KEYWRIGHT_TESTER", tiny_models.save_answering(tmp_path_factory.mktemp("tester"), "Yes"))
        yield


@pytest.fixture(autouse=True)
def repeatable_seeds():
    """A tiny model's babble is now and then rightly refused, so a request without a seed draws the same in each run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keywright.rules.planning.secrets", SimpleNamespace(randbelow=Random(0).randrange))
        yield
