from types import SimpleNamespace

import pytest
import torch
from engines.subjects import saved, varied

from keywright import ModelError
from keywright.engines.defaults import DEFAULT_MODEL
from keywright.engines.pytorch.loading import load_engine
from keywright.engines.pytorch.room import require_room

SIZE = 6.15e9  # of the default's weights


@pytest.fixture
def machine(cache, tmp_path, monkeypatch):
    def limit(memory, disk):
        monkeypatch.setattr("keywright.engines.pytorch.room.memory_of", lambda _: memory)
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=disk))

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return limit


@pytest.mark.parametrize(
    ("memory", "disk", "to_download", "precision", "message"),
    [
        (8e9, 10e9, SIZE, "int8-avx512", None),
        (8e9, 4e9, 0, "int8-avx512", None),
        (3e9, 99e9, SIZE, "int8-avx2", r"about 4\.0 GB of memory, and there is 3\.0 GB; .*SmolLM2-1\.7B"),
        (2e9, 99e9, SIZE, "int8-avx2", "SmolLM2-360M"),
        (8e9, 99e9, SIZE, "fp32", r"13\.2 GB of memory"),
        (8e9, 7e9, SIZE, "int8-avx512", r"needs 9\.8 GB of disk, .* 7\.0 GB free; .*SmolLM2-1\.7B"),
        (8e9, 2e9, 0, "int8-avx512", r"needs 3\.7 GB of disk, .*set KEYWRIGHT_CACHE to .*SmolLM2-360M"),
        (8e9, 0.1e9, 0, "int8-avx512", "choose a smaller model$"),
    ],
)
def test_the_default_is_refused_only_without_room(machine, memory, disk, to_download, precision, message):
    machine(memory, disk)
    asked = DEFAULT_MODEL, {"torch_dtype": "bfloat16"}, SIZE, to_download, torch.device("cpu"), precision
    if message is None:
        require_room(*asked)
    else:
        with pytest.raises(ModelError, match=message):
            require_room(*asked)


def test_the_experts_of_a_mixture_are_counted_as_they_are_held(machine, int8, tmp_path):
    folder = saved(tmp_path / "mixture", (network := varied("qwen3_moe")).bfloat16())
    machine(8e9, 0)
    unpacked = sum(weight.nbytes for weight in load_engine(folder, "cpu").network.parameters())
    held = unpacked + 2 * (network.num_parameters() - unpacked // 4)
    assert held > 3.5 * network.num_parameters()
    machine(0.9e9 + held, 0)
    load_engine(folder, "cpu")
    machine(0.9e9 + held - 1, 0)
    with pytest.raises(ModelError, match="of memory"):
        load_engine(folder, "cpu")


def test_a_converted_model_needs_no_more_disk(machine, tiny_folder):
    machine(8e9, 0)
    with pytest.raises(ModelError, match="of disk"):
        load_engine(tiny_folder, "cpu")
    machine(8e9, 1e9)
    card = load_engine(tiny_folder, "cpu").card
    machine(8e9, 0)
    assert load_engine(tiny_folder, "cpu").card == card
