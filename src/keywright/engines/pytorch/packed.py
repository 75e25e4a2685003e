"""Linear layers in 16 bits on x86, with their weights already in the order in which the kernel reads them."""

from collections.abc import Callable

import torch
from torch import nn

_TYPICAL_ROWS = 16

Packer = Callable[[torch.Tensor, torch.Tensor | None], nn.Module]  # from a weight and a bias


def multiplies(build: Callable[[torch.Tensor], Callable[[torch.Tensor], torch.Tensor]]) -> bool:
    """Whether a kernel, built from a weight, works here. The fast ones rest on calls that torch may drop."""
    weight = torch.arange(16 * 64, dtype=torch.float32).sin().view(16, 64)
    exact = weight @ weight.T
    try:
        return bool((build(weight)(weight) - exact).norm() < 0.05 * exact.norm())
    except (AttributeError, RuntimeError, TypeError):
        return False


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
