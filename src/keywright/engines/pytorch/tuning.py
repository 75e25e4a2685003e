"""Fitting a loaded network to the processor at hand."""

from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from keywright.engines.pytorch.attention import use_own_attention
from keywright.engines.pytorch.fused_llama import fuse_llama_layers
from keywright.engines.pytorch.packed import HalfWeightLinear, OneDnnLinear, Packer, RotatedInt8Linear, has_int8
from keywright.errors import InputError

_PACKERS: dict[str, Packer] = {
    "packed-bf16": OneDnnLinear,
    "packed-fp16": HalfWeightLinear,
    "packed-int8": RotatedInt8Linear,
}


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


def best_precision(device: torch.device, stands_int8: bool = False) -> str:
    if device.type != "cpu":
        return "bf16" if has_fast_bf16(device) else "fp32"
    if has_fast_bf16(device) and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return "packed-bf16"
    if torch.cpu.get_capabilities().get("avx2") and torch.backends.quantized.engine in ("x86", "fbgemm"):
        return "packed-int8" if stands_int8 and has_int8() else "packed-fp16"
    return "fp32"


def tune(network: Any, device: torch.device, precision: str) -> None:
    """Change a network, in place, for inference only."""
    fuse_activations(network)
    use_own_attention(network)
    if packer := _PACKERS.get(precision):
        fuse_llama_layers(network, packer)
        _pack_linear_layers(network, packer)
    network.to(device=device, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)


def fuse_activations(model: nn.Module) -> None:
    """GPT-2's GELU is eight tensor operations; torch has the same function as one."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))


def _pack_linear_layers(network: Any, packed: Packer) -> None:
    for parent in [module for module in network.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                weight = layer.weight.detach()
                bias = None if layer.bias is None else layer.bias.detach()
                setattr(parent, name, packed(weight.T if isinstance(layer, Conv1D) else weight, bias))
