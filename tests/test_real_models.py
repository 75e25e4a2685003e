"""The joins with real tokenizers, chat templates and weights, on the smallest model of each family."""

import pytest
import torch

import keywright
from keywright import ModelError, Writer
from keywright.engines import bundled

pytestmark = pytest.mark.real_model

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize("model", [CHAT, "openai-community/gpt2"])
def test_story_with_keywords_of_split_bytes(model):
    keywords = ["Zoë@start", "東京", "AT&T@end"]
    result = keywright.story(keywords, words=(16, 20), seed=1, beams=4, model=model)
    assert keywright.check(result.text, keywords, words=(16, 20)).satisfied
    assert len(result.revision) == 40


def test_summary_with_sentencepiece():
    writer = Writer("google/flan-t5-small")
    document = "The river flooded the town on Monday. Volunteers rescued a dog from a roof. Nobody was hurt."
    assert writer.summarize(document, ["rescued@middle"], words=12, seed=1).satisfied
    with pytest.raises(ModelError, match="cannot spell"):
        writer.story(["東京"])


@pytest.fixture(scope="module")
def default_writer():
    return Writer(device="cpu")


def test_the_bundled_adapter_writes_stories_by_default(default_writer):
    result = default_writer.story(["violin@50", "Zoë"], words=(16, 20), seed=1, effort="fast")
    assert result.satisfied
    assert result.model == bundled.NAME


def test_the_bundled_adapter_plans_for_its_keywords_and_opens_with_the_first(default_writer):
    result = default_writer.story(["robot", "garden"], words=(30, 40), seed=1)
    assert result.settings.items() >= {"foresight": 0.4, "sentences": 5}.items()
    assert result.keywords[0].percent < 40


def test_the_tuned_bundled_model_predicts_what_peft_does_with_its_folder(default_writer):
    plain, tuned = (
        Writer(bundled.FOLDER, device="cpu", tuned=False).model_for("story"),
        default_writer.model_for("story"),
    )
    text = (
        "Words: violin\nStory of 20 words: The old keeper climbed the stairs of the lighthouse and played his violin."
    )
    ids = torch.tensor([[plain.tokenizer.bos_token_id, *plain.tokenizer.encode(text)]])
    with torch.no_grad():
        expected, found = (model.network(ids).logits[0, 10:].log_softmax(-1) for model in (plain, tuned))
    assert (expected.exp() * (expected - found)).sum(-1).mean() < 0.05


def test_the_tuned_model_predicts_what_the_plain_one_does():
    plain, tuned = (Writer(CHAT, device="cpu", tuned=tuned).model_for("story") for tuned in (False, True))
    tokens = plain.tokenizer.encode("The old keeper climbed the stairs of the lighthouse and lit the lamp")
    with torch.no_grad():
        expected = plain.network(torch.tensor([tokens])).logits[0, -1].log_softmax(-1)
        stepper = tuned.stepper(tokens[:-1], preamble_size=4)
        stepper.start()
        found = stepper.step([0, 0], [tokens[0], tokens[-1]])[1].log_softmax(-1)
    assert (expected.exp() * (expected - found)).sum() < 0.01
