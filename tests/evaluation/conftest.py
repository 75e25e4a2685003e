import pytest

from keywright.cli.main import run


@pytest.fixture
def keywright(capsys):
    def call(*arguments):
        status = run(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return call
