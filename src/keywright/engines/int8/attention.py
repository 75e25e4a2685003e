"""Kernels for attention. Tokens that were read together have one array of keys and values, in bf16, which runs by
layer, head and then token. A token's slot is a number that holds its address there, and the array's count of tokens.

A tile is a few tokens' queries, one in each lane, with a list of the slots that they see. So candidates with one prompt
read its keys once between them.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Floats, Integers
from keywright.engines.int8.rows import power_of_two
from keywright.engines.int8.tracing import Pointer, Value, Variable, call, constant, loop, pointer, scratch, when

ADDRESS_BITS = 48
BLOCK = 16  # slots at a time; a tile has a whole number of blocks
_HIDDEN = -1e30  # the score of a slot that a query does not see


class _Tile(NamedTuple):
    """A row of `cache.table_of`."""

    first: Value
    size: Value
    seen: Value
    length: Value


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
    for head in loop(shared):
        entry = _entry((slots + token).load(), layer * shared + head, width)
        for part in range(2):
            for at in loop(width, lanes):
                bits = _rounded((row + (head + heads + part * shared) * width + at).load(lanes)).cast("bitcast", "i32")
                (entry + part * width + at).store(bits.apply("lshr", "", 16).cast("trunc", "i16"))


def _entry(slot: Value, head: Value, width: int) -> Pointer:
    """A token's keys and then its values, for a head that is numbered through all the layers."""
    address, count = slot.apply("and", "", 2**ADDRESS_BITS - 1), slot.apply("lshr", "", ADDRESS_BITS)
    return pointer(address, "i16") + head * count * (2 * width)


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
    """One tile, for the heads that share one head's keys. A tile that is half empty takes half the work."""
    tile = _Tile(*((tiles + task / shared * 4 + field).load() for field in range(4)))
    head, group = task % shared, heads // shared

    def each_query(start: Pointer, stride: int) -> Iterator[tuple[Value, Pointer]]:
        for lane in loop(tile.size):
            query = tile.first + lane
            yield lane, start + query / group * stride + (head * group + query % group) * width

    for halves in (1, 2):
        lanes = halves * cpu.queries // 2
        with when(((tile.size - 1) / (cpu.queries // 2) + 1).equals(halves)):
            queries, sums, depth = scratch("float", width * lanes), scratch("float", width * lanes), 1 + cpu.pairs
            for at in loop(width * lanes, lanes):
                (queries + at).store(constant(0, "float", lanes))
                (sums + at).store(constant(0, "float", lanes))
            for lane, query in each_query(rows, (heads + 2 * shared) * width):
                for at in loop(width // depth):
                    numbers = [(query + at * depth + more).load() * (scale / math.log(2)) for more in range(depth)]
                    (queries + at * lanes + lane).store(_factor(numbers, rounds=True))
            total = _gather(cpu, lanes, tile, queries, sums, layer * shared + head, width)
            for at in loop(width * lanes, lanes):
                (sums + at).store((sums + at).load(lanes) / total)
            for lane, output in each_query(outputs, heads * width):
                for at in loop(width):
                    (output + at).store((sums + at * lanes + lane).load())


def _gather(
    cpu: Instructions,
    lanes: int,
    tile: _Tile,
    queries: Pointer,
    sums: Pointer,
    head: Value,
    width: int,
) -> Value:
    """Adds the weighted values to `sums`, and returns the total weight. Softmax is kept up to date block by block."""
    seen, depth, step = pointer(tile.seen, "i64"), 1 + cpu.pairs, math.gcd(width, 16)
    scores, entries = scratch("float", BLOCK * lanes), scratch("float", BLOCK * width)

    def stored(at: Value, offset: int) -> Pointer:
        """A slot's keys or values. Those of a slot in the next block are fetched meanwhile."""
        later = _entry((seen + (at + BLOCK).at_most(tile.length - 1)).load(), head, width) + offset
        for line in range(0, width, 32):
            (later + line).prefetch()
        return _entry((seen + at).load(), head, width) + offset

    peak, total = Variable(constant(_HIDDEN / 2, "float", lanes)), Variable(constant(0, "float", lanes))
    numbers = constant(range(lanes), "i32") + tile.first.cast("trunc", "i32")
    for block in loop(tile.length, BLOCK):
        for number in loop(BLOCK):
            keys = stored(block + number, 0)
            for at in range(0, width, step):
                own = (keys + at).load(step)
                factors = own.cast("bitcast", "float", step // 2) if cpu.pairs else _widened(own)
                (entries + number * width + at // depth).store(factors)
        _multiply(cpu, lanes, scores, BLOCK, entries, (width, 1), queries, width // depth, None)

        before = peak.value
        for number in loop(BLOCK):
            start, end = ((seen + tile.length * row + block + number).load().cast("trunc", "i32") for row in (1, 2))
            score = (numbers < end).choose((scores + number * lanes).load(lanes), _HIDDEN)
            (scores + number * lanes).store(score := (numbers < start).choose(score.like(_HIDDEN), score))
            peak.value = peak.value.at_least(score)
        total.value *= (fading := _weight(before - peak.value))

        for number in loop(BLOCK // depth):
            slots = [number * depth + more for more in range(depth)]
            weights = [_weight((scores + slot * lanes).load(lanes) - peak.value) for slot in slots]
            total.value = sum(weights, total.value)
            (scores + number * lanes).store(_factor(weights, rounds=True))
            values = [stored(block + slot, width) for slot in slots]
            for at in range(0, width, step):
                (entries + number * width + at).store(_factor([_widened((own + at).load(step)) for own in values]))
        _multiply(cpu, lanes, sums, width, entries, (1, width), scores, BLOCK // depth, fading)
    return total.value


def _multiply(
    cpu: Instructions,
    lanes: int,
    outputs: Pointer,
    count: int,
    left: Pointer,
    strides: tuple[int, int],
    right: Pointer,
    depth: int,
    fading: Value | None,
) -> None:
    """A matrix product with a lane for each query. With `fading`, it is added to that share of the old outputs."""
    rows, each = math.gcd(count, cpu.rows * cpu.queries // lanes), min(cpu.lanes, lanes)
    for first in loop(count, rows):
        places = {
            (row, at): outputs + (first + row) * lanes + at for row in range(rows) for at in range(0, lanes, each)
        }
        totals = {
            (row, at): Variable(
                place.load(each) * fading.pick(range(at, at + each)) if fading else constant(0, "float", each)
            )
            for (row, at), place in places.items()
        }
        for inner in loop(depth):
            start = left + first * strides[0] + inner * strides[1]
            for (row, at), total in totals.items():
                factors = (right + inner * lanes + at).load(each)
                total.value = _add_product(cpu, total.value, factors, factors.like((start + row * strides[0]).load()))
        for key, place in places.items():
            place.store(totals[key].value)


def _add_product(cpu: Instructions, total: Value, left: Value, right: Value) -> Value:
    if not cpu.pairs:
        return total + left * right
    return call(
        "llvm.x86.avx512bf16.dpbf16ps.512", total, total, *(own.cast("bitcast", "bfloat", 32) for own in (left, right))
    )


def _factor(numbers: list[Value], rounds: bool = False) -> Value:
    """One number as it is, or the upper halves of two in the room of one."""
    if len(numbers) == 1:
        return numbers[0]
    low, high = ((_rounded(own) if rounds else own).cast("bitcast", "i32") for own in numbers)
    return low.apply("lshr", "", 16).apply("or", "", high.apply("and", "", -(2**16))).cast("bitcast", "float")


def _rounded(values: Value) -> Value:
    """So that their upper halves are the nearest numbers in bf16."""
    return (values.cast("bitcast", "i32") + 2**15).cast("bitcast", "float")


def _widened(halves: Value) -> Value:
    return (halves.cast("zext", "i32") * 2**16).cast("bitcast", "float")


def _weight(powers: Value) -> Value:
    """Zero if it is negligible, since the tiniest floats are slow."""
    return (powers < -60).choose(powers.like(0), power_of_two(powers))
