import pytest
from evaluation.conftest import keywright  # noqa: F401


@pytest.fixture
def no_models(monkeypatch):
    for loader in ("training.trainer.train", "writer.Writer.load", "evaluation.judge.Judge"):
        monkeypatch.setattr(f"keywright.{loader}", lambda *_, **__: pytest.fail("a model was loaded"))
