"""Each number format and kernel against the plain network, by the distributions that they give."""

import random

import pytest
import tiny_models
import torch
from engines.contract import TOKENS
from engines.subjects import mean_divergence, saved, varied

from keywright.engines.int8.instructions import usable_kernels
from keywright.engines.pytorch.devices import best_precision
from keywright.engines.pytorch.loading import load_engine
from keywright.engines.pytorch.packed import OneDnnLinear

CPU = torch.device("cpu")
MOST_KL = {"fp32": 1e-7, "fp16": 1e-4, "packed-fp16": 1e-4, "bf16": 3e-3, "int8": 0.01}


@pytest.fixture(scope="module", params=tiny_models.LLAMA_LIKE)
def family(request, tmp_path_factory):
    network = varied(request.param)
    return saved(tmp_path_factory.mktemp(request.param), network), network


@pytest.fixture
def load_in(monkeypatch):
    """As on a processor for which that format is the best."""

    def load(folder, precision):
        monkeypatch.setattr("keywright.engines.pytorch.loading.best_precision", lambda *_: precision)
        return load_engine(folder, "cpu")

    return load


@pytest.mark.parametrize("kernel", usable_kernels())
def test_int8(family, kernel, monkeypatch):
    monkeypatch.setenv("KEYWRIGHT_KERNEL", kernel)
    engine = load_engine(family[0], "cpu")
    assert engine.card.precision == f"int8-{kernel}"
    assert mean_divergence(engine, family[1]) < MOST_KL["int8"]


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_dense(family, precision, load_in):
    engine = load_in(family[0], precision)
    assert engine.network is None
    assert mean_divergence(engine, family[1]) < MOST_KL[precision]


@pytest.mark.parametrize("kind", ["llama", "gpt_neox"])
def test_far_positions_turn_by_the_right_angle_in_16_bits(kind, load_in, tmp_path):
    network = tiny_models.network(kind, num_attention_heads=2, window=2048)
    engine = load_in(saved(tmp_path, network), "bf16")
    assert mean_divergence(engine, network, random.Random(0).choices(TOKENS, k=700)) < MOST_KL["bf16"]
    kept = (
        engine.network.gpt_neox.rotary_emb.inv_freq if engine.network else engine.decoder.network.forward._frequencies
    )
    assert torch.equal(kept[-len(exact := network.base_model.rotary_emb.inv_freq) :], exact)


@pytest.mark.parametrize("kind", ["gpt2", "bart", "t5"])
def test_half_weights(kind, int8, load_in, tmp_path):
    network = varied(kind)
    engine = load_in(saved(tmp_path, network), "packed-fp16")
    assert engine.card.parameters == network.num_parameters()
    assert mean_divergence(engine, network) < MOST_KL["packed-fp16"]


@pytest.mark.parametrize(
    "settings", [{"hidden_act": "gelu"}, {"rope_parameters": {"rope_type": "dynamic", "factor": 2, "rope_theta": 1e4}}]
)
def test_a_llama_that_fusing_would_change_keeps_its_own_layers(settings, load_in, tmp_path):
    network = tiny_models.network("llama", **settings)
    assert mean_divergence(engine := load_in(saved(tmp_path, network), "fp32"), network) < MOST_KL["fp32"]
    assert engine.network is not None


def test_a_sliding_window_is_never_passed(tmp_path):
    assert load_engine(saved(tmp_path, varied("mistral")), "cpu").card.window == 700


def test_a_torch_that_has_dropped_its_quantized_calls_still_runs_every_model(int8, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert best_precision(CPU, is_llama_like=False) == "packed-fp16"
    monkeypatch.setattr(torch.ops, "quantized", object())
    engine = load_engine(saved(tmp_path, network := varied("gpt2")), "cpu")
    assert engine.card.precision == "fp32"
    assert mean_divergence(engine, network) < MOST_KL["fp32"]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
@torch.no_grad()
def test_onednn_layer_equals_a_linear_layer(dtype, tolerance):
    if dtype == torch.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("this processor has no bf16")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(48, 20), torch.randn(2, 3, 48)
    packed = OneDnnLinear(linear.weight.detach(), linear.bias.detach(), dtype)
    torch.testing.assert_close(packed(inputs), linear(inputs), atol=tolerance, rtol=0)
