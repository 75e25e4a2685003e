"""The int8 engine's kernels against numpy, in every set of instructions that this processor has."""

import gc
import random
import weakref

import numpy as np
import pytest
import torch
from engines.contract import PROMPT, TOKENS

from keywright import InputError
from keywright.engines.int8 import attention, instructions
from keywright.engines.int8.cache import SlotState, table_of, tiles_for
from keywright.engines.int8.instructions import KERNELS, best_kernel, usable_kernels
from keywright.engines.int8.program import Program, compiled
from keywright.engines.int8.steps import Steps, prepared
from keywright.engines.int8.stored import widened
from keywright.engines.pytorch.converting import quantize, rotation
from keywright.engines.pytorch.loading import load_engine


@pytest.fixture(params=usable_kernels())
def cpu(request):
    return KERNELS[request.param]


def product(cpu, weight, inputs):
    rounded, scales = quantize(torch.tensor(weight))
    steps = Steps(cpu, None, len(inputs))
    part = prepared({"widen": rounded.numpy(), "widen.scales": scales.numpy()}, steps)
    outputs = steps.product(part, "widen", inputs.astype(np.float32))
    steps.run(tokens=len(inputs))
    return outputs


@pytest.mark.parametrize(("count", "width"), [(40, 128), (9, 72), (8, 63), (1001, 2112)])
def test_a_product_of_any_size(cpu, count, width):
    rng = np.random.default_rng(0)
    weight = rng.normal(size=(count, width))
    for tokens in (*range(1, 14), 131):
        exact = (inputs := rng.normal(size=(tokens, width))) @ weight.T
        assert np.abs(product(cpu, weight, inputs) - exact).max() < 0.1 * width**0.5


def test_a_product_survives_an_outlier_and_keeps_rows_apart(cpu):
    rng = np.random.default_rng(0)
    weight, inputs = rng.normal(size=(40, 128)), rng.normal(size=(4, 128))
    inputs[:, 5] *= 30
    inputs[0] *= 1000
    inputs[3] = 0
    found, exact = product(cpu, weight, inputs), inputs @ weight.T
    assert (np.linalg.norm(found - exact, axis=1) <= 0.04 * np.linalg.norm(exact, axis=1)).all()
    assert np.array_equal(found[1:2], product(cpu, weight, inputs[1:2]))


def test_a_product_of_the_largest_values_does_not_overflow(cpu):
    flat = np.tile(np.ones((16, 64)) @ rotation(64).numpy().T, 512)  # once rotated, every value is its row's peak
    np.testing.assert_allclose(product(cpu, flat, flat), flat @ flat.T, rtol=0.01)


@pytest.mark.parametrize(("heads", "shared", "width"), [(4, 2, 8), (9, 3, 20), (34, 1, 16)])
def test_each_query_attends_to_its_own_ancestors(cpu, heads, shared, width):
    rng, stored = np.random.default_rng(0), {}

    def grown(state, count):
        entries = (rng.normal(size=(shared, count, 2 * width)).astype(np.float32).view(np.uint32) >> 16).astype("u2")
        state, by_token = state.grown(entries), widened(entries).reshape(shared, count, 2, width).transpose(1, 2, 0, 3)
        stored.update(zip(state.slots[-count:], by_token, strict=True))
        return state

    states = [grown(SlotState(np.zeros(0, int), (), prompt, None), 21) for prompt in "ab"]
    for _ in range(12):
        states.append(grown(states[rng.integers(len(states))], rng.integers(1, 9)))
    counts = rng.choice([1, 1, 1, 2, 19], len(states)).tolist()
    states = list(map(grown, states, counts))
    rows = 3 * rng.normal(size=(sum(counts), heads + 2 * shared, width)).astype(np.float32)

    program, found = Program(), np.zeros((sum(counts), heads, width), np.float32)
    tiles = tiles_for(states, counts, heads // shared, cpu.queries)
    kernel = compiled(attention.attend, heads=heads, shared=shared, width=width, scale=0.3, cpu=cpu)
    program.add(kernel, len(tiles) * shared, found, rows, table_of(tiles), 0)
    program.run()

    seen = [own.slots[: at + 1] for own, n in zip(states, counts, strict=True) for at in range(len(own.slots))[-n:]]
    for slots, row, attended in zip(seen, rows, found, strict=True):
        keys, values = np.stack([stored[slot] for slot in slots], 2).repeat(heads // shared, 1)
        weights = np.exp(0.3 * keys @ row[:heads, :, None])
        np.testing.assert_allclose(
            attended, (weights * values).sum(1) / weights.sum(1), atol=0.05 if cpu.pairs else 1e-4
        )


def test_the_number_of_threads_changes_nothing(tiny_folder, monkeypatch):
    engine, prompt, found = load_engine(tiny_folder, "cpu"), random.Random(0).choices(TOKENS, k=300), []
    for threads in ("1", "2", "7"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append([own.logits for own in engine.advance([(engine.start(prompt), [at]) for at in (5, 6)])])
    assert np.array_equal(found[0], found[1])
    assert np.array_equal(found[0], found[2])


def test_keys_are_freed_with_the_last_state_that_sees_them(tiny_folder, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    engine = load_engine(tiny_folder, "cpu")
    gc.disable()
    try:
        kept, dropped = engine.advance([(engine.start(PROMPT), [token]) for token in (5, 6)])
        alive = [weakref.ref(state.memory[0]) for state in (kept, dropped)]
        (kept,), dropped = engine.advance([(kept, [7])]), None
        assert [entries() is not None for entries in alive] == [True, False]
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("features", "kernel"),
    [
        ("avx2 fma avx512vnni avx512bw avx512bf16 sse4a", "zen"),
        ("avx2 fma avxvnni avx512vnni avx512bw avx512bf16", "avx512"),
        ("avx2 fma avxvnni", "vnni"),
        ("avx2 fma avx512bw", "avx2"),
        ("neon dotprod", "arm"),
        ("neon", "portable"),
    ],
)
def test_the_kernel_suits_the_processor(features, kernel, monkeypatch):
    monkeypatch.setattr(instructions, "host_features", lambda: dict.fromkeys(features.split(), True))
    monkeypatch.delenv("KEYWRIGHT_KERNEL", raising=False)
    assert best_kernel() == kernel
    monkeypatch.setenv("KEYWRIGHT_KERNEL", "avx2" if "neon" in features else "arm")
    with pytest.raises(InputError, match=f"set it to {kernel}"):
        best_kernel()
