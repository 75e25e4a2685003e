"""Time guided writing against plain transformers, warm and in one run, and measure its peak memory.

python benchmarks/speed.py stories REQUESTS.jsonl [--count N]
python benchmarks/speed.py summaries REQUESTS.jsonl [--count N]
python benchmarks/speed.py length
python benchmarks/speed.py memory DOCUMENT.txt
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from keywright import Result, Writer
from keywright.engines.bundled import BASE_MODEL
from keywright.rules.parsing import parse_request
from keywright.rules.request import Request, Task
from keywright.writer import DEFAULT_MODELS

STORY = ["lighthouse@10", "violin@50", "forgave@90"]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


def against_plain(task: Task, path: Path, count: int) -> None:
    """Plain is `from_pretrained` and `generate`, on the same prompt, held to as many tokens as the guided text.

    It runs in the checkpoint's own type and in fp32, and the faster counts. BART uses its own beam search.
    """
    import torch
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

    from keywright.prompts.building import build_prompt

    writer = Writer()
    model = writer.model_for(task)
    loader = AutoModelForSeq2SeqLM if task == "summary" else AutoModelForCausalLM
    plain = {}
    for dtype in ("auto", torch.float32):
        network = loader.from_pretrained(DEFAULT_MODELS[task] if task == "summary" else BASE_MODEL, dtype=dtype).to(
            model.network.device
        )
        plain[network.dtype] = network

    def guided(request: Request) -> Result:
        return next(writer.run(request))

    def generate(network: Any, prompt: list[int], tokens: int) -> None:
        ids = torch.tensor([prompt], device=network.device)
        network.generate(ids, attention_mask=torch.ones_like(ids), min_new_tokens=tokens, max_new_tokens=tokens)

    with path.open(encoding="utf-8") as lines:
        requests = [parse_request(json.loads(line)) for line in islice(lines, count)]
    guided(
        parse_request({"keywords": [], "words": 4, "task": task, "document": "Warm up." if task == "summary" else None})
    )
    for network in plain.values():
        generate(network, model.tokenizer.encode("Warm up."), 2)

    seconds = dict.fromkeys(["guided", *plain], 0.0)
    for request in requests:
        took, result = timed(partial(guided, request))
        seconds["guided"] += took
        prompt = build_prompt(model, request, result.settings["words"]).tokens
        tokens = len(model.tokenizer.encode(result.text))
        for dtype, network in plain.items():
            seconds[dtype] += timed(partial(generate, network, prompt, tokens))[0]
    print(f"{len(requests)} requests, {torch.get_num_threads()} threads, {model.precision}")
    for name, total in seconds.items():
        print(f"{name}: {total / len(requests):.1f} s each")
    print(f"guided / fastest plain: {seconds['guided'] / min(seconds[dtype] for dtype in plain):.2f}")


def length() -> None:
    writer = Writer()
    writer.story(words=4)
    per_word = {}
    for words, repeats in ((50, 3), (500, 1)):
        runs = [timed(partial(writer.story, STORY, words=(words, words + 4), seed=seed)) for seed in range(repeats)]
        per_word[words] = sum(took for took, _ in runs) / sum(result.words for _, result in runs)
        print(f"{words} words: {1000 * per_word[words]:.0f} ms a word")
    print(f"500 / 50: {per_word[500] / per_word[50]:.2f}")


def memory(document: Path) -> None:
    for arguments in (["story", *STORY, "--words", "50-54"], ["summarize", str(document), "--words", "50"]):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "keywright", *arguments, "--seed", "1"])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments[0]} failed")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{arguments[0]}: peak {peak / 1e9:.2f} GB, {time.perf_counter() - start:.0f} s from a cold start")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["stories", "summaries", "length", "memory"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=10)
    args = parser.parse_args()
    if args.measure == "length":
        length()
    elif args.file is None:
        parser.error(f"{args.measure} needs a file")
    elif args.measure == "memory":
        memory(args.file)
    else:
        against_plain("story" if args.measure == "stories" else "summary", args.file, args.count)
