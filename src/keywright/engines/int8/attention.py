"""Kernels for attention. A token's keys and values, for all layers and in bf16, lie at an address: its slot.

A tile is a few tokens' queries, one in each lane, with a list of the slots that they see. So candidates with one prompt
read its keys once between them.
"""

import math
from collections.abc import Iterator

from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Floats, Integers
from keywright.engines.int8.rows import power_of_two
from keywright.engines.int8.tracing import Pointer, Value, Variable, constant, loop, pointer, scratch

BLOCK = 16  # slots at a time; a tile has a whole number of blocks
_HIDDEN = -1e30  # the score of a slot that a query does not see


def store_entries(
    token: Value,
    rows: Floats,
    turns: Floats,
    slots: Integers,
    layer: Value,
    rotates: Value,
    *,
    heads: int,
    shared: int,
    width: int,
) -> None:
    """Turns a token's queries and keys by its position's cosines and sines, and fills its slot for this layer."""
    row, half, lanes = rows + token * ((heads + 2 * shared) * width), width // 2, math.gcd(width // 2, 16)
    for head in loop(rotates * (heads + shared)):
        for at in loop(half, lanes):
            place, turn = row + head * width + at, turns + token * width + at
            first, second, cos, sin = (own.load(lanes) for own in (place, place + half, turn, turn + half))
            place.store(first * cos - second * sin)
            (place + half).store(second * cos + first * sin)
    slot = pointer((slots + token).load(), "i16") + layer * (2 * shared * width)
    for at in loop(2 * shared * width, lanes):
        bits = (row + heads * width + at).load(lanes).cast("bitcast", "i32") + 0x8000
        (slot + at).store(bits.apply("lshr", "", 16).cast("trunc", "i16"))


def attend(
    task: Value,
    outputs: Floats,
    rows: Floats,
    tiles: Integers,
    layer: Value,
    *,
    heads: int,
    shared: int,
    width: int,
    scale: float,
    cpu: Instructions,
) -> None:
    """One tile, for the heads that share one head's keys. Softmax is kept up to date block by block."""
    first, count, listed, length = ((tiles + task / shared * 4 + field).load() for field in range(4))
    head, group, lanes = task % shared, heads // shared, cpu.queries
    seen = pointer(listed, "i64")  # slots; then for each the first query that sees it; then the first that does not
    queries, sums, scores = (scratch("float", size * lanes) for size in (width, width, BLOCK))
    entries = scratch("float", BLOCK * width)

    def each_query(stride: int) -> Iterator[tuple[Value, Value]]:
        """Where each of their numbers is in a token's row, and where in the tile."""
        for lane in loop(count):
            start = (first + lane) / group * stride + (head * group + (first + lane) % group) * width
            for at in loop(width):
                yield start + at, at * lanes + lane

    def widen(block: Value, part: int) -> None:
        """A block's keys or values. Those of the next block are fetched meanwhile."""
        offset, step = ((layer * 2 + part) * shared + head) * width, math.gcd(width, 16)
        for number in loop(BLOCK):
            own, later = (pointer((seen + at).load(), "i16") + offset for at in _with_next(block + number, length))
            for at in range(0, width + 32, 32):
                (later + min(at, width - 1)).prefetch()
            for at in range(0, width, step):
                bits = (own + at).load(step).cast("zext", "i32") * 2**16
                (entries + number * width + at).store(bits.cast("bitcast", "float"))

    zeros = constant(0, "float", lanes)
    for at in loop(width * lanes, lanes):
        (queries + at).store(zeros)
        (sums + at).store(zeros)
    for in_row, in_tile in each_query((heads + 2 * shared) * width):
        (queries + in_tile).store((rows + in_row).load() * (scale * math.log2(math.e)))
    peak, total = Variable(zeros.like(_HIDDEN / 2)), Variable(zeros)
    numbers = constant(range(lanes), "i32") + first.cast("trunc", "i32")
    for block in loop(length, BLOCK):
        widen(block, 0)
        _multiply(cpu, scores, BLOCK, entries, (width, 1), queries, width, None)
        before = peak.value
        for number in loop(BLOCK):
            start, end = ((seen + length * field + block + number).load().cast("trunc", "i32") for field in (1, 2))
            score = (numbers < end).choose((scores + number * lanes).load(lanes), _HIDDEN)
            (scores + number * lanes).store(score := (numbers < start).choose(score.like(_HIDDEN), score))
            peak.value = peak.value.at_least(score)
        total.value *= (fading := _weight(before - peak.value))
        for at in loop(BLOCK * lanes, lanes):
            (scores + at).store(weight := _weight((scores + at).load(lanes) - peak.value))
            total.value += weight
        widen(block, 1)
        _multiply(cpu, sums, width, entries, (1, width), scores, BLOCK, fading)
    for at in loop(width * lanes, lanes):
        (sums + at).store((sums + at).load(lanes) / total.value)
    for in_row, in_tile in each_query(heads * width):
        (outputs + in_row).store((sums + in_tile).load())


def _with_next(at: Value, length: Value) -> tuple[Value, Value]:
    return at, (at + BLOCK).at_most(length - 1)


def _weight(powers: Value) -> Value:
    """Zero if it is negligible, since the tiniest floats are slow."""
    return (powers < -60).choose(powers.like(0), power_of_two(powers))


def _multiply(
    cpu: Instructions,
    outputs: Pointer,
    count: int,
    left: Pointer,
    strides: tuple[int, int],
    right: Pointer,
    depth: int,
    fading: Value | None,
) -> None:
    """A matrix product with a lane for each query. With `fading`, it is added to that share of the old outputs."""
    lanes, rows = cpu.queries, math.gcd(count, cpu.rows)
    for first in loop(count, rows):
        places = [outputs + (first + row) * lanes for row in range(rows)]
        totals = [Variable(own.load(lanes) * fading if fading else constant(0, "float", lanes)) for own in places]
        for at in loop(depth):
            factors, start = (right + at * lanes).load(lanes), left + first * strides[0] + at * strides[1]
            for row, total in enumerate(totals):
                total.value += factors * (start + row * strides[0]).load()
        for place, total in zip(places, totals, strict=True):
            place.store(total.value)
