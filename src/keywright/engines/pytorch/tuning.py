"""Fitting a loaded network to the processor at hand."""

from typing import Any

import torch
from torch import nn

from keywright.engines.pytorch.int8 import best_kernel
from keywright.engines.pytorch.packed import HalfWeightLinear, OneDnnLinear, Packer
from keywright.engines.resources import memory_size
from keywright.errors import InputError

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
_PACKERS: dict[str, Packer] = {"packed-bf16": OneDnnLinear, "packed-fp16": HalfWeightLinear}
_SHARED_SOURCE_ATTENTION = "keywright_sdpa"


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


def memory_of(device: torch.device) -> int:
    return torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else memory_size()


def best_precision(device: torch.device, is_llama_like: bool) -> str:
    if device.type != "cpu":
        # fp16 overflows in some other families, and in a fused Llama only the products are in 16 bits.
        return "bf16" if has_fast_bf16(device) else "fp16" if is_llama_like else "fp32"
    if is_llama_like:
        return f"int8-{kernel}" if (kernel := best_kernel()) else "fp32"
    if has_fast_bf16(device) and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return "packed-bf16"
    if torch.cpu.get_capabilities().get("avx2") and torch.backends.quantized.engine in ("x86", "fbgemm"):
        return "packed-fp16"
    return "fp32"


def tune(network: Any, device: torch.device, precision: str) -> None:
    """Change a transformers network, in place, for inference only."""
    fuse_activations(network)
    if network.config.is_encoder_decoder:
        _read_the_source_once(network)
    if packer := _PACKERS.get(precision):
        _pack_linear_layers(network, packer)
    frequencies = {name: buffer for name, buffer in network.named_buffers() if name.endswith("inv_freq")}
    network.to(device=device, dtype=DTYPES.get(precision, torch.float32))
    for name, buffer in frequencies.items():  # in 16 bits, far positions would turn by the wrong angle
        network.get_buffer(name).data = buffer.to(device)


def _read_the_source_once(network: Any) -> None:
    """The stock attention reads an encoder's keys again for each candidate."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.integrations.sdpa_attention import sdpa_attention_forward
    from transformers.masking_utils import sdpa_mask

    def attend(module: Any, query: Any, key: Any, value: Any, mask: Any, **options: Any) -> tuple[torch.Tensor, None]:
        if mask is None and key.stride(0) == 0 and query.shape[2] == 1 and options.get("position_bias") is None:
            attended = nn.functional.scaled_dot_product_attention(
                query.transpose(0, 2), key[:1], value[:1], scale=options.get("scaling"), enable_gqa=True
            )
            return attended.permute(2, 0, 1, 3), None
        return sdpa_attention_forward(module, query, key, value, mask, **options)

    if network.config._attn_implementation == "sdpa" and network._can_set_attn_implementation():
        AttentionInterface.register(_SHARED_SOURCE_ATTENTION, attend)
        AttentionMaskInterface.register(_SHARED_SOURCE_ATTENTION, sdpa_mask)
        network.set_attn_implementation(_SHARED_SOURCE_ATTENTION)


def fuse_activations(model: nn.Module) -> None:
    """GPT-2's GELU is eight tensor operations; torch has the same function as one."""
    from transformers.activations import NewGELUActivation

    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))


def _pack_linear_layers(network: Any, packed: Packer) -> None:
    from transformers.pytorch_utils import Conv1D

    for parent in [module for module in network.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                weight = layer.weight.detach()
                bias = None if layer.bias is None else layer.bias.detach()
                setattr(parent, name, packed(weight.T if isinstance(layer, Conv1D) else weight, bias))
