import numpy as np
import pytest
import tiny_models
from fake_engine import FakeEngine

from keywright import ModelError
from keywright.engines.protocol import Message
from keywright.engines.pytorch.loading import engine_around
from keywright.engines.thinking import empty_thought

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


@pytest.mark.parametrize(
    ("end", "added"),
    [("<think>\n", "\n</think>\n\n"), ("<think>", "\n\n</think>\n\n"), ("<think>\n\n</think>\n", "")],
)
def test_a_thought_that_the_template_opens_is_closed_once(end, added, monkeypatch):
    engine = engine_with("{{ messages[-1].content }}{{ " + repr(end) + " }}", monkeypatch)
    monkeypatch.setattr(engine, "start", None)  # the model need not be asked
    assert engine.chat(TURNS) == f"Hello.{end}{added}"


@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ("<think>So", "<think>\n\n</think>\n\n"),
        ("<|channel|>analysis", "<|channel|>final<|message|>"),
        ("<thin>Hello", ""),
    ],
)
def test_a_model_that_opens_a_thought_itself_is_given_an_empty_one(reply, added):
    def replying(engine, tokens):
        logits = np.zeros(len(engine.vocabulary.pieces), np.float32)
        logits[engine.vocabulary.tokenize(reply)[len(tokens) - len(engine.encode("Hi"))]] = 1
        return logits

    assert empty_thought(FakeEngine(replying, chats=True), "Hi") == added


def test_a_broken_template_gives_one_message(monkeypatch):
    with pytest.raises(ModelError, match=r"chat template .* failed"):
        engine_with("{% for %}", monkeypatch).chat(TURNS)
