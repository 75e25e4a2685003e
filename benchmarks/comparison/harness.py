"""A system's command line, and running it over the jobs. Needs nothing of Keywright."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any

Job = dict[str, Any]  # see export.py


def rival_parser(description: str | None, width: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="as given to export.py")
    parser.add_argument("--limit", type=float, default=30, help="processor seconds after which a request is cut short")
    parser.add_argument("--tuned", action="store_true", help="run the model as fast as Keywright does, not in fp32")
    if width:
        parser.add_argument("--width", type=int, default=width, help="texts in a batch")
    return parser


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def read_jobs(folder: Path) -> list[Job]:
    return read_lines(folder / "jobs.jsonl") or sys.exit(f"{folder} has no jobs; run export.py first")


def run(folder: Path, system: str, write: Callable[[Job, float], list[str]], limit: float = float("inf")) -> None:
    """Append a result for each job that has none. `write` is given a deadline, and returns its texts, best first."""
    import torch

    path = folder / f"{system}.jsonl"
    done = {result["id"] for result in read_lines(path)}
    for job in read_jobs(folder):
        if (name := job["request"]["id"]) in done:
            continue
        torch.manual_seed(job["request"]["seed"])
        start = process_time()
        with torch.no_grad():
            text, *others = [text.strip() for text in write(job, start + limit)] or [""]
        seconds = process_time() - start
        result = {"id": name, "text": text, "seconds": round(seconds, 2), "cut": seconds > limit, "others": others}
        with path.open("a", encoding="utf-8") as results:
            print(json.dumps(result), file=results)
        print(f"{system} {name!r}: {seconds:.1f} s {text!r}", file=sys.stderr)
