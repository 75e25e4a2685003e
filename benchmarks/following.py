"""Measure whether a local model can follow a whole request: how often its first answer meets the rules.

    python benchmarks/following.py REQUESTS.jsonl [--model NAME] [--count N]

A model that seldom can is better led a sentence at a time. `recorded.py` measures the same of an endpoint.
"""

import argparse
import json
from itertools import islice
from pathlib import Path

import numpy as np

from keywright.engines.defaults import default_model
from keywright.engines.opening import open_engine
from keywright.prompts.asking import is_tight, text_prompt
from keywright.writer import checked_plan
from keywright.writing.choosing import choose
from keywright.writing.jobs import run_together
from keywright.writing.responder import LocalResponder, ask
from keywright.writing.settings import guided_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("requests", type=Path)
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--count", type=int, default=10)
    args = parser.parse_args()
    with args.requests.open(encoding="utf-8") as lines:
        plans = [checked_plan(json.loads(line)) for line in islice(lines, args.count)]
    engine = open_engine(args.model, None, None, True)
    jobs = (
        ask(
            LocalResponder(engine),
            text_prompt(plan, plan.request.source, is_tight(plan)),
            plan.lengths[1],
            guided_settings(plan.request),
            np.random.default_rng(plan.seed),
            lambda: None,
        )
        for plan in plans
    )
    answers = zip(plans, run_together(jobs, len(plans)), strict=True)
    met = sum(any(not choose(plan, reply).advice for reply in replies) for plan, replies in answers)
    print(f"{engine.card.name}, {engine.card.parameters / 1e9:.1f} billion parameters: {met} of {len(plans)}")


if __name__ == "__main__":
    main()
