"""Kernels for the work between the products. A task is one token's row, taken so many `lanes` at a time."""

import math

from keywright.engines.int8.program import Floats
from keywright.engines.int8.tracing import Value, Variable, call, constant, loop

_LEAST_POWER, _MOST_POWER = -126.0, 126.0  # of two, in fp32


def normalize(
    token: Value,
    outputs: Floats,
    inputs: Floats,
    stride: Value,
    gain: Floats,
    width: Value,
    count: Value,
    *,
    lanes: int,
    epsilon: float,
) -> None:
    """RMSNorm, of the first `count` stretches of this `width`."""
    for start in loop(token * stride + count * width, width, token * stride):
        squares = Variable(constant(0, "float", lanes))
        for at in loop(width, lanes):
            values = (inputs + start + at).load(lanes)
            squares.value += values * values
        mean = squares.value.folded(Value.__add__) / width.cast("sitofp", "float") + epsilon
        scale = mean.like(1) / call("llvm.sqrt.f32", mean, mean)
        for at in loop(width, lanes):
            (outputs + start + at).store((inputs + start + at).load(lanes) * scale * (gain + at).load(lanes))


def add(token: Value, rows: Floats, width: Value, addends: Floats, stride: Value, *, lanes: int) -> None:
    for at in loop(width, lanes):
        place = rows + token * width + at
        place.store(place.load(lanes) + (addends + token * stride + at).load(lanes))


def gate(token: Value, outputs: Floats, inputs: Floats, width: Value, *, lanes: int) -> None:
    """The SiLU of a row's first half, times its second."""
    for at in loop(width, lanes):
        first = inputs + token * width * 2 + at
        gates, values = first.load(lanes), (first + width).load(lanes)
        (outputs + token * width + at).store(gates * values / (power_of_two(gates * -math.log2(math.e)) + 1))


def power_of_two(powers: Value) -> Value:
    """The whole part goes into a float's exponent, and Taylor's series serves for the rest."""
    powers = powers.at_least(_LEAST_POWER).at_most(_MOST_POWER)
    exponents = (powers + 127.5).cast("fptosi", "i32")
    rest, series = powers - (exponents - 127).cast("sitofp", "float"), powers.like(math.log(2) ** 5 / 120)
    for degree in reversed(range(5)):
        series = series * rest + math.log(2) ** degree / math.factorial(degree)
    return series * (exponents * 2**23).cast("bitcast", "float")
