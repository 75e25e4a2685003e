import pytest

from keywright import Writer


@pytest.fixture
def loaded():
    """The names of the engines that writers from `writer_of` have opened."""
    return []


@pytest.fixture
def writer_of(monkeypatch, loaded):
    """Makes a writer whose model is this engine. Any other model that it loads is the `tester`."""
    monkeypatch.delenv("KEYWRIGHT_TESTER", raising=False)
    engines = {}

    def open_engine(name, *_, **__):
        engine = engines.get(name) or engines["tester"]
        loaded.append(engine.card.name)
        return engine

    def make(engine, tester=None):
        name = f"writer-{len(engines)}"
        engines.update({name: engine, "tester": tester})
        return Writer(name)

    monkeypatch.setattr("keywright.engines.opening.open_engine", open_engine)
    return make
