import shutil

import pytest
import tiny_models
import torch
from engines.contract import PROMPT, divergence
from engines.subjects import plain_logits

from keywright import InputError, ModelError, Writer
from keywright.engines.pytorch.loading import engine_around, load_engine


@pytest.mark.parametrize("kind", ["gpt2", "llama", "bart"])
def test_a_model_that_the_caller_passes_is_left_as_it_was(kind):
    network = tiny_models.network(kind).train()
    attention = network.config._attn_implementation
    weights = {name: weight.clone() for name, weight in network.state_dict().items()}
    config, random_state = network.config.to_dict(), torch.get_rng_state()
    writer = Writer(network, tiny_models.tokenizer())
    for method in ("guided", "sample"):
        assert len({writer.story(["cat"], words=6, seed=1, method=method).text for _ in range(2)}) == 1
    assert all(module.training for module in network.modules())
    assert all(weight.requires_grad for weight in network.parameters())
    assert (network.config.to_dict(), network.config._attn_implementation) == (config, attention)
    assert torch.equal(torch.get_rng_state(), random_state)
    torch.testing.assert_close(network.state_dict(), weights, atol=0, rtol=0)


def test_a_caller_may_go_on_training_between_requests():
    network = tiny_models.network("llama")
    engine, ids = engine_around(network, tiny_models.tokenizer()), torch.tensor([PROMPT])
    before = engine.start(PROMPT, fixed=15).logits
    network(ids, labels=ids).loss.backward()
    torch.optim.SGD(network.parameters(), lr=1).step()
    after = plain_logits(network, PROMPT, [])
    assert divergence(after, engine.start(PROMPT, fixed=15).logits) < 1e-6 < divergence(after, before)


def test_missing_weights_are_not_made_up(tiny_folder, tmp_path):
    shutil.copytree(tiny_folder, tmp_path, dirs_exist_ok=True)
    tiny_models.network("llama", num_hidden_layers=3).config.save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="lack weights"):
        load_engine(str(tmp_path))


def test_pickled_weights_are_refused(tmp_path):
    tiny_models.network("gpt2").config.save_pretrained(tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"never read")
    with pytest.raises(ModelError, match="safetensors"):
        load_engine(str(tmp_path))


def test_damaged_weights_give_one_message(tiny_folder, tmp_path):
    shutil.copytree(tiny_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        load_engine(str(tmp_path))


def test_a_missing_folder_or_device(tiny_folder):
    with pytest.raises(InputError, match="no model folder"):
        load_engine("./no/such/folder")
    for device in ("abacus", "cuda:99"):
        with pytest.raises(InputError, match="use cpu"):
            load_engine(tiny_folder, device)
