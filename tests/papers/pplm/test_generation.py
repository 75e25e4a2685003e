from dataclasses import replace

import pytest
import tiny_models
import torch
from numpy.random import default_rng

from keywright import Writer
from keywright.engines.manifest import Manifest
from keywright.engines.pytorch.loading import engine_around
from keywright.errors import InputError, ModelError
from keywright.papers.pplm.method import Order
from keywright.papers.pplm.settings import PplmSettings, pplm_settings
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.writing.jobs import run_alone
from keywright.writing.sampling import sample_text

PROMPTS = [[5, 6, 7, 8, 9], [300], [20, 30, 40], [50, 51], [9, 8, 7, 6], [70, 71, 72]]
KEYWORDS = [["cat"], ["dog", "ice cream"], [], ["the"], ["red", "cat", "Bob"], ["ice"]]
STRONG = PplmSettings(attribute="pop", step_size=2, gamma=1)


def request(keywords, **fields):
    return parse_request({"keywords": keywords, "method": "pplm", **fields})


def tiny(kind, family="bytes"):
    """A model with many end tokens, so that rows finish at different times."""
    network = tiny_models.network(kind, family)
    network.generation_config.eos_token_id = [1, *range(130, 150)]
    return engine_around(network, tiny_models.tokenizer(family))


def write(model, settings, rows=range(6), keywords=KEYWORDS, tokens=12, **fields):
    asked = ((PROMPTS[row], request(keywords[row], **fields), settings, tokens, default_rng(row)) for row in rows)
    return Order.answer([Order(model, *order) for order in asked])


def sample(model, settings, tokens=12):
    return [
        run_alone(
            sample_text(
                model, model.start(prompt), settings, min(tokens, model.card.room_after(len(prompt))), default_rng(row)
            )
        )
        for row, prompt in enumerate(PROMPTS)
    ]


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
@pytest.mark.parametrize(
    "options",
    [{}, {"temperature": 0.6, "top_k": 0, "top_p": 0.9, "min_tokens": 8}, {"temperature": 0, "no_repeat_ngram": 2}],
)
def test_step_size_0_is_plain_sampling(kind, options):
    model, settings = tiny(kind), PplmSettings(attribute="pop", step_size=0, **options)
    plain = sample(model, settings)
    assert sum(map(bool, plain)) >= 3
    assert write(model, settings) == plain
    assert write(model, replace(settings, step_size=1e-9, iterations=1)) == plain  # which runs the shifted cache


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
@pytest.mark.parametrize("options", [{"attribute": "pop"}, {"attribute": "weighted", "cache_window": 3}])
def test_a_row_of_a_batch_gets_the_distributions_of_the_same_row_alone(kind, options, monkeypatch):
    """On fixed tokens and with small steps: large ones magnify rounding until the texts part."""
    model, settings, seen = tiny(kind), PplmSettings(step_size=0.1, gamma=1, **options), {}

    def draw(scores, _, rng):
        seen.setdefault(rng, []).append(torch.tensor(scores))
        return [int(rng.integers(40, 150))]

    def distributions(settings, rows):
        seen.clear()
        write(model, settings, rows)
        return [torch.stack(steps) for steps in seen.values()]

    monkeypatch.setattr("keywright.papers.pplm.generation.draw", draw)
    together = distributions(settings, range(6))
    assert len(set(map(len, together))) > 2  # rows leave the batch at different times
    torch.testing.assert_close(together, [distributions(settings, [row])[0] for row in range(6)], atol=5e-3, rtol=0)
    unsteered = distributions(replace(settings, step_size=0), range(6))
    assert (torch.cat(together) - torch.cat(unsteered)).abs().max() > 0.1


def test_a_text_may_outgrow_the_first_slots_and_stops_at_the_window():
    model = engine_around(tiny_models.network("gpt2", window=48), tiny_models.tokenizer())
    settings = PplmSettings(attribute="weighted", step_size=1e-9, iterations=1, min_tokens=43)
    assert write(model, settings, [0, 1], tokens=100) == sample(model, settings, 100)[:2]


