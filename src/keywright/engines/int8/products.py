"""Kernels for matrix products in int8. A decoding step reads every weight once, so narrow weights make it fast.

Plain int8 ruins a model whose activations have outliers. Here a Hadamard rotation first spreads each outlier over its
neighbours (as in QuaRot, Ashkboos et al. 2024), and each row of weights and of inputs has a scale of its own.

The weights are read as they lie in their file, so nothing need be packed at start-up. The inputs are packed instead.
"""

from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Bytes, Floats, Sums
from keywright.engines.int8.rotation import signs
from keywright.engines.int8.tracing import Pointer, Value, Variable, call, constant, loop, when

PIECE = 16  # bytes of a row that are multiplied at once
_LINE = 64  # bytes that the processor fetches at once
_CACHED_INPUTS = 2**18  # bytes that stay in a core's own cache while the weights go by
_TINY = 1e-20


def round_inputs(
    token: Value,
    packed: Bytes,
    steps: Floats,
    rotated: Floats,
    rows: Floats,
    width: Value,
    *,
    block: int,
    cpu: Instructions,
) -> None:
    """Rotates a row, and rounds it to bytes. Those of a register's tokens alternate, a piece at a time."""
    row, peaks = rotated + token * width, Variable(constant(_TINY, "float", block))
    for at in loop(width, block):
        values = (rows + token * width + at).load(block)
        values *= constant([sign / block**0.5 for sign in signs(block)], "float")
        for bit in (1 << stage for stage in range(block.bit_length() - 1)):
            own = constant([-1 if lane & bit else 1 for lane in range(block)], "float")
            values = values * own + values.pick(lane ^ bit for lane in range(block))
        (row + at).store(values)
        peaks.value = peaks.value.at_least(call(f"llvm.fabs.v{block}f32", values, values))
    step = peaks.value.folded(Value.at_least) / cpu.peak
    (steps + token).store(step)
    place = token % cpu.tokens
    packed += (token - place) * ((width + (PIECE - 1)) / PIECE * PIECE) + place * PIECE
    lanes, scale = min(block, PIECE), step.like(1) / step
    for at in loop(width, lanes):
        # The cast cuts off a fraction, and so rounds only above zero.
        rounded = ((row + at).load(lanes) * scale + 128.5).cast("fptosi", "i32") + (cpu.zero - 128)
        (packed + (at / PIECE * (PIECE * cpu.tokens) + at % PIECE)).store(rounded.cast("trunc", "i8"))


def sum_weights(task: Value, sums: Sums, weights: Bytes, count: Value, width: Value, share: Value) -> None:
    """Of each row. Where an input of zero is not the byte zero, every product is too large by a multiple of this."""
    for row in loop(((task + 1) * share).at_most(count), start=task * share):
        total = Variable(constant(0, "i32", PIECE))
        for at in loop(width, PIECE):
            total.value += (weights + (row * width + at)).load(PIECE).cast("sext", "i32")
        (sums + row).store(total.value.folded(Value.__add__))


def multiply(
    task: Value,
    outputs: Floats,
    packed: Bytes,
    steps: Floats,
    tokens: Value,
    weights: Bytes,
    scales: Floats,
    sums: Sums,
    count: Value,
    width: Value,
    share: Value,
    *,
    cpu: Instructions,
) -> None:
    """A `share` of the `count` rows of weights, by every token."""
    most = cpu.tokens * cpu.vectors
    cached = (task.like(_CACHED_INPUTS // most) / width).at_least(1) * most
    for start in loop(tokens, cached):
        end = (start + cached).at_most(tokens)
        # The next rows are fetched evenly, over all the time that these take.
        pace = task.like(cpu.rows * PIECE) / ((end - start + (cpu.tokens - 1)) / cpu.tokens)
        for wanted in loop(((task + 1) * share).at_most(count), cpu.rows, task * share):
            first = wanted.at_most(count - cpu.rows)  # the last rows overlap those before them
            rows, fetched = weights + first * width, Variable(width * cpu.rows)
            excess, scale = (sums + first).load(cpu.rows) * cpu.zero, (scales + first).load(cpu.rows)
            for token in loop(end, most, start):
                needed = ((end - token + (cpu.tokens - 1)) / cpu.tokens).at_most(cpu.vectors)
                for vectors in range(1, cpu.vectors + 1):
                    with when(needed.equals(vectors)):
                        totals = _dots(cpu, vectors, packed + token * width, rows, width, fetched, pace)
                        for at, total in enumerate(totals):
                            product = (total - excess).cast("sitofp", "float") * scale * (steps + token + at).load()
                            (outputs + ((token + at) * count + first)).store(product)


def _dots(
    cpu: Instructions, vectors: int, inputs: Pointer, rows: Pointer, width: Value, fetched: Variable, pace: Value
) -> list[Value]:
    """For each token in so many registers, its product with each row."""
    totals = [[Variable(constant(0, "i32", cpu.lanes)) for _ in range(cpu.rows)] for _ in range(vectors)]
    input_starts = [inputs + width * (vector * cpu.tokens) for vector in range(vectors)]
    row_starts = [rows + width * row for row in range(cpu.rows)]
    for at in loop(width, PIECE):
        for line in range(0, cpu.rows * PIECE, _LINE):
            (rows + fetched.value + line).prefetch()
        fetched.value += pace * vectors
        pieces = [(start + at * cpu.tokens).load(PIECE * cpu.tokens) for start in input_starts]
        for row, start in enumerate(row_starts):
            repeated = (start + at).load(PIECE).pick(list(range(PIECE)) * cpu.tokens)
            for own, piece in zip(totals, pieces, strict=True):
                own[row].value = cpu.dot(own[row].value, piece, repeated)
    by_token = []
    for own in totals:
        parts = [total.value for total in own]  # a token has four lanes in each
        for _ in range(2):
            even, odd = range(0, 2 * cpu.lanes, 2), range(1, 2 * cpu.lanes, 2)
            parts = [a.pick(even, b) + a.pick(odd, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        lanes = range(cpu.rows * cpu.tokens)
        by_token += [parts[0].pick(lanes[token :: cpu.tokens], parts[-1]) for token in range(cpu.tokens)]
    return by_token
