"""A second set of modules over a model's weights, for the passes that read the shifted cache.

The model's own network is never changed and never sees a gradient.
"""

import copy
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

from keywright.engines.pytorch.devices import packs_half_weights
from keywright.engines.pytorch.packed import HalfWeightLinear
from keywright.engines.pytorch.tuning import fuse_activations

_PACKED: WeakKeyDictionary[nn.Module, tuple[list[tuple[int, int]], Any]] = WeakKeyDictionary()


def shadow_network(network: Any, attention: str) -> Any:
    """Frozen weights on x86 are packed in fp16, once. Others may change between calls, so they are only shared."""
    parameters = list(network.parameters())
    if (
        any(parameter.requires_grad or parameter.dtype != torch.float32 for parameter in parameters)
        or network.device.type != "cpu"
        or not packs_half_weights()
    ):
        return _share(network, attention)
    state = [(parameter.data_ptr(), parameter._version) for parameter in parameters]
    if network not in _PACKED or _PACKED[network][0] != state:
        _PACKED[network] = state, _pack(_share(network, attention))
    return _PACKED[network][1]


def _share(network: Any, attention: str) -> Any:
    copies: dict[int, Any] = {id(buffer): buffer for buffer in network.buffers()}
    copies |= {id(weight): nn.Parameter(weight.detach(), requires_grad=False) for weight in network.parameters()}
    shadow = copy.deepcopy(network, copies).eval()
    shadow.config._attn_implementation = attention
    fuse_activations(shadow)
    return shadow


def _pack(shadow: Any) -> Any:
    for parent in list(shadow.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                setattr(
                    parent, name, _TwoWayLinear(layer.weight.T if type(layer) is Conv1D else layer.weight, layer.bias)
                )
    return shadow


class _TwoWayLinear(nn.Module):
    """A packed layer has no gradient of its own, so its transpose is packed too."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.onward = HalfWeightLinear(weight, bias)
        self.back = HalfWeightLinear(weight.T, None)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return _Product.apply(inputs, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, layer: _TwoWayLinear) -> torch.Tensor:
        context.back = layer.back
        return layer.onward(inputs)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.back(gradient), None
