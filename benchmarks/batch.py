"""Texts a second when requests share forward passes, against one at a time, warm and in one run.

python benchmarks/batch.py [REQUESTS] [--count 16] [--together 8] [--effort fast] [--model MODEL]
"""

import argparse
import time
from dataclasses import replace
from itertools import islice
from random import Random

from keywright import Writer
from keywright.batch.requests import RequestFile
from keywright.errors import KeywrightError
from keywright.rules.parsing import parse_request
from keywright.rules.request import EFFORTS, Request

NOUNS = ["lighthouse", "violin", "garden", "letter", "storm", "bicycle", "teacher", "market", "puppy", "ticket"]
VERBS = ["forgave", "laughed", "found", "promised", "returned", "won"]


def stories(count: int, defaults: dict[str, str]) -> list[Request]:
    random = Random(0)
    records = (
        {"keywords": [f"{first}@10", f"{second}@50", random.choice(VERBS)], "words": [40, 50]}
        for first, second in (random.sample(NOUNS, 2) for _ in range(count))
    )
    return [parse_request(record, defaults) for record in records]


def timed(writer: Writer, requests: list[Request], together: int) -> tuple[float, list[str]]:
    start = time.perf_counter()
    texts = []
    for outcome in writer.run_many(requests, together):
        if isinstance(outcome, KeywrightError):
            raise outcome
        texts += [result.text for result in outcome]
    return time.perf_counter() - start, texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", metavar="REQUESTS", help="as for batch (default: 40-50 word stories)")
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--together", type=int, default=8)
    parser.add_argument("--effort", choices=EFFORTS, default="normal")
    parser.add_argument("-m", "--model")
    parser.add_argument("--device")
    args = parser.parse_args()

    defaults = {"effort": args.effort}
    source = RequestFile(args.file, defaults).requests() if args.file else stories(args.count, defaults)
    requests = [replace(request, seed=seed) for seed, request in enumerate(islice(source, args.count))]
    writer = Writer(args.model, device=args.device)
    timed(writer, requests[:2], 2)

    # One at a time runs before and after, so that a machine whose speed drifts favours neither.
    half = len(requests) // 2
    before, first_texts = timed(writer, requests[:half], 1)
    shared, texts = timed(writer, requests, args.together)
    after, last_texts = timed(writer, requests[half:], 1)
    alone = before + after
    same = sum(one == other for one, other in zip(first_texts + last_texts, texts, strict=True))
    print(f"{len(texts)} texts at effort {args.effort}; {same} are the same both ways")
    print(f"one at a time: {len(texts) / alone:.3f} texts a second")
    print(f"{args.together} together: {len(texts) / shared:.3f} texts a second, {alone / shared:.2f}x")


if __name__ == "__main__":
    main()
