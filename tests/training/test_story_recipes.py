"""The `ranked` and `story` recipes, and what `seq2seq` shares with them."""

import json
from random import Random

import pytest
import tiny_models
import torch
from training.toys import NOUNS, WINDOW, kill_after, load_trained, plain_loss, toy_tokenizer, weights

from keywright import Writer
from keywright.engines.manifest import read_manifest
from keywright.engines.pytorch.loading import load_engine
from keywright.files.corpus import Record, read_corpus
from keywright.prompts.building import build_prompt
from keywright.rules.parsing import parse_request
from keywright.training import story
from keywright.training.plan import plan_training
from keywright.training.trainer import train

TALE = Record("The comet and the violin.")


def prompt_in_use(model, keywords, **options):
    return build_prompt(model, parse_request({"keywords": keywords, **options}), (5, 5)).tokens


@pytest.mark.parametrize("recipe", ["ranked", "story"])
def test_the_loss_covers_the_story_and_its_end_alone(tale_plan, recipe):
    plan = tale_plan(recipe, learning_rate=0.02)
    run = train(plan).run
    model, tokenizer = load_trained(plan.out)
    assert tokenizer.decode(plan.recipe.example(TALE, tokenizer, WINDOW, Random(0)).target) == f" {TALE.text}</s>"
    assert plain_loss(model, tokenizer, plan) == pytest.approx(run["validation_loss"], abs=1e-3)


@pytest.mark.parametrize("recipe", ["ranked", "seq2seq"])
def test_a_ranked_prompt_is_the_same_in_training_and_in_use(tale_plan, recipe):
    plan = tale_plan(recipe, ranking="paper", max_steps=1)
    train(plan)
    model = load_engine(str(plan.out))
    prompt = plan.recipe.example(TALE, model.tokenizer, WINDOW, Random(0)).prompt
    assert model.tokenizer.decode(prompt) == "<s> violin comet<sep>"
    assert prompt_in_use(model, ["Violin", "comet"]) == prompt
    assert prompt_in_use(model, ["comet", {"text": "violin", "weight": 9}]) == prompt


def test_a_story_prompt_is_the_same_in_training_and_in_use(tale_plan, monkeypatch):
    plan = tale_plan("story", max_steps=1)
    train(plan)
    model = load_engine(str(plan.out))
    monkeypatch.setattr(story, "_KINDS", [(1, 2, 0, 1.0)])
    monkeypatch.setattr(plan.recipe, "_draw_keywords", lambda *_: (["comet", "violin"], "comet"))
    prompt = plan.recipe.example(TALE, model.tokenizer, 2 * WINDOW, Random(1)).prompt
    assert model.tokenizer.decode(prompt) == "<s>Topic: comet\nEarly: comet\nEnd: violin\nStory of 5 words:"
    assert (
        prompt_in_use(model, ["violin@80-90", {"text": "comet", "position": [20, 30], "weight": 9}], words=5) == prompt
    )


def test_a_topic_is_a_word_that_the_story_returns_to(tale_plan):
    recipe = tale_plan("story").recipe

    def topics(text):
        return {recipe._draw_keywords(text, 3, 0, Random(seed))[1] for seed in range(20)} - {None}

    assert topics("A comet fell. The baker kept the comet in a jar.") == {"comet"}
    assert topics("A comet fell. The baker kept it in a jar.") == set()


