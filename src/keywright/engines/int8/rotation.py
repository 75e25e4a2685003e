"""The rotation under which converted weights are stored. It may change only with their format's version."""

import math

_WIDEST = 64


def block_width(width: int) -> int:
    """A row is rotated in blocks, each by a Hadamard matrix, after its values are multiplied by `signs`."""
    return math.gcd(width, _WIDEST)


def signs(block: int) -> list[float]:
    return [1.0 if 0x9E3779B97F4A7C15 >> lane & 1 else -1.0 for lane in range(block)]
