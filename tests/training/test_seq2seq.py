from itertools import permutations
from random import Random

import pytest
import torch
from training.toys import NOUNS, kill_after, weights

from keywright import Writer
from keywright.engines.pytorch.loading import load_engine
from keywright.prompts.ranked_prompt import ranked_prompt_ids
from keywright.training.plan import plan_training
from keywright.training.trainer import train
from keywright.writing.jobs import run_together
from keywright.writing.sampling import sample_text
from keywright.writing.settings import SampleSettings


@pytest.fixture(scope="module")
def plan(corpora, tmp_path_factory):
    settings = {"ranking": "paper", "width": 32, "batch_size": 16, "max_steps": 100, "learning_rate": 0.02}
    plan = plan_training("seq2seq", corpora["tales"], tmp_path_factory.mktemp("bilstm"), device="cpu", **settings)
    train(plan)
    return plan


@pytest.fixture(scope="module")
def model(plan):
    return load_engine(str(plan.out), "cpu", tuned=False)


def prompt(model, keywords):
    return ranked_prompt_ids(model.tokenizer, model.card.manifest.settings, keywords)


def plain_logits(model, source, written):
    """One row, with no padding and no cache."""
    ids = torch.tensor([[model.tokenizer.bos_token_id, *written]])
    return model.network(torch.tensor([source]), decoder_input_ids=ids, use_cache=False).logits[0]


def test_it_learns_to_write_the_keywords_that_it_is_given(plan):
    writer = Writer(plan.out)
    pairs = [pair for pair in permutations(NOUNS, 2) if pair[0] > pair[1]]
    results = [writer.story(pair, words=5, method="sample", temperature=0) for pair in pairs]
    assert sum(result.satisfied for result in results) >= len(pairs) - 2


def test_the_folder_holds_the_papers_network_as_it_was_trained(plan, model):
    network = model.network
    assert (network.encoder.lstm.num_layers, network.encoder.lstm.bidirectional) == (2, True)
    assert (network.decoder.num_layers, network.decoder.bidirectional) == (2, False)
    assert network.lm_head.weight is network.get_input_embeddings().weight
    assert {path.suffix for path in plan.out.iterdir()} == {".json", ".safetensors"}

    examples = [
        plan.recipe.example(record, model.tokenizer, model.card.window, Random(0)) for record in plan.validation
    ]
    logits = torch.cat([plain_logits(model, example.prompt, example.target[:-1]) for example in examples])
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor([t for e in examples for t in e.target]))
    assert loss.item() == pytest.approx(model.card.manifest.run["validation_loss"], abs=1e-4)


def test_padding_changes_no_logit(model):
    short, long = prompt(model, ["comet"]), prompt(model, ["violin", "Zoë", "harbor"])
    ids = torch.tensor([short + [7] * (len(long) - len(short)), long])
    mask = torch.arange(len(long)) < torch.tensor([[len(short)], [len(long)]])
    together = model.network(ids, mask.long(), torch.tensor([[model.tokenizer.bos_token_id, 40, 50]] * 2)).logits
    torch.testing.assert_close(together, torch.stack([plain_logits(model, row, [40, 50]) for row in (short, long)]))


@pytest.mark.parametrize("tuned", [False, True])
def test_stepping_follows_each_candidates_own_history(plan, model, tuned):
    source, random = prompt(model, ["violin", "comet"]), Random(0)
    engine = load_engine(str(plan.out), "cpu", tuned)
    rows, states = [[]], [engine.start(source)]
    for size in (3, 5, 2, 4):
        steps = list(zip(random.choices(range(len(rows)), k=size), random.sample(range(3, 259), size), strict=True))
        rows = [[*rows[parent], token] for parent, token in steps]
        states = engine.advance([(states[parent], [token]) for parent, token in steps])
        for row, state in zip(rows, states, strict=True):
            expected = plain_logits(model, source, row)[-1]
            torch.testing.assert_close(torch.tensor(state.logits), expected, rtol=0, atol=0.2 if tuned else 1e-4)


@pytest.mark.parametrize("beams", [1, 3])
def test_a_batch_writes_what_plain_generation_writes_for_each_row(model, beams):
    prompts = [prompt(model, keywords) for keywords in (["comet"], ["violin", "saddle", "pepper", "Zoë"], NOUNS[:2])]
    settings = SampleSettings(temperature=0, beams=beams)
    texts = list(run_together((sample_text(model, model.start(row), settings, 12, None) for row in prompts), 3))
    for use_cache in (False, True):
        options = {"num_beams": beams, "max_new_tokens": 12, "early_stopping": beams > 1, "use_cache": use_cache}
        alone = [model.network.generate(torch.tensor([row]), **options)[0] for row in prompts]
        assert texts == [model.tokenizer.decode(row, skip_special_tokens=True).strip() for row in alone]


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_resuming_learns_the_same_tokenizer_and_weights(tale_plan, monkeypatch, precision):
    settings = {"max_steps": 4, "dropout": 0.3, "precision": precision, "checkpoint_seconds": 0}
    whole, broken = (tale_plan("seq2seq", out, **settings) for out in ("whole", "broken"))
    train(whole)
    kill_after(2, broken, monkeypatch)
    train(broken)
    assert (broken.out / "tokenizer.json").read_bytes() == (whole.out / "tokenizer.json").read_bytes()
    torch.testing.assert_close(weights(broken.out), weights(whole.out), rtol=0, atol=0)
