import zipfile

import nltk
import pytest

from keywright.errors import KeywrightError, MissingExtraError
from keywright.keywords import synonyms as module
from keywright.keywords.synonyms import require_wordnet, synonyms


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr(nltk, "download", lambda *args, **options: False)


@pytest.fixture
def nltk_data(monkeypatch, tmp_path):
    """The empty data folder of a machine that has no WordNet."""
    folder = tmp_path / "nltk_data"
    (folder / "corpora").mkdir(parents=True)
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    monkeypatch.setattr(module, "_SYSTEM_FOLDERS", ())
    monkeypatch.setattr(module, "_wordnet", module.cache(module._wordnet.__wrapped__))
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    return folder


def toy_wordnet(synonym):
    """The files of a WordNet with one sense."""
    parts = ("noun", "verb", "adj", "adv")
    files = {name: "" for part in parts for name in (f"index.{part}", f"data.{part}", f"{part}.exc")}
    return files | {
        "index.noun": "cat n 1 0 1 0 00000000\n",
        "data.noun": f"00000000 05 n 02 cat 0 {synonym} 0 000 | a pet\n",
    }


def save_folder(folder, synonym):
    folder.mkdir()
    for name, text in toy_wordnet(synonym).items():
        (folder / name).write_text(text)
    return str(folder)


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


def test_nltks_copy_comes_before_the_systems(nltk_data, monkeypatch, tmp_path):
    save_folder(nltk_data / "corpora/wordnet", "kitty")
    monkeypatch.setenv("WNSEARCHDIR", save_folder(tmp_path / "dict", "puss"))
    assert synonyms("cats") == ["cat", "kitty"]


def test_wnsearchdir_names_a_system_copy(nltk_data, monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(KeywrightError, match=r"WNSEARCHDIR is .* no data\.noun"):
        require_wordnet()
    monkeypatch.setenv("WNSEARCHDIR", save_folder(tmp_path / "dict", "puss"))
    assert synonyms("cat") == ["puss"]


def test_wordnet_is_fetched_once(nltk_data, monkeypatch):
    asked = []

    def download(name, **options):
        asked.append(name)
        with zipfile.ZipFile(nltk_data / "corpora/wordnet.zip", "w") as archive:
            for file, text in toy_wordnet("moggy").items():
                archive.writestr(f"wordnet/{file}", text)
        return True

    monkeypatch.setattr(nltk, "download", download)
    require_wordnet()
    assert (synonyms("cat"), asked) == (["moggy"], ["wordnet"])


def test_without_any_copy_the_message_says_how_to_get_one(nltk_data):
    with pytest.raises(KeywrightError, match=r"nltk\.downloader wordnet.*wordnet-base.*WNSEARCHDIR"):
        require_wordnet()


def test_a_damaged_copy_is_named(nltk_data):
    save_folder(nltk_data / "corpora/wordnet", "kitty")
    (nltk_data / "corpora/wordnet/index.verb").unlink()
    with pytest.raises(KeywrightError, match=r"corpora.wordnet cannot be read"):
        require_wordnet()


def test_without_nltk_the_message_names_the_extra(nltk_data, monkeypatch):
    monkeypatch.setattr("keywright.extras.find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"\[pplm\]"):
        require_wordnet()
