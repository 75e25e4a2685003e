"""A model with random weights learns to obey its control tokens, and only from the right ones."""

from itertools import product
from random import Random

import pytest
import torch
from training.toys import NOUNS, load_trained, save_base, toy_story, write_rows

from keywright import Writer
from keywright.prompts.control_tokens import POSITIONS, control_prompt_ids
from keywright.training import positions
from keywright.training.trainer import train

LENGTHS = (10, 15)


@pytest.fixture
def learn(make_plan, tmp_path):
    def train_and_score():
        """The shares of texts with the keyword, with it in the right tenth (chance: 0.1), and of the right length."""
        random = Random(0)
        data = write_rows(tmp_path / "toy.jsonl", [{"text": toy_story(random, LENGTHS)} for _ in range(2000)])
        rates = {"learning_rate": 2e-3, "embedding_rate": 5e-3, "warmup": 0.1, "valid_size": 0}
        plan = make_plan(data=data, tuning="full", counting="contract", max_steps=800, batch_size=16, **rates)
        settings = train(plan).settings
        model, tokenizer = load_trained(plan.out)

        requests = list(product(NOUNS, POSITIONS, LENGTHS))
        prompts = torch.tensor([control_prompt_ids(tokenizer, settings, [(n, at)], size) for n, at, size in requests])
        written = model.generate(prompts, attention_mask=torch.ones_like(prompts), max_new_tokens=25, pad_token_id=1)
        texts = tokenizer.batch_decode(written[:, prompts.shape[1] :], skip_special_tokens=True)
        scores = [
            (noun in words, noun in words and 10 * words.index(noun) // len(words) * 10 == at, len(words) == length)
            for (noun, at, length), words in zip(requests, map(str.split, texts), strict=True)
        ]
        return torch.tensor(scores, dtype=torch.float).mean(0).tolist()

    return train_and_score


def test_a_model_learns_to_follow_its_controls(learn):
    include, position, length = learn()
    assert min(include, position, length) > 0.6


def test_it_cannot_place_keywords_if_the_position_tokens_were_shuffled(learn, monkeypatch):
    random = Random(0)

    def shuffled(tokenizer, settings, keywords, *others, **named):
        keywords = [(text, random.choice(POSITIONS)) for text, _ in keywords]
        return control_prompt_ids(tokenizer, settings, keywords, *others, **named)

    monkeypatch.setattr(positions, "control_prompt_ids", shuffled)
    include, position, length = learn()
    assert position < 0.2
    assert min(include, length) > 0.6


def test_a_summary_model_learns_positions_and_the_writer_asks_for_them(make_plan, tmp_path, monkeypatch):
    monkeypatch.setattr(positions.PositionsRecipe, "decoding", lambda _: {"no_repeat_ngram": 0})  # "the the the"
    random, document = Random(0), " ".join(NOUNS * 2)
    rows = [{"document": document, "summary": toy_story(random)} for _ in range(2000)]
    base = save_base(tmp_path / "base", "bart", width=48)
    rates = {"learning_rate": 3e-3, "embedding_rate": 5e-3, "warmup": 0.1, "valid_size": 0, "batch_size": 16}
    data = write_rows(tmp_path / "toy.jsonl", rows)
    plan = make_plan(data=data, model=base, tuning="full", counting="contract", max_steps=400, **rates)
    train(plan)

    cases = list(product(NOUNS[:2], POSITIONS))
    shared = {"task": "summary", "document": document, "words": 10, "method": "sample", "beams": 1}
    requests = [shared | {"keywords": [{"text": noun, "position": [at, at + 10]}]} for noun, at in cases]
    texts = [drafts[0].text.split() for drafts in Writer(plan.out).run_many(requests)]
    assert (
        sum(words[at // 10 :][:1] == [noun] for (noun, at), words in zip(cases, texts, strict=True)) > 12
    )  # chance: 2
