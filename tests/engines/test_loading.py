import errno
import shutil

import pytest
import tiny_models
import torch
from huggingface_hub.errors import LocalEntryNotFoundError

from keywright import InputError, ModelError, Writer
from keywright.engines import bundled
from keywright.engines.pytorch.model import load_model


def test_a_model_that_the_caller_passes_is_left_as_it_was():
    network = tiny_models.network("gpt2").train()
    weights = {name: weight.clone() for name, weight in network.state_dict().items()}
    config, random_state = network.config.to_dict(), torch.get_rng_state()
    writer = Writer(network, tiny_models.tokenizer())
    for method in ("guided", "sample"):
        assert len({writer.story(["cat"], words=6, seed=1, method=method).text for _ in range(2)}) == 1
    assert all(module.training for module in network.modules())
    assert all(weight.requires_grad for weight in network.parameters())
    assert network.config.to_dict() == config
    assert torch.equal(torch.get_rng_state(), random_state)
    torch.testing.assert_close(network.state_dict(), weights, atol=0, rtol=0)


def test_pickled_weights_are_refused(tmp_path):
    tiny_models.network("gpt2").config.save_pretrained(tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"never read")
    with pytest.raises(ModelError, match="safetensors"):
        load_model(str(tmp_path))


def test_damaged_weights_give_one_message(tiny_folder, tmp_path):
    shutil.copytree(tiny_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        load_model(str(tmp_path))


@pytest.mark.parametrize(
    ("failure", "message"),
    [(LocalEntryNotFoundError("offline"), "could not be downloaded"), (OSError(errno.ENOSPC, "full"), "HF_HOME")],
)
def test_a_failed_download_names_the_fix(failure, message, monkeypatch):
    def download(name, local_files_only, **_):
        raise LocalEntryNotFoundError("not cached") if local_files_only else failure

    monkeypatch.setattr("keywright.engines.locating.snapshot_download", download)
    with pytest.raises(ModelError, match=message):
        load_model("some/model")


def test_a_missing_folder_or_device(tiny_folder):
    with pytest.raises(InputError, match="no model folder"):
        load_model("./no/such/folder")
    for device in ("abacus", "cuda:99"):
        with pytest.raises(InputError, match="use cpu"):
            load_model(tiny_folder, device)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({}, (bundled.NAME, True)),
        ({"headline": True}, (bundled.BASE_MODEL, True)),
        ({"words": [70, 80]}, (bundled.NAME, True)),
        ({"words": [75, 85]}, (bundled.BASE_MODEL, True)),
        ({"prompt": "A thief repents."}, (bundled.BASE_MODEL, True)),
        ({"method": "pplm", "attribute": "pop"}, (bundled.NAME, False)),
    ],
)
def test_the_default_story_model_suits_the_request(record, expected, monkeypatch):
    loaded = []
    monkeypatch.setattr(
        "keywright.engines.pytorch.model.load_model", lambda name, device, tuned: loaded.append((name, tuned))
    )
    Writer().run({"keywords": ["violin"], **record})
    assert loaded == [expected]
