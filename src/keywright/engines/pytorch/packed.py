"""Linear layers for inference on x86, with their weights already in the order in which the kernel reads them.

A decoding step reads every weight once for a handful of rows, so narrow weights make it fast.
"""

import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import nn

ROTATION_WIDTH = 64
_TYPICAL_ROWS = 16
_INPUT_LEVELS = 63  # each side of zero; with more, AVX2's 16-bit sums would overflow

Packer = Callable[[torch.Tensor, torch.Tensor | None], nn.Module]  # from a weight and a bias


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


class RotatedInt8Linear(nn.Module):
    """Weights and products in int8, by FBGEMM.

    Plain int8 ruins a model whose activations have outliers. Here a Hadamard rotation first spreads each outlier over
    its neighbours (as in QuaRot, Ashkboos et al. 2024), and each row has a scale of its own.
    """

    weight = None

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        rotated = _rotate(weight.float())
        scales = rotated.amax(dim=1).maximum(-rotated.amin(dim=1)).double() / 127 + 1e-12
        with warnings.catch_warnings(action="ignore"):  # quantized tensors are deprecated; see `has_int8`
            rounded = torch.quantize_per_channel(rotated, scales, torch.zeros_like(scales).long(), 0, torch.qint8)
            self._packed = torch.ops.quantized.linear_prepack(rounded, None)
        self._bias = None if bias is None else bias.to(torch.float32, copy=True)
        self._multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs)
        scales = rotated.abs().amax(dim=-1, keepdim=True).clamp_min_(1e-12)
        outputs = self._multiply(rotated.div_(scales), 1 / _INPUT_LEVELS, _INPUT_LEVELS + 1, self._packed).mul_(scales)
        return outputs if self._bias is None else outputs.add_(self._bias)


def has_int8() -> bool:
    return hasattr(torch, "quantize_per_channel") and hasattr(
        torch.ops.quantized, "linear_with_input_q_dq_qweight_dq_output_fp32"
    )


def _rotate(rows: torch.Tensor) -> torch.Tensor:
    return torch.mm(rows.reshape(-1, ROTATION_WIDTH), _rotation()).view(rows.shape)


@cache
def _rotation() -> torch.Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < ROTATION_WIDTH:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    signs = torch.randint(2, (ROTATION_WIDTH, 1), generator=torch.Generator().manual_seed(0)) * 2 - 1
    return signs * matrix / ROTATION_WIDTH**0.5
