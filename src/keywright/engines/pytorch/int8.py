"""Matrix products in int8. A decoding step reads every weight once, so narrow weights make it fast.

Plain int8 ruins a model whose activations have outliers. Here a Hadamard rotation first spreads each outlier over its
neighbours (as in QuaRot, Ashkboos et al. 2024), and each row of weights and of inputs has a scale of its own.
"""

import math
import os
import warnings
from functools import cache

import torch

from keywright.engines.pytorch.packed import multiplies
from keywright.errors import InputError

_WIDEST_ROTATION = 64
_CACHED_ROWS = 256  # of a weight: few enough to stay in the processor's cache
_TINY = 1e-20


def quantize(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated rows in int8, and their scales."""
    rounded, scales = [], []
    for rows in weight.split(_CACHED_ROWS):
        rotated = _rotate(rows.float())
        scales.append(_peaks(rotated) / 127)
        rounded.append(rotated.div_(scales[-1]).round_().to(torch.int8))
    return torch.cat(rounded), torch.cat(scales)[:, 0]


class OneDnnProduct:
    def __init__(self, weight: torch.Tensor, scales: torch.Tensor) -> None:
        self._middle = 128 if _has_vnni() else 64  # without VNNI, pairs of products must fit 16 bits
        self._levels = torch.tensor(self._middle - 1.0)
        self._offset = torch.tensor(self._middle + 0.5)  # the cast truncates
        self._width = _block_width(weight)
        self._rotation = _packed_rotation(self._width)
        self._weight = torch.ops.onednn.qlinear_prepack(weight, None)
        self._scales = scales.clone()  # its file is not to be kept open
        self._zero = torch.zeros(1, dtype=torch.long)
        self._multiply = torch.ops.onednn.qlinear_pointwise.default
        self._linear = torch.ops.mkldnn._linear_pointwise.default

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        blocks = inputs.reshape(-1, self._width)
        rotated = self._linear(blocks, self._rotation, None, "none", [], "").view(inputs.shape)
        steps = _peaks(rotated).div_(self._levels)
        # By way of int16, the cast is vectorized.
        rounded = rotated.div_(steps).add_(self._offset).to(torch.int16).to(torch.uint8)
        operands = rounded, 1.0, self._middle, self._weight, self._scales, self._zero
        return self._multiply(*operands, None, 1.0, 0, torch.float32, "none", [], "").mul_(steps)


class FbgemmProduct:
    def __init__(self, weight: torch.Tensor, scales: torch.Tensor) -> None:
        with warnings.catch_warnings(action="ignore"):  # quantized tensors are deprecated, but FBGEMM packs no other
            zeros = torch.zeros(len(scales), dtype=torch.long)
            quantized = torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0)
            self._weight = torch.ops.quantized.linear_prepack(quantized, None)
        self._multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs)
        peaks = _peaks(rotated)
        return self._multiply(rotated.div_(peaks), 1 / 63, 64, self._weight).mul_(peaks)


class PortableProduct:
    """For ARM, or wherever the others fail. Only the weights are narrow, and they are widened a few at a time."""

    def __init__(self, weight: torch.Tensor, scales: torch.Tensor) -> None:
        self._weight, self._scales = weight.clone(), scales.clone()  # their file is not to be kept open

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs)
        return torch.cat([rotated @ rows.float().T for rows in self._weight.split(_CACHED_ROWS)], 1).mul_(self._scales)


KERNELS: dict[str, type[OneDnnProduct | FbgemmProduct | PortableProduct]] = {
    "onednn": OneDnnProduct,
    "fbgemm": FbgemmProduct,
    "portable": PortableProduct,
}


def best_kernel() -> str:
    """The fastest that works on this processor and this release of torch."""
    if forced := os.environ.get("KEYWRIGHT_KERNEL", "").lower():
        if forced not in KERNELS or not _works(forced):
            choices = " or ".join(filter(_works, KERNELS))
            raise InputError(f'KEYWRIGHT_KERNEL is "{forced}"; unset it, or set it to {choices}')
        return forced
    if not torch.cpu.get_capabilities().get("avx2"):
        return "portable"
    return next(filter(_works, ["onednn", "fbgemm"] if _has_vnni() else ["fbgemm", "onednn"]), "portable")


def _works(kernel: str) -> bool:
    return multiplies(lambda weight: KERNELS[kernel](*quantize(weight)))


def _has_vnni() -> bool:
    held_back = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in ("SSE41", "AVX", "AVX2", "AVX512_CORE")
    return not held_back and any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni")))


def _peaks(rows: torch.Tensor) -> torch.Tensor:
    return rows.abs().amax(-1, True).clamp_min_(_TINY)


def _block_width(rows: torch.Tensor) -> int:
    return math.gcd(rows.shape[1], _WIDEST_ROTATION)


@cache
def _packed_rotation(width: int) -> torch.Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(_rotation(width).T.contiguous(), None)


def _rotate(rows: torch.Tensor) -> torch.Tensor:
    width = _block_width(rows)
    return torch.mm(rows.reshape(-1, width), _rotation(width)).view(rows.shape)


@cache
def _rotation(width: int) -> torch.Tensor:
    """Converted weights are stored under this matrix, so it may change only with their format's version."""
    matrix = torch.ones(1, 1)
    while len(matrix) < width:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    signs = torch.tensor([1.0 if 0x9E3779B97F4A7C15 >> row & 1 else -1.0 for row in range(width)])
    return signs[:, None] * matrix / width**0.5
