"""Each number format and kernel against the plain network, by the distributions that they give."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import tiny_models
import torch
from engines.contract import TOKENS
from engines.subjects import mean_divergence, saved, varied

from keywright import InputError
from keywright.engines.pytorch.devices import best_precision
from keywright.engines.pytorch.int8 import KERNELS, _rotation, best_kernel, quantize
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


@pytest.mark.parametrize("kernel", KERNELS)
def test_int8(family, kernel, int8, monkeypatch):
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
    kept = engine.network.gpt_neox.rotary_emb.inv_freq if engine.network else engine.decoder._forward._frequencies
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


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_product_survives_an_outlier_and_keeps_rows_apart(kernel, int8):
    torch.manual_seed(0)
    weight, inputs = torch.randn(40, 128), torch.randn(4, 128)
    inputs[:, 5] *= 30
    inputs[0] *= 1000
    inputs[3] = 0
    product, exact = KERNELS[kernel](*quantize(weight)), inputs @ weight.T
    assert ((product(inputs) - exact).norm(dim=-1) <= 0.04 * exact.norm(dim=-1)).all()
    torch.testing.assert_close(product(inputs)[1:2], product(inputs[1:2]))


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_product_of_the_largest_values_does_not_overflow(kernel, int8):
    flat = torch.ones(16, 64) @ _rotation(64).T  # once rotated, every value is its row's peak
    torch.testing.assert_close(KERNELS[kernel](*quantize(flat))(flat), flat @ flat.T, rtol=0.01, atol=0)


def test_the_kernels_with_only_avx2(int8):
    limits = {"ONEDNN_MAX_CPU_ISA": "AVX2", "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "test_int8 or test_a_product"]
    done = subprocess.run(
        command, env=os.environ | limits, cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("capabilities", "llama", "other"),
    [
        ({"avx2", "avx512_vnni"}, "int8-onednn", "packed-fp16"),
        ({"avx2", "avx_vnni"}, "int8-onednn", "packed-fp16"),
        ({"avx2"}, "int8-fbgemm", "packed-fp16"),
        ({"neon"}, "int8-portable", "fp32"),
    ],
)
def test_the_format_suits_the_processor(capabilities, llama, other, int8, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(capabilities, True))
    for variable in ("KEYWRIGHT_KERNEL", "ONEDNN_MAX_CPU_ISA"):
        monkeypatch.delenv(variable, raising=False)
    assert (best_precision(CPU, is_llama_like=True), best_precision(CPU, is_llama_like=False)) == (llama, other)


def test_a_torch_that_has_dropped_its_quantized_calls_still_runs_every_model(int8, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    monkeypatch.delenv("KEYWRIGHT_KERNEL", raising=False)
    monkeypatch.delattr(torch, "_make_per_channel_quantized_tensor")
    monkeypatch.setattr(torch.ops, "quantized", object())
    for kind, precision in [("llama", "int8-onednn"), ("gpt2", "fp32")]:
        engine = load_engine(saved(tmp_path / kind, network := varied(kind)), "cpu")
        assert engine.card.precision == precision
        assert mean_divergence(engine, network) < MOST_KL["int8"]
    monkeypatch.setenv("KEYWRIGHT_KERNEL", "fbgemm")
    with pytest.raises(InputError, match=r"set it to onednn or portable$"):
        best_kernel()
    monkeypatch.delenv("KEYWRIGHT_KERNEL")
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert load_engine(str(tmp_path / "llama"), "cpu").card.precision == "int8-portable"


def test_onednn_held_to_avx2_is_not_chosen_unless_one_asks(int8, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "avx2")
    for asked, kernel in [("", "fbgemm"), ("oneDNN", "onednn")]:
        monkeypatch.setenv("KEYWRIGHT_KERNEL", asked)
        assert best_kernel() == kernel
    monkeypatch.setenv("KEYWRIGHT_KERNEL", "abacus")
    with pytest.raises(InputError, match="onednn or fbgemm"):
        best_kernel()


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
