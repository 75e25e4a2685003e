"""Write the same requests by the guided method and by its rivals, on one model. See docs/comparison.md.

Each system appends to FOLDER/SYSTEM.jsonl, and goes on from where it stopped.
"""

import argparse
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

import rivals

from keywright import KeywrightError, Writer
from keywright.engines.defaults import default_model
from keywright.engines.opening import open_engine
from keywright.evaluation.tables import table
from keywright.files.records import json_line, parse_json_line, read_json_lines
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan, plan

SYSTEMS = ("guided", "retries", "masking", "genlm")
Record = dict[str, Any]


def read(path: Path) -> list[Record]:
    return [parse_json_line(line) for _, line in read_json_lines(str(path))] if path.exists() else []


def guided(model: str) -> rivals.System:
    writer = Writer(model)
    writer.story(words=12, effort="fast")  # loading is not timed
    return lambda planned, _: [next(writer.run(planned)).text]


def rival(name: str, model: str, folder: Path) -> rivals.System:
    took = {result["id"]: result["seconds"] for result in read(folder / "guided.jsonl")}
    engine = open_engine(model, None, None, True)
    engine.vocabulary  # noqa: B018  (nor is reading the vocabulary)
    if name == "retries":
        return rivals.retries(engine, lambda planned: took[planned.request.id])
    if name == "masking":
        return rivals.masking(engine)
    from smc import genlm

    return genlm(engine)


def run(path: Path, make: Callable[[], rivals.System], plans: list[Plan], limit: float) -> None:
    done = {result["id"] for result in read(path)}
    if not (plans := [planned for planned in plans if planned.request.id not in done]):
        return
    system = make()
    for planned in plans:
        start = perf_counter()
        try:
            verdict = min(map(planned.check, system(planned, start + limit)), key=lambda verdict: len(verdict.faults))
            outcome = verdict.to_dict()
        except KeywrightError as error:
            outcome = {"error": str(error), "satisfied": False}
        seconds = round(perf_counter() - start, 2)
        with path.open("a", encoding="utf-8") as results:
            results.write(json_line({"id": planned.request.id, **outcome, "seconds": seconds}))
        print(f"{path.stem} {planned.request.id}: {seconds} s {outcome.get('text', outcome)!r}", file=sys.stderr)


def row(name: str, results: list[Record], limit: float) -> list[str]:
    met, seconds = sum(result["satisfied"] for result in results), [result["seconds"] for result in results]
    return [name, f"{met}/{len(results)}", f"{fmean(seconds):.1f}", str(sum(taken > limit for taken in seconds))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path, help="JSON Lines")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, help="how many requests to take from the top")
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--limit", type=float, default=120, help="seconds after which a rival is cut short")
    args = parser.parse_args()
    records = islice(read_json_lines(str(args.requests)), args.count)
    plans = [plan(parse_request({"id": number, "seed": number} | parse_json_line(line))) for number, line in records]
    args.folder.mkdir(parents=True, exist_ok=True)
    paths = {name: args.folder / f"{name}.jsonl" for name in SYSTEMS}
    if {"guided", "retries"} & set(args.systems):  # the retries are given the guided method's seconds
        run(paths["guided"], lambda: guided(args.model), plans, args.limit)
    for name in (name for name in args.systems if name != "guided"):
        run(paths[name], lambda name=name: rival(name, args.model, args.folder), plans, args.limit)
    rows = [row(name, results, args.limit) for name, path in paths.items() if (results := read(path))]
    print(table(["System", "All rules", "Seconds", "Past the limit"], rows))


if __name__ == "__main__":
    try:
        main()
    except KeywrightError as error:
        sys.exit(str(error))
