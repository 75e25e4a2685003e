"""The joins with real tokenizers, chat templates and weights, on the smallest model of each family."""

from statistics import fmean

import pytest
import torch
from engines.contract import divergence

import keywright
from keywright import ModelError, Writer
from keywright.engines import bundled
from keywright.engines.manifest import read_manifest
from keywright.engines.pytorch.loading import load_engine

pytestmark = pytest.mark.real_model

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize("model", [CHAT, "openai-community/gpt2"])
def test_story_with_keywords_of_split_bytes(model):
    keywords = ["Zoë@start", "東京", "AT&T@end"]
    result = keywright.story(keywords, words=(16, 20), seed=1, effort="fast", model=model)
    assert keywright.check(result.text, keywords, words=(16, 20)).satisfied
    assert len(result.revision) == 40


def test_summary_with_sentencepiece():
    writer = Writer("google/flan-t5-small")
    document = "The river flooded the town on Monday. Volunteers rescued a dog from a roof. Nobody was hurt."
    assert writer.summarize(document, ["rescued@middle"], words=12, seed=1).satisfied
    with pytest.raises(ModelError, match="cannot spell"):
        writer.story(["東京"])


def test_the_bundled_adapter_writes_on_its_own_base():
    result = Writer(bundled.NAME).story(["violin@50", "Zoë"], words=(16, 20), seed=1, effort="fast")
    assert (result.satisfied, result.model) == (True, bundled.NAME)
    assert result.revision.startswith(read_manifest(bundled.FOLDER).run["base_revision"])


@pytest.mark.parametrize(
    ("name", "plain_name"), [(CHAT, CHAT), (bundled.NAME, str(bundled.FOLDER))], ids=["chat", "peft"]
)
def test_the_tuned_model_predicts_what_the_plain_one_does(name, plain_name):
    engine, plain = load_engine(name, "cpu"), load_engine(plain_name, "cpu", tuned=False)
    prompt = engine.encode("Words: violin\nStory of 20 words:")
    story = engine.vocabulary.tokenize(" The old keeper climbed the stairs of the lighthouse and played his violin.")
    start = engine.start(prompt, fixed=4)
    states = engine.advance([(start, story[: size + 1]) for size in range(len(story))])
    with torch.no_grad():
        expected = plain.network(torch.tensor([prompt + story])).logits[0, len(prompt) :].numpy()
    assert fmean(divergence(row, state.logits) for row, state in zip(expected, states, strict=True)) < 0.05
