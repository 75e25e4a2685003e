"""The processor's instructions for multiplying bytes, and the sizes of work that suit its registers."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import llvmlite.binding as llvm
import numpy as np

from keywright.engines.int8.tracing import Value, call, constant
from keywright.errors import InputError


@dataclass(frozen=True)
class Instructions:
    needs: tuple[str, ...]  # features, as LLVM names them
    dot: Callable[[Value, Value, Value], Value]  # adds to each sum four products of an input's byte and a weight's
    lanes: int  # sums in a register
    rows: int  # of weights, multiplied at once by up to
    vectors: int  # registers of inputs
    zero: int  # the byte for an input of zero; x86 takes inputs without a sign
    peak: int = 127  # the most by which an input's byte differs from that
    pairs: bool = False  # whether attention multiplies pairs in bf16, which is faster than fp32 only on AMD's (sse4a)

    @property
    def tokens(self) -> int:
        """In a register of inputs, which holds 16 bytes of each."""
        return self.lanes // 4

    @property
    def queries(self) -> int:
        """How many attention takes at once."""
        return max(2 * self.lanes, 16)


def _vnni(sums: Value, inputs: Value, weights: Value) -> Value:
    return call(f"llvm.x86.avx512.vpdpbusd.{32 * sums.lanes}", sums, sums, inputs, weights)


def _avx2(sums: Value, inputs: Value, weights: Value) -> Value:
    """A pair of products must fit 16 bits, so the inputs have only 7."""
    ones = constant(1, "i16", 16)
    return sums + call("llvm.x86.avx2.pmadd.wd", sums, call("llvm.x86.avx2.pmadd.ub.sw", ones, inputs, weights), ones)


def _arm(sums: Value, inputs: Value, weights: Value) -> Value:
    return call("llvm.aarch64.neon.sdot.v4i32.v16i8", sums, sums, inputs, weights)


def _portable(sums: Value, inputs: Value, weights: Value) -> Value:
    products = inputs.cast("sext", "i32") * weights.cast("sext", "i32")
    pairs = products.pick(range(0, 16, 2)) + products.pick(range(1, 16, 2))
    return sums + pairs.pick(range(4)) + pairs.pick(range(4, 8))


KERNELS = {  # the fastest first
    "zen": Instructions(
        ("avx512vnni", "avx512bf16", "sse4a"), _vnni, lanes=16, rows=8, vectors=3, zero=128, pairs=True
    ),
    "avx512": Instructions(("avx512vnni", "avx512bw"), _vnni, lanes=16, rows=8, vectors=3, zero=128),
    "vnni": Instructions(("avxvnni",), _vnni, lanes=8, rows=4, vectors=3, zero=128),
    "avx2": Instructions(("avx2", "fma"), _avx2, lanes=8, rows=4, vectors=2, zero=64, peak=63),
    "arm": Instructions(("dotprod",), _arm, lanes=4, rows=4, vectors=6, zero=0),
    "portable": Instructions((), _portable, lanes=4, rows=4, vectors=2, zero=0),
}


def host_features() -> llvm.FeatureMap:
    features = llvm.get_host_cpu_features()
    if "ASIMDDP" in str(np.show_config("dicts").get("SIMD Extensions")):  # ARM's, which LLVM does not look for
        features["dotprod"] = True
    return features


def usable_kernels() -> list[str]:
    features = host_features()
    return [name for name, instructions in KERNELS.items() if all(map(features.get, instructions.needs))]


def best_kernel() -> str:
    usable = usable_kernels()
    chosen = os.environ.get("KEYWRIGHT_KERNEL", "").lower() or usable[0]
    if chosen not in usable:
        raise InputError(f'KEYWRIGHT_KERNEL is "{chosen}"; unset it, or set it to {" or ".join(usable)}')
    return chosen
