"""Keywright's own time for a story through a chat window or an instant server, as on a fresh install (empty caches).

python benchmarks/first_story.py [--runs 9]
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from endpoint.mock import KEYWORDS, mock_server

REPLY = b"1. Mara found a violin. | Mara found an old violin.\n2. She played it. | She played it daily."
CHAT = ["-m", "keywright", "story", "violin@50", "--words", "8-8"]
COMMANDS = {
    "story": ["-m", "keywright", "story", *KEYWORDS, "--words", "15-25", "--model", "ollama:mock"],
    "--ask": [*CHAT, "--ask"],
    "--answer": [*CHAT, "--answer", "-"],
    "import openai": ["-c", "import openai"],
}


def timed(arguments: list[str], url: str) -> tuple[float, float]:
    """Seconds of CPU and on the clock."""
    with tempfile.TemporaryDirectory() as empty:
        folders = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "KEYWRIGHT_CACHE", "KEYWRIGHT_CONFIG"), empty)
        cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        environment = os.environ | folders | {"OLLAMA_HOST": url}
        subprocess.run([sys.executable, *arguments], input=REPLY, env=environment, check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, time.perf_counter() - start
        assert not any(Path(empty).iterdir()), "something was downloaded or cached"
    return seconds


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=9)
runs = parser.parse_args().runs
with mock_server() as server:
    medians = {}
    for name, arguments in COMMANDS.items():
        cpu, clock = map(statistics.median, zip(*(timed(arguments, server.url) for _ in range(runs)), strict=True))
        medians[name] = cpu
        print(f"{name}: {cpu:.2f} s of CPU, {clock:.2f} s on the clock (medians of {runs})")
    print(f"a story takes {medians['story'] / medians['import openai']:.1f} times the CPU of importing OpenAI's client")
