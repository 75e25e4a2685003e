"""Prompting in batches until a text meets the rules, or the time that Keywright took for the request is spent."""

import sys
from time import process_time

from engine import Engine
from harness import Job, read_jobs, read_lines, rival_parser, run

from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request


def retry(engine: Engine, job: Job, rows: int, seconds: float, deadline: float) -> list[str]:
    """The first batch may run over `seconds`; a later one is broken off when they are spent."""
    rules, spent = Rules(parse_request(job["request"])), min(process_time() + seconds, deadline)
    faults: dict[str, int] = {}
    while not faults or process_time() < spent:
        for text in engine.sample(job, rows, deadline):
            if faults and process_time() > deadline:
                break
            faults[text] = len(rules.check(text).faults)
            if not faults[text]:
                return [text]
        deadline = spent
    return [min(faults, key=faults.__getitem__)]


if __name__ == "__main__":
    args = rival_parser(__doc__, width=16).parse_args()
    took = {result["id"]: result["seconds"] for result in read_lines(args.folder / "keywright.jsonl")}
    if len(took) < len(read_jobs(args.folder)):
        sys.exit("the retries are given Keywright's times; run guided.py first")
    engine = Engine(args.folder, args.tuned)

    def write(job: Job, deadline: float) -> list[str]:
        return retry(engine, job, args.width, took[job["request"]["id"]], deadline)

    run(args.folder, "retries", write, args.limit)
