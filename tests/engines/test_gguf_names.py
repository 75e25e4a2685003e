"""Finding a GGUF file by the names that people give one."""

import pytest

from keywright import InputError, KeywrightError, Writer
from keywright.engines.gguf.locating import is_gguf, locate_gguf

FILES = ["m-Q4_K_M.gguf", "m-UD-Q4_K_M.gguf", "m-F16.gguf", "m-BF16.gguf", "mmproj-F16.gguf", "README.md"]
PARTS = ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"]


@pytest.fixture(autouse=True)
def published(hub, tmp_path_factory):
    hub.publish("maker/m_GGUF", tmp_path_factory.mktemp("empty"), {file: file.encode() for file in FILES + PARTS})


@pytest.mark.parametrize(
    ("name", "fetched"),
    [
        ("maker/m_GGUF", ["m-Q4_K_M.gguf"]),
        ("hf.co/maker/m_GGUF:f16", ["m-F16.gguf"]),
        ("maker/m_GGUF/m-UD-Q4_K_M.gguf", ["m-UD-Q4_K_M.gguf"]),
        ("maker/m_GGUF:Q8_0", PARTS),
    ],
)
def test_one_model_is_fetched_and_then_needs_no_network(hub, name, fetched):
    assert is_gguf(name)
    path, revision = locate_gguf(name)
    assert (path.read_text(), sorted(hub.sent()), len(revision)) == (fetched[0], fetched, 40)
    hub.requests.clear()
    assert locate_gguf(name) == (path, revision)
    assert not hub.requests


def test_a_missing_part_is_fetched(hub):
    path, _ = locate_gguf("maker/m_GGUF:Q8_0")
    path.with_name(PARTS[1]).unlink()
    assert locate_gguf("maker/m_GGUF:Q8_0")[0].with_name(PARTS[1]).is_file()


def test_a_wrong_name_says_what_there_is(hub, tmp_path):
    with pytest.raises(InputError, match=r"no GGUF file for Q2_K.*m-F16\.gguf"):
        locate_gguf("maker/m_GGUF:Q2_K")
    hub.requests.clear()
    for name in ("absent.gguf", "models/absent.gguf", str(tmp_path / "absent.gguf")):
        with pytest.raises(InputError, match="there is no file"):
            locate_gguf(name)
    with pytest.raises(InputError, match="name it as ollama:llama"):
        Writer("llama3.2:3b").load()
    assert not hub.requests
    assert not any(map(is_gguf, ["gpt2", "maker/model", str(tmp_path)]))


def test_without_the_extra_nothing_is_downloaded(hub, monkeypatch):
    monkeypatch.setattr("keywright.extras.find_spec", lambda _: None)
    with pytest.raises(KeywrightError, match='"gguf" extra'):
        Writer("maker/m_GGUF").load()
    assert not hub.requests
