"""`/api/ask` and `/api/answer`, and a server that downloads no model unasked."""

import pytest
from web.fakes import eventually

import keywright
from keywright.engines.defaults import DEFAULT_MODEL
from keywright.web.chat_window import choose
from keywright.web.desk import ModelFlags

REQUEST = {"keywords": ["cat", "dog"], "words": [3, 5], "per_story": 1}


def test_a_word_list_goes_out_and_comes_back(client, writer):
    assert client.post("/api/ask", json=REQUEST).json() == {"prompt": keywright.ask(**REQUEST)}
    replies = ["Story 1\nThe cat sat down.\nStory 2\nThe bird flew off."]
    first = client.post("/api/answer", json=REQUEST | {"reply": replies[0]}).json()
    assert (len(first["results"]), first["problems"]) == (1, ['story 2: "dog" is missing'])
    assert "The bird flew off." in first["follow_up"]
    second = client.post("/api/answer", json=REQUEST | {"reply": [*replies, "The dog ran off."]}).json()
    assert ([result["id"] for result in second["results"]], second["follow_up"]) == ([1, 2], None)
    assert writer.started == []


@pytest.mark.parametrize("path", ["/api/ask", "/api/answer"])
@pytest.mark.parametrize(
    "body", [[], {"per_story": 2}, REQUEST | {"reply": [1]}, REQUEST | {"per_story": "x"}, REQUEST | {"task": "text"}]
)
def test_a_wrong_body_is_refused(client, path, body):
    assert client.post(path, json=body).status_code == 422


@pytest.mark.parametrize("is_named", [False, True])
def test_the_built_in_model_is_downloaded_only_when_it_is_named_or_needed(serve, writer, monkeypatch, is_named):
    monkeypatch.setattr("keywright.engines.presence.is_on_machine", lambda _: False)
    writer.model_name = DEFAULT_MODEL
    client = serve(flags=ModelFlags(DEFAULT_MODEL if is_named else None))
    if not is_named:
        assert (client.get("/health").json()["model"], writer.threads) == ("absent", set())
        assert client.post("/api/generate", json={"keywords": []}).status_code == 200
    eventually(lambda: client.get("/health").json()["model"] == "ready")


def test_choose_takes_a_wording_of_each_item():
    sentences = [["The red kite flies high", "A red kite"], ["A kite for all"]]
    chosen = choose({"sentences": sentences, "keywords": ["kite"], "items": 2, "each": True, "max_chars": 15})
    assert (chosen["satisfied"], chosen["items"]) == (True, ["A red kite", "A kite for all"])
    assert choose({"sentences": sentences, "keywords": [], "items": 3})["advice"] == ["the list has 2 items, wanted 3"]
