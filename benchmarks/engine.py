"""Time the engine's steps, prompt reading and start-up on the CPU, beside llama.cpp's in the same run.

python benchmarks/engine.py MODEL [--gguf FILE...]

Each reads a prompt, forks it into rows, and adds a token to every row at each step. Figures are means.
A GGUF file of the same model runs on llama.cpp, through the `gguf` extra. Use MODEL once first, to convert it.
"""

import argparse
import platform
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from keywright.engines.opening import open_engine

ROWS = (1, 8, 16)
PROMPT_TOKENS = 128
STEPS = 10


@dataclass
class Timings:
    name: str
    steps: list[float]  # seconds, for each of ROWS
    prompt: float  # seconds
    start_up: float  # seconds: imports, loading and one warming pass
    peak: float  # bytes


def time_engine(model: str) -> Timings:
    began = time.perf_counter()
    engine, rng = open_engine(model, None, "cpu", True), random.Random(0)
    tokens = range(len(engine.vocabulary.pieces))
    engine.start(rng.choices(tokens, k=16))
    start_up, prompts, steps = time.perf_counter() - began, [], []
    for rows in ROWS:
        began = time.perf_counter()
        states = [engine.start(rng.choices(tokens, k=PROMPT_TOKENS))] * rows
        read = time.perf_counter()
        for _ in range(STEPS):
            states = engine.advance([(state, [rng.choice(tokens)]) for state in states])
        prompts.append(read - began)
        steps.append((time.perf_counter() - read) / STEPS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timings(f"{Path(model).name}, {engine.card.precision}", steps, fmean(prompts), start_up, peak)


def processor() -> str:
    import torch

    capabilities = torch.cpu.get_capabilities()
    features = [name for name in ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16") if capabilities.get(name)]
    return f"{capabilities.get('cpu_name') or platform.machine()} ({', '.join(features)})"


def report(ours: Timings, others: list[Timings]) -> None:
    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    row("Engine", *(f"Step of {rows}, ms" for rows in ROWS), "Prompt, tokens/s", "Start-up, s", "Peak, GB")
    row(*["---"] * (len(ROWS) + 4))
    for own in (ours, *others):
        rest = f"{PROMPT_TOKENS / own.prompt:.0f}", f"{own.start_up:.1f}", f"{own.peak / 1e9:.2f}"
        row(own.name, *(f"{1000 * step:.0f}" for step in own.steps), *rest)
    for other in others:
        steps = [mine / theirs for mine, theirs in zip(ours.steps, other.steps, strict=True)]
        ratios = *steps, other.prompt / ours.prompt, ours.start_up / other.start_up, ours.peak / other.peak
        row(f"Keywright / {other.name}", *(f"{ratio:.2f}x" for ratio in ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--gguf", nargs="+", default=[], metavar="FILE")
    args = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # so that each has its own start-up and peak
        ours, *others = fresh.map(time_engine, [args.model, *args.gguf])
    print(f"{args.model} on {processor()}; {PROMPT_TOKENS} prompt tokens, {STEPS} steps\n")
    report(ours, others)
