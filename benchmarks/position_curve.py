"""What position tokens add as training goes on: Position under Keyword and under +Pos+Len.

    python benchmarks/position_curve.py corpora positions/cnndm [--size 200] [--keywords 1] [--beams 1]

The folder is one corpus's part of `keywright reproduce positions`. Its model, `run-1/model`, is made beforehand by
`keywright train positions --keep-steps`.
"""

import argparse
from functools import partial
from pathlib import Path

from keywright.engines.manifest import read_manifest
from keywright.evaluation.control import control_samples
from keywright.evaluation.drawing import draw_requests
from keywright.evaluation.intervals import paired_difference
from keywright.evaluation.pairing import Pair, text_of
from keywright.evaluation.scoring import pairs_aimed_at_references
from keywright.files.journal import Journal
from keywright.keywords.phrases import PhraseSampler
from keywright.papers.models import Trainee, read_corpora
from keywright.papers.positions.study import as_told
from keywright.papers.positions.systems import CORPORA, FULL, System
from keywright.papers.runner import Assignment, Runner
from keywright.rules.parsing import parse_request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--keywords", type=int, default=1)
    parser.add_argument("--beams", type=int)
    parser.add_argument("--steps", type=int, nargs="+", help="default: all that were kept, and the last")
    args = parser.parse_args()
    _, stem, task = CORPORA[args.folder.name]
    corpora, run = read_corpora(args.data, stem, task), args.folder / "run-1"
    folders = [run / f"model/step-{step}" for step in args.steps] if args.steps else run.glob("model/step-*")
    models = [Trainee(folder, "positions", corpora, {}, ()) for folder in [*folders, run / "model"]]
    models = sorted((m for m in models if read_manifest(m.folder)), key=lambda m: m.finished().run["steps"])
    sampler = PhraseSampler("paper", models[0].finished().settings["frequent_words"])
    records, _ = draw_requests(corpora.test, sampler, args.keywords, args.size)
    fields, flags = {"method": "sample", "beams": args.beams}, {"--beams": args.beams}

    print("| Examples seen | Keyword | +Pos+Len | Difference |\n|---|---|---|---|")
    with Runner(None) as runner:
        for model in models:
            samples = []
            for system in (System("keyword", args.keywords), System(FULL, args.keywords)):
                results = run / f"{system.name}-{model.folder.name}.jsonl".replace("-model", "")
                runner.write(
                    Assignment(results, model, fields, flags, 25, told=partial(as_told, system, model)), records
                )
                texts = {result["id"]: text_of(result) for result in Journal(results)}
                pairs = [Pair(parse_request(record), (texts[record["id"]],)) for record in records]
                samples.append(control_samples(pairs_aimed_at_references(pairs, "paper"), "paper")["position"])
            cells = [f"{model.finished().run['examples']:,}", *(sample.score() for sample in samples)]
            print("|", " | ".join(map(str, [*cells, paired_difference(*reversed(samples))])), "|", flush=True)


if __name__ == "__main__":
    main()
