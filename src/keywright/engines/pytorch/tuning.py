"""Fitting a transformers network that cannot be fused to the processor at hand."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

from keywright.engines.pytorch.devices import DTYPES
from keywright.engines.pytorch.packed import HalfWeightLinear, OneDnnLinear, Packer

_PACKERS: dict[str, Packer] = {"packed-bf16": OneDnnLinear, "packed-fp16": HalfWeightLinear}
_SHARED_SOURCE_ATTENTION = "keywright_sdpa"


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


def linear_layers(network: Any) -> Iterator[tuple[nn.Module, str, Any]]:
    """Those that can be packed, each after its parent and its name there."""
    from transformers.pytorch_utils import Conv1D

    for parent in [module for module in network.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                yield parent, name, layer


def _pack_linear_layers(network: Any, packed: Packer) -> None:
    for parent, name, layer in linear_layers(network):
        weight = layer.weight.detach()
        bias = None if layer.bias is None else layer.bias.detach()
        setattr(parent, name, packed(weight if isinstance(layer, nn.Linear) else weight.T, bias))
