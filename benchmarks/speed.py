"""Time guided writing in one run: against plain transformers on the same model, and through each interface.

python benchmarks/speed.py plain REQUESTS.jsonl [--count N] [--efforts fast normal]
python benchmarks/speed.py {command,batch,interfaces} REQUESTS.jsonl [--count N] [--efforts fast]
python benchmarks/speed.py claims REQUESTS.jsonl [--count N]
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from keywright import Result, Writer
from keywright.prompts.instructions import instruction
from keywright.rules.parsing import parse_request
from keywright.web.command import shell_command
from keywright.writing.claims import Tester
from keywright.writing.jobs import Job

COMMAND = [sys.executable, "-m", "keywright"]
WARM_UP = {"keywords": ["kite@10", "laughed@90"], "words": [26, 27], "seed": 0}

Record = dict[str, Any]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


def write(writer: Writer, record: Record) -> Result:
    return next(writer.run(record))


def against_plain(records: list[Record], efforts: list[str]) -> None:
    """Plain is `generate` in the checkpoint's own type, on a bare instruction, held to as many tokens as the text."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    writer = Writer()
    card = writer.load()
    write(writer, WARM_UP)
    runs = {effort: [timed(partial(write, writer, r | {"effort": effort})) for r in records] for effort in efforts}

    tokenizer = AutoTokenizer.from_pretrained(card.name, revision=card.revision)
    network = AutoModelForCausalLM.from_pretrained(card.name, revision=card.revision).to(card.device)

    def generate(asked: str, tokens: int) -> None:
        turns = [{"role": "user", "content": asked}]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
        ).to(card.device)
        network.generate(**inputs, min_new_tokens=tokens, max_new_tokens=tokens, use_cache=True)

    generate("Warm up.", 2)
    plain = fmean(
        timed(partial(generate, instruction(parse_request(r), result.words), len(tokenizer.encode(result.text))))[0]
        for r, (_, result) in zip(records, runs[efforts[-1]], strict=True)
    )
    print(f"{len(records)} requests, {card.precision}; plain generate in {network.dtype}: {plain:.1f} s each")
    for effort, own in runs.items():
        seconds = fmean(took for took, _ in own)
        print(f"{effort}: {seconds:.1f} s each, {seconds / plain:.2f}x ({', '.join(f'{t:.0f}' for t, _ in own)})")


def run_cold(arguments: list[str], given: str = "") -> None:
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    process.stdin.write(given)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{arguments[0]}: {time.perf_counter() - start:.1f} s, peak {peak / 1e9:.2f} GB, status {status}")


def command(records: list[Record], efforts: list[str]) -> None:
    """Each request in a new process."""
    for record in records:
        run_cold(shlex.split(shell_command(parse_request(record | {"effort": efforts[-1]})))[1:])


def batch(records: list[Record], efforts: list[str]) -> None:
    """All in one new process."""
    run_cold(["batch", "-"], "".join(json.dumps(record | {"effort": efforts[-1]}) + "\n" for record in records))


def interfaces(records: list[Record], efforts: list[str]) -> None:
    """Warm. They take turns at each request, so that a machine whose speed drifts favours none."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://\S+/", server.stderr.readline()).group()

        def post(path: str, record: Record) -> None:
            body, headers = json.dumps(record).encode(), {"Content-Type": "application/json"}
            urllib.request.urlopen(urllib.request.Request(address + path, body, headers)).read()

        ways = {
            "Python": partial(write, Writer()),
            "HTTP": partial(post, "api/generate"),
            "the page's stream": partial(post, "api/generate/stream"),
        }
        try:
            _, *rounds = [
                [timed(partial(way, {"seed": 0} | record | {"effort": efforts[-1]}))[0] for way in ways.values()]
                for record in [WARM_UP, *records]
            ]
        finally:
            server.terminate()
    for name, own in zip(ways, zip(*rounds, strict=True), strict=True):
        ratio = sum(own) / sum(times[0] for times in rounds)
        print(f"{name}: {fmean(own):.1f} s each, {ratio:.2f}x ({', '.join(f'{took:.1f}' for took in own)})")


def claims(records: list[Record], efforts: list[str]) -> None:
    """The time that requests with a source spend in the test of their sentences. The first warms up."""
    writer, scores, testing = Writer(), Tester.scores, list[float]()
    write(writer, records[0] | {"effort": efforts[-1]})

    def timed_scores(tester: Tester, texts: Sequence[str]) -> Job[list[float]]:
        start = time.perf_counter()
        own = yield from scores(tester, texts)
        testing.append(time.perf_counter() - start)
        return own

    with patch.object(Tester, "scores", timed_scores):
        whole = [timed(partial(write, writer, record | {"effort": efforts[-1]}))[0] for record in records[1:]]
    added = sum(testing) / (sum(whole) - sum(testing))
    print(f"{len(whole)} requests: {fmean(whole):.1f} s each; the test adds {added:.0%} to the rest")


if __name__ == "__main__":
    measures = {"plain": against_plain, "command": command, "batch": batch, "interfaces": interfaces, "claims": claims}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--efforts", nargs="+", default=["fast", "normal"])
    args = parser.parse_args()
    with args.file.open(encoding="utf-8") as lines:
        measures[args.measure]([json.loads(line) for line in islice(lines, args.count)], args.efforts)
