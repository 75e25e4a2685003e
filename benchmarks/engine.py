"""Time the engine's steps, prompt reading and start-up on the CPU, beside llama.cpp's in the same run.

python benchmarks/engine.py MODEL [--gguf FILE...] [--threads N]

Each reads a prompt, forks it into rows, and adds a token to every row at each step. Figures are means.
A GGUF file, of the same model, needs llama.cpp's `llama-batched-bench` on PATH.
"""

import argparse
import json
import os
import platform
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import psutil

from keywright.engines import conversions

ROWS = (1, 8, 16)
PROMPT_TOKENS = 128
STEPS = 12
LLAMA_BENCH = "llama-batched-bench"


@dataclass
class Timings:
    name: str
    steps: list[float]  # seconds, for each of ROWS
    prompt: float  # seconds
    start_up: float  # seconds: imports, loading and one warming pass
    peak: float  # bytes


def time_keywright(model: str, threads: int) -> Timings:
    if not conversions.is_converted(conversions.source_of(model)):  # so that converting is in no figure
        program = "import sys, keywright; keywright.Writer(sys.argv[1], device='cpu').load()"
        subprocess.run([sys.executable, "-c", program, model], check=True)
    began = time.perf_counter()
    import torch

    from keywright.engines.pytorch.loading import load_engine

    torch.set_num_threads(threads)
    engine, rng = load_engine(model, "cpu"), random.Random(0)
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
    peak = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    return Timings(f"Keywright, {engine.card.precision}", steps, fmean(prompts), start_up, peak)


def time_llama_cpp(file: Path, threads: int) -> Timings:
    sizes = ["-npp", PROMPT_TOKENS, "-ntg", STEPS, "-npl", ",".join(map(str, ROWS)), "-c", 1024]
    command = [LLAMA_BENCH, "-m", file, "-t", threads, "-ngl", 0, "-pps", "-kvu", *sizes, "--output-format", "jsonl"]
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = process.stdout.read().decode(errors="replace")
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - began
    runs = [json.loads(line) for line in re.findall(r'\{"n_kv_max.*\}', output)]
    if status or len(runs) != len(ROWS):
        sys.exit(f"{output[-2000:]}\n{LLAMA_BENCH} failed on {file}")
    steps, prompts = [run["t_tg"] / STEPS for run in runs], [run["t_pp"] for run in runs]
    start_up = elapsed - sum(run["t_pp"] + run["t_tg"] for run in runs)
    return Timings(f"llama.cpp, {file.name}", steps, fmean(prompts), start_up, peak_bytes(usage))


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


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
    parser.add_argument("--gguf", nargs="+", type=Path, default=[], metavar="FILE")
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False), help="default: %(default)s")
    args = parser.parse_args()
    if args.gguf and not shutil.which(LLAMA_BENCH):
        parser.error(f"--gguf needs {LLAMA_BENCH} on PATH")
    others = [time_llama_cpp(file, args.threads) for file in args.gguf]  # first: a child's peak includes its parent's
    ours = time_keywright(args.model, args.threads)
    print(f"{args.model} on {processor()}, {args.threads} threads; {PROMPT_TOKENS} prompt tokens, {STEPS} steps\n")
    report(ours, others)