def test_an_empty_bag_is_harmless():
    model = tiny("llama")
    plain = sample(model, STRONG)
    assert write(model, STRONG)[2] == plain[2]
    assert write(model, STRONG, keywords=[[]] * 6) == plain
    assert write(model, STRONG, keywords=[[{"text": "cat", "weight": 0}]] * 6) == plain
    assert write(model, STRONG, keywords=[["cat"]] * 6, begin="A cat sat") == plain


@pytest.mark.parametrize("family", ["bytes", "fallback"])
def test_a_strong_push_writes_a_keyword_of_several_tokens(family):
    model = engine_around(tiny_models.network("llama", family), tiny_models.tokenizer(family))
    assert len(model.vocabulary.spell(" red dog")) > 1
    settings = replace(STRONG, step_size=3, iterations=10, fusion=1, temperature=0)
    rules = Rules(request(["red dog"]))
    texts = write(model, settings, keywords=[["red dog"]] * 6)
    assert sum(bool(rules.keyword_finder.find(text)) for text in texts) >= 3
    assert not any(rules.keyword_finder.find(text) for text in sample(model, settings))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_users_network_is_left_as_it_was(dtype):
    network = tiny_models.network("gpt2").to(dtype).train()
    model = engine_around(network, tiny_models.tokenizer())
    before = {name: weight.clone() for name, weight in network.state_dict().items()}
    layout, attention = str(network), network.config._attn_implementation
    reached = []
    for weight in network.parameters():
        weight.register_hook(reached.append)
    assert write(model, STRONG) != write(model, replace(STRONG, step_size=0))
    assert not reached
    assert all(weight.requires_grad and weight.grad is None for weight in network.parameters())
    assert all(torch.equal(before[name], weight) for name, weight in network.state_dict().items())
    assert (str(network), network.config._attn_implementation, network.training) == (layout, attention, True)


@pytest.mark.parametrize(("kind", "reason"), [("bart", "encoder-decoder"), ("opt", "GPT-2 or Llama-type")])
def test_other_models_are_refused(kind, reason):
    with pytest.raises(ModelError, match=reason):
        write(tiny(kind), STRONG)


def test_settings_come_from_the_request_then_the_recipe_then_the_paper():
    paper = pplm_settings(request([]), None)
    assert (paper.top_k, paper.temperature, paper.top_p, paper.step_size, paper.gamma) == (10, 1, 1, 0.02, 1.5)
    manifest = Manifest("ranked", "story", "gpt2", decoding={"temperature": 0.1, "top_k": 50})
    assert pplm_settings(request([], top_k=5, fusion=0), manifest) == replace(paper, temperature=0.1, top_k=5, fusion=0)


def test_beams_are_refused():
    with pytest.raises(InputError, match="the request asks for 4 beams"):
        pplm_settings(request([], beams=4), None)
    manifest = Manifest("positions", "summary", "gpt2", decoding={"beams": 6})
    with pytest.raises(InputError, match="recipe asks for 6 beams"):
        pplm_settings(request([]), manifest)
    assert pplm_settings(request([], beams=1), manifest).beams == 1


def test_steps_that_overflow_name_their_settings():
    settings = replace(STRONG, step_size=100, gamma=10, cache_window=1)
    model = tiny("llama")
    with torch.no_grad():
        model.network.lm_head.weight *= 1e-6  # so that the gradient's norm is tiny
    with pytest.raises(InputError, match="lower step_size or gamma"):
        write(model, settings)


def test_a_writer_steers_and_records_its_settings(tiny_folder):
    writer = Writer(tiny_folder)
    steered, plain = (
        writer.story(["cat", "dog"], words=4, method="pplm", attribute="pop", step_size=size, seed=1) for size in (2, 0)
    )
    assert (steered.method, steered.settings["step_size"], steered.settings["top_k"]) == ("pplm", 2, 10)
    assert steered.text != plain.text
