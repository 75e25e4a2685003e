"""Fitting a loaded network to the processor at hand.

A decoding step reads every weight once for a handful of rows, so its speed is set by memory traffic. On x86 the
weights are therefore kept in 16 bits, already in the order in which the matrix kernel reads them.
"""

from typing import Any

import torch
from torch import nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.activations import NewGELUActivation
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.pytorch_utils import Conv1D

from keywright.errors import InputError

_SHARED_KEYS_ATTENTION = "keywright_sdpa"
_TYPICAL_ROWS = 16


def choose_device(name: str | None) -> torch.device:
    present = torch.accelerator.current_accelerator(check_available=True)
    if name in (None, "auto"):
        return present or torch.device("cpu")
    choices = "cpu" + (f" or {present.type}" if present else "")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f'"{name}" is not a device; use {choices}') from None
    if device.type != "cpu" and not (
        present and device.type == present.type and (device.index or 0) < torch.accelerator.device_count()
    ):
        raise InputError(f'this machine has no device "{name}"; use {choices}')
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulating it is much slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def best_precision(device: torch.device) -> str:
    if device.type != "cpu":
        return "bf16" if has_fast_bf16(device) else "fp32"
    if has_fast_bf16(device) and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return "packed-bf16"
    if torch.cpu.get_capabilities().get("avx2") and torch.backends.quantized.engine in ("x86", "fbgemm"):
        return "packed-fp16"
    return "fp32"


def tune(network: Any, device: torch.device, precision: str) -> None:
    """Change a network, in place, for inference only."""
    fuse_activations(network)
    if precision.startswith("packed"):
        _pack_linear_layers(network, OneDnnLinear if precision == "packed-bf16" else HalfWeightLinear)
    network.to(device=device, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    if (
        device.type == "cpu"
        and network.config._attn_implementation == "sdpa"
        and network._can_set_attn_implementation()
    ):
        AttentionInterface.register(_SHARED_KEYS_ATTENTION, _attend_to_shared_keys)
        AttentionMaskInterface.register(_SHARED_KEYS_ATTENTION, sdpa_mask)
        network.set_attn_implementation(_SHARED_KEYS_ATTENTION)


def fuse_activations(model: nn.Module) -> None:
    """GPT-2's GELU is eight tensor operations; torch has the same function as one."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))


class HalfWeightLinear(nn.Module):
    """Weights stored in fp16 and multiplied in fp32, by FBGEMM. Needs only AVX2."""

    weight = None  # T5 looks at its layers' weights

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(
            weight.float().contiguous(), None if bias is None else bias.to(torch.float32, copy=True)
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


class OneDnnLinear(nn.Module):
    """Weights and products in bf16, by oneDNN. Everything between the products stays in fp32."""

    weight = None

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype = torch.bfloat16) -> None:
        super().__init__()
        self._dtype = dtype
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype).contiguous(), _TYPICAL_ROWS)
        self._bias = None if bias is None else bias.to(dtype, copy=True)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = inputs.to(self._dtype).contiguous()
        return torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self._bias, "none", [], "").float()


def _pack_linear_layers(network: Any, packed: type[HalfWeightLinear | OneDnnLinear]) -> None:
    for parent in [module for module in network.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                weight = layer.weight.detach()
                bias = None if layer.bias is None else layer.bias.detach()
                setattr(parent, name, packed(weight.T if isinstance(layer, Conv1D) else weight, bias))


def _attend_to_shared_keys(
    module: nn.Module,
    query: torch.Tensor,  # rows, heads, tokens, width
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Attention that reads keys shared between rows or heads once, where the stock one repeats them."""
    attend = nn.functional.scaled_dot_product_attention
    if options.get("position_bias") is None and options.get("softcap") is None:
        scale = options.get("scaling")
        if attention_mask is None and key.stride(0) == 0 and query.shape[2] == 1:
            output = attend(query.transpose(0, 2), key[:1], value[:1], scale=scale, enable_gqa=True)
            return output.permute(2, 0, 1, 3), None
        if attention_mask is not None and key.shape[1] < query.shape[1]:
            output = attend(query, key, value, attention_mask, scale=scale, enable_gqa=True)
            return output.transpose(1, 2).contiguous(), None
    return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