def test_the_liveliest_stories_are_chosen_at_each_length(tale_plan, tmp_path):
    stories = [
        "Tom ran. Tom sat. Tom ate.",
        "Rain came. Nobody minded at all.",
        "Tom went to the shop. Tom went to the park. Tom went to the house.",
        "When the kettle finally boiled, Ada had left. Steam filled her kitchen. What a waste!",
    ]
    (tmp_path / "stories.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in stories))
    plan = tale_plan("story", data=tmp_path / "stories.jsonl", liveliest=2, valid_size=0)
    assert plan.training_numbers == [1, 3]
    assert "Training on the best 2 of 4 records." in plan.notes


def test_a_ranked_keyword_weighs_more_where_it_first_stands(tale_plan):
    recipe, tokenizer = tale_plan("ranked", ranking="paper", keyword_weight=3).recipe, toy_tokenizer()
    tokenizer.add_tokens(list(recipe.new_tokens), special_tokens=True)
    example = recipe.example(Record("the comet the violin the comet"), tokenizer, WINDOW, Random(0))
    assert example.weights == [1, 3, 1, 3, 1, 1, 1]


def test_the_default_ranking_shows_one_to_ten_keywords(tale_plan):
    text = (
        "A baker, a sailor, a tailor and a judge met a fox, an owl, a goat, a hen and a pig by a mill, pond and barn."
    )
    recipe = tale_plan("ranked").recipe
    assert {len(recipe.keywords(text, Random(seed))) for seed in range(60)} == set(range(1, 11))


@pytest.mark.parametrize("recipe", ["ranked", "seq2seq", "story"])
def test_a_writer_uses_the_folder_with_no_other_setting(tale_plan, tmp_path, recipe):
    base = {} if recipe == "seq2seq" else {"model": tiny_models.save(tmp_path / "base", "llama")}
    plan = tale_plan(recipe, max_steps=1, **base)
    train(plan)
    writer = Writer(plan.out)
    assert writer.story(["violin@50", "Zoë"], words=(8, 12), seed=1, beams=3).satisfied
    sampled = writer.story(["violin"], words=4, seed=1, method="sample")
    assert sampled.text
    assert sampled.settings["top_k"] == (40 if recipe == "story" else 10)


def test_the_low_resource_preset_reads_200_random_records_once(tale_plan, monkeypatch):
    plan = tale_plan("ranked", preset="low-resource", max_steps=None, batch_size=50, valid_size=0)
    seen, example = [], plan.recipe.example
    monkeypatch.setattr(plan.recipe, "example", lambda record, *rest: seen.append(record.id) or example(record, *rest))
    manifest = train(plan)
    assert len(seen) == len(set(seen)) == manifest.run["examples"] == 200
    assert max(map(int, seen)) > 230
    assert manifest.settings["ranking"] == "paper"
    again, other = (tale_plan("ranked", "b", preset="low-resource", valid_size=0, seed=seed) for seed in (0, 1))
    assert plan.training_numbers == again.training_numbers != other.training_numbers


def test_the_zero_shot_preset_is_the_base_model_after_bos_alone(bases, tmp_path):
    manifest = train(plan_training("ranked", [], tmp_path, preset="zero-shot", model=bases["gpt2"], device="cpu"))
    model, base = (load_engine(name, tuned=False) for name in (str(tmp_path), bases["gpt2"]))
    torch.testing.assert_close(model.network.state_dict(), base.network.state_dict(), rtol=0, atol=0)
    assert prompt_in_use(model, NOUNS) == [base.tokenizer.bos_token_id]
    assert (manifest.run["steps"], manifest.decoding["max_tokens"]) == (0, 100)
    assert sum(weight.numel() for weight in weights(tmp_path).values()) < base.network.num_parameters() / 50


@pytest.mark.parametrize("recipe", ["ranked", "story"])
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_an_adapter_on_the_last_layers_reloads_as_trained(tale_plan, tmp_path, family, recipe):
    base = tiny_models.save(tmp_path / "base", family, window=WINDOW)
    plan = tale_plan(recipe, model=base, lora_layers=1, learning_rate=0.02)
    run = train(plan).run
    adapted = [name for name in weights(plan.out) if "lora_" in name]
    assert adapted
    assert all(".1." in name for name in adapted)
    model = load_engine(str(plan.out), tuned=False)
    assert run["validation_loss"] < run["validation"][0][1] - 0.05
    assert plain_loss(model.network, model.tokenizer, plan) == pytest.approx(run["validation_loss"], abs=0.01)


def test_a_story_adapter_is_stored_in_fp16_whatever_its_checkpoint_expected(tale_plan, monkeypatch):
    full = tale_plan("story", "full", adapter_precision="fp32")
    train(full)
    kill_after(2, tale_plan("story", adapter_precision="fp32", checkpoint_seconds=0), monkeypatch)
    half = tale_plan("story")
    train(half)
    expected = {name: weight.half() for name, weight in weights(full.out).items()}
    torch.testing.assert_close(weights(half.out), expected, rtol=0, atol=0)
    assert {weight.dtype for weight in weights(full.out).values()} == {torch.float32}


def test_several_corpora_are_one_concatenated_file(tale_plan, corpora, tmp_path):
    files = [corpora["story"], corpora["tales"], corpora["story"]]
    whole = tmp_path / "whole.jsonl"
    whole.write_text("".join(path.read_text() for path in files))
    plan = tale_plan("story", data=files)
    assert plan.corpus.digest == read_corpus(whole).digest != tale_plan("story", data=sorted(files)).corpus.digest
    assert plan.identity() == tale_plan("story", data=whole).identity()


def test_the_paper_preset_fine_tunes_every_weight(tale_plan):
    plan = tale_plan("ranked", preset="paper", max_steps=1)
    train(plan)
    stored = read_manifest(plan.out).settings
    assert (plan.out / "model.safetensors").exists()
    assert stored.items() >= {"tuning": "full", "epochs": 3, "batch_size": 32, "learning_rate": 5e-5}.items()
