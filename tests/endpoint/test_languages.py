"""Other languages and tenses, from the request to the model and back."""

import json

import httpx
import pytest
from web.fakes import serving

from keywright import InputError, ModelError, Writer, render
from keywright.cli.main import run
from keywright.engines.defaults import DEFAULT_MODEL

WORDS = ["comprar", "la manzana", "barato"]
SPANISH = "Ana compra unas manzanas porque hoy están muy baratas."


def answering(server, *replies):
    waiting = list(replies)
    server.answer = lambda _: waiting.pop(0) if waiting[1:] else waiting[0]


def prompts(server):
    return [body["messages"][-1]["content"] for body in server.bodies]


def test_the_model_is_told_the_language_and_its_forms_count(server, remote):
    answering(server, SPANISH)
    result = remote().story(WORDS, language="es", level="A2", words=(5, 40))
    assert [keyword.matched for keyword in result.keywords] == ["compra", "manzanas", "baratas"]
    assert all(part in prompts(server)[0] for part in ("natural Spanish", "conjugated", "basic Spanish"))
    assert "(2) ____________ porque" in render(result, "gapfill")


@pytest.mark.parametrize(
    ("bad", "advice"),
    [
        ("Ana comprar manzana barato en el mercado.", 'in "Ana comprar" the verb is not conjugated'),
        ("She wants to comprar a manzana, and it is barato.", "it is in English"),
        ("Ana compró unas manzanas muy baratas.", '"Ana compró" is in the past tense'),
    ],
)
def test_a_bad_draft_is_asked_for_again_and_never_returned(server, remote, bad, advice):
    fields = {"language": "es", "tense": "present", "words": (5, 40), "effort": "fast"}
    answering(server, bad, SPANISH)
    assert remote().story(WORDS, **fields).text == SPANISH
    assert advice in prompts(server)[1]
    answering(server, bad)
    with pytest.raises(ModelError):
        remote().story(WORDS, **fields)


def test_a_sentence_for_each_word(server, remote):
    sentences = ["Hugo ferme la porte parce qu'il fait froid.", "Les enfants apprennent à lire à l'école."]
    answering(server, "\n".join(f"{number}. {own}" for number, own in enumerate(sentences, 1)))
    assert remote().story(["fermer", "école"], language="fr", per_word=True).items == tuple(sentences)
    assert "natural French" in prompts(server)[0]


def test_the_built_in_model_is_not_loaded_for_a_language_that_it_lacks(server, remote, monkeypatch):
    monkeypatch.setattr("keywright.engines.opening.open_engine", lambda *_: pytest.fail("it was loaded"))
    with pytest.raises(InputError, match="for Dutch, use a larger model through an endpoint"):
        Writer(DEFAULT_MODEL).story(["fiets"], language="nl")
    answering(server, "Anna kocht gisteren een nieuwe fiets.")
    assert remote().story(["kopen", "fiets"], language="nl", words=(5, 40)).satisfied
    with pytest.raises(ModelError, match="does not know Dutch"):
        remote(DEFAULT_MODEL).story(["regen"], language="nl", words=(5, 40))


def test_the_command_line_and_a_batch(server, tmp_path, capsys):
    answering(server, SPANISH)
    model = ["--endpoint", server.url, "--model", "big", "--words", "5-40"]
    assert run(["story", *WORDS, *model]) == 2
    assert "--language to es" in capsys.readouterr().err
    assert run(["story", *WORDS, "--language", "Spanish", "--tense", "present", *model]) == 0
    assert capsys.readouterr().out.strip() == SPANISH

    (tmp_path / "in.csv").write_text('keywords,language,tense\n"comprar, barato",es,present\n')
    assert run(["batch", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.jsonl"), *model]) == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["text"] == SPANISH


def test_over_http(server, remote):
    answering(server, SPANISH)
    with serving(remote()) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        asked = {"keywords": WORDS, "words": [5, 40]}
        assert "--language" in client.post("/api/generate", json=asked).text
        assert "Ana compra unas manzanas" in client.post("/api/generate", json=asked | {"language": "es"}).text
