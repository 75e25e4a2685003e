"""The tuned step against the plain one: a whole forward pass, without a cache, for each candidate."""

import random

import pytest
import tiny_models
import torch

from keywright.engines.pytorch.model import load_model
from keywright.engines.pytorch.packed import OneDnnLinear, RotatedInt8Linear
from keywright.engines.pytorch.tree import Reread, TreeStepper
from keywright.engines.pytorch.tuning import best_precision

PROMPT = list(range(10, 30))
TOLERANCE = {"fp32": 1e-3, "packed-fp16": 0.05, "packed-bf16": 0.6, "bf16": 1.0}


def plain_logits(model, texts):
    if model.is_encoder_decoder:
        written = torch.tensor([model.decoder_start + text for text in texts])
        return model.network(input_ids=torch.tensor([PROMPT] * len(texts)), decoder_input_ids=written).logits[:, -1]
    return model.network(input_ids=torch.tensor([PROMPT + text for text in texts])).logits[:, -1]


@pytest.mark.parametrize("kind", tiny_models.SHAPES)
@pytest.mark.parametrize("tuned", [False, True])
@torch.no_grad()
def test_stepping_equals_the_plain_forward_pass(kind, tuned, tmp_path, monkeypatch):
    monkeypatch.setattr("keywright.engines.pytorch.tree._SPARE_SLOTS", 8)  # so that slots are freed and regrown
    folder = tiny_models.save(tmp_path, kind)
    plain, model = load_model(folder, "cpu", tuned=False), load_model(folder, "cpu", tuned=tuned)
    stepper, rng = model.stepper(PROMPT, preamble_size=7), random.Random(0)
    assert isinstance(stepper, TreeStepper) == (kind not in ("bart", "t5", "opt"))

    for opening in ([], [40, 41, 42], []):
        texts, logits = [opening], stepper.start(opening)
        for _ in range(12):
            torch.testing.assert_close(logits, plain_logits(plain, texts), atol=TOLERANCE[model.precision], rtol=0)
            parents = rng.choices(range(len(texts)), k=rng.randint(1, 5))
            texts = [[*texts[parent], rng.randrange(4, 400)] for parent in parents]
            logits = stepper.step(parents, [text[-1] for text in texts])


@pytest.mark.parametrize("kind", sorted(tiny_models.SHAPES.keys() - {"bart", "t5", "opt"}))
@torch.no_grad()
def test_trees_stepped_together_equal_each_alone(kind, tmp_path):
    model, rng = load_model(tiny_models.save(tmp_path, kind), "cpu"), random.Random(0)
    prompts = [PROMPT, PROMPT[3:9], PROMPT[::-1]]
    together, alone = ([model.stepper(prompt) for prompt in prompts] for _ in range(2))
    widths = [len(stepper.start()) for stepper in together + alone][:3]
    for _ in range(6):
        parents = [rng.choices(range(width), k=rng.randint(1, 5)) for width in widths]
        tokens, widths = [[rng.randrange(4, 400) for _ in rows] for rows in parents], list(map(len, parents))
        joint = TreeStepper.step_together(list(zip(together, parents, tokens, [()] * 3, strict=True)))
        for logits, stepper, *step in zip(joint, alone, parents, tokens, strict=True):
            torch.testing.assert_close(logits, stepper.step(*step), atol=TOLERANCE[model.precision], rtol=0)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
@torch.no_grad()
def test_a_reread_equals_a_plain_pass_whose_last_token_cannot_see_the_hidden_places(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("keywright.engines.pytorch.tree._SPARE_SLOTS", 8)
    folder, hidden, rng = tiny_models.save(tmp_path, kind), (3, 4, 9), random.Random(0)
    plain, model = load_model(folder, "cpu", tuned=False), load_model(folder, "cpu")
    stepper, texts, tolerance = model.stepper(PROMPT), [[]], TOLERANCE[model.precision]
    stepper.start()
    for length in range(1, 10):
        parents = rng.choices(range(len(texts)), k=3)
        texts = [[*texts[parent], rng.randrange(4, 400)] for parent in parents]
        row, back = rng.randrange(3), rng.randint(0, length)
        read = (PROMPT + texts[row])[: len(PROMPT) + length - back]
        step = stepper, parents, [text[-1] for text in texts], [Reread(row, back, read[-1], hidden)]
        (logits,) = TreeStepper.step_together([step])

        mask = torch.full((len(read), len(read)), -1e30).triu(1)
        mask[-1, hidden] = -1e30
        blind = plain.network(input_ids=torch.tensor([read]), attention_mask=mask[None, None]).logits[0, -1]
        torch.testing.assert_close(logits[3], blind, atol=tolerance, rtol=0)
        torch.testing.assert_close(logits[:3], plain_logits(plain, texts), atol=tolerance, rtol=0)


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


@pytest.mark.skipif(best_precision(torch.device("cpu"), stands_int8=True) != "packed-int8", reason="needs FBGEMM")
@torch.no_grad()
def test_int8_layer_survives_an_outlier_and_keeps_rows_apart():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(128, 20), torch.randn(2, 3, 128)
    inputs[..., 5] *= 30
    inputs[0, 0] *= 1000
    packed, exact = RotatedInt8Linear(linear.weight, linear.bias), linear(inputs)
    assert ((packed(inputs) - exact).norm(dim=-1) < 0.04 * exact.norm(dim=-1)).all()
    torch.testing.assert_close(packed(inputs)[1], packed(inputs[1]))


def test_a_processor_without_bf16_is_not_given_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert "bf16" not in best_precision(torch.device("cpu"))
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    assert best_precision(torch.device("cpu")) == "fp32"
