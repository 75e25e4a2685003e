import nltk
import pytest

from keywright.errors import MissingExtraError
from keywright.keywords import synonyms as module
from keywright.keywords.synonyms import require_wordnet, synonyms


@pytest.fixture
def unread(monkeypatch):
    """As at the start of a process, on a machine where NLTK has downloaded nothing."""
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(module, "_wordnet", module.cache(module._wordnet.__wrapped__))


def test_nervous_has_the_synonyms_of_table_5():
    table = "aflutter anxious flighty neural uneasy queasy unquiet spooky skittish"
    assert sorted(synonyms("nervous")) == sorted(table.split())
    assert sorted(synonyms("luckily")) == ["fortuitously", "fortunately"]
    assert synonyms("safely") == synonyms("灯台") == synonyms("../x") == []


def test_offensive_senses_are_left_out():
    made = set(synonyms("made"))
    assert made >= {"make", "build", "create", "earn", "prepare"}
    assert not made & {"shit", "crap", "piss", "pee", "wee", "piddle", "stool", "defecate", "urinate"}
    assert "spic" not in synonyms("spik")


def test_a_phrase_has_synonyms():
    assert "quit" in synonyms("give up")


def test_the_extra_brings_all_that_is_needed(unread, monkeypatch):
    monkeypatch.delattr(nltk, "download")
    assert "goose" in synonyms("geese")


def test_a_release_of_wn_without_wordnet_is_named(unread, monkeypatch, tmp_path):
    (tmp_path / "wn-1.0.0.dist-info").mkdir()
    installed = module.distributions
    monkeypatch.setattr(module, "distributions", lambda name: installed(name=name, path=[str(tmp_path)]))
    with pytest.raises(MissingExtraError, match=r"wn 0\.0\.23.*\[pplm\]"):
        require_wordnet()


def test_without_nltk_the_message_names_the_extra(unread, monkeypatch):
    monkeypatch.setattr("keywright.extras.find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"nltk.*\[pplm\]"):
        require_wordnet()
