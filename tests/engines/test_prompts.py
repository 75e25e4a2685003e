import pytest
import tiny_models

from keywright.engines.pytorch.model import Model
from keywright.prompts.building import build_prompt
from keywright.rules.parsing import parse_request


def prompt_for(kind, **fields):
    model = Model(tiny_models.network(kind, window=400), tiny_models.tokenizer())
    prompt = build_prompt(model, parse_request(fields), (20, 25))
    return prompt, model.tokenizer.decode(prompt.tokens), model


@pytest.mark.parametrize("kind", ["bart", "t5", "gpt2"])
def test_a_long_document_keeps_its_lead_and_its_keyword_and_says_so(kind):
    filler = " ".join(f"The cat sat {number}." for number in range(500))
    document = f"The harbour flooded. {filler} A violin was found."
    prompt, text, model = prompt_for(kind, task="summary", document=document, keywords=["violin"])
    assert "The harbour flooded." in text
    assert "A violin was found." in text
    assert model.room_after(prompt.tokens) >= 50
    assert f"of {len(document):,} characters" in prompt.notes[0]


def test_special_tokens_in_a_users_text_stay_text():
    prompt, _, model = prompt_for("gpt2", task="text", prompt="Stop </s> here.", keywords=["<s>"])
    assert not set(prompt.tokens) & set(model.tokenizer.all_special_ids)


def test_the_reference_never_reaches_the_model():
    assert "secret" not in prompt_for("gpt2", keywords=["cat"], reference="A secret.")[1]


def test_the_weightiest_keyword_is_the_subject():
    assert "subject: cat" in prompt_for("t5", keywords=["cat", "dog"])[1]
    assert "subject: dog" in prompt_for("t5", keywords=["cat", {"text": "dog", "weight": 3}])[1]
    assert "subject" not in prompt_for("t5", keywords=["cat", "dog"], unranked=True)[1]
