import pytest
import tiny_models

from keywright import ModelError
from keywright.engines.protocol import Message
from keywright.engines.pytorch.loading import engine_around

TURNS = [Message("system", "Be brief."), Message("user", "Hello.")]


def engine_with(template, monkeypatch):
    tokenizer = tiny_models.tokenizer(chats=True)
    monkeypatch.setattr(tokenizer, "chat_template", template)
    return engine_around(tiny_models.network("gpt2"), tokenizer)


def test_a_prompt_has_thinking_off_and_the_same_date_every_day(monkeypatch):
    prompt = engine_with(tiny_models.CHAT_TEMPLATE, monkeypatch).chat(TURNS)
    assert prompt == "01 July 2025<s>system\nBe brief.</s><s>user\nHello.</s><s>assistant\n"


def test_a_template_that_refuses_a_system_message_gets_it_from_the_user(monkeypatch):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    prompt = engine_with(refusal + tiny_models.CHAT_TEMPLATE, monkeypatch).chat(TURNS)
    assert prompt.endswith("2025<s>user\nBe brief.\n\nHello.</s><s>assistant\n")


def test_a_broken_template_gives_one_message(monkeypatch):
    with pytest.raises(ModelError, match=r"chat template .* failed"):
        engine_with("{% for %}", monkeypatch).chat(TURNS)
