"""Time PPLM on a batch against the same code run one request at a time, warm and in one run.

python benchmarks/pplm.py [--model NAME] [--rows N] [--alone N] [--tokens N]

Every story is held to the same number of tokens, and its bag never empties, so both sides do the same work a story.
"""

import argparse
import time
from random import Random

import numpy as np
import torch

from keywright.engines.pytorch.loading import load_engine
from keywright.papers.pplm.method import Order
from keywright.papers.pplm.settings import PplmSettings
from keywright.rules.parsing import parse_request

WORDS = ["lighthouse", "violin", "forgave", "nervous", "flight", "school", "storm", "friend", "park", "luckily"]


def compare(name: str, rows: int, alone: int, tokens: int) -> None:
    engine = load_engine(name, tuned=False)
    settings = PplmSettings(attribute="weighted", min_tokens=tokens)
    keywords = [Random(row).sample(WORDS, 3 + row % 4) for row in range(rows)]
    requests = [parse_request({"keywords": words}) for words in keywords]
    prompts = [engine.encode(f"Keywords: {', '.join(words)}\nStory:") for words in keywords]

    def write(first: int, count: int, tokens: int) -> tuple[float, list[str]]:
        orders = [
            Order(engine, prompts[row], requests[row], settings, tokens, np.random.default_rng(row))
            for row in range(first, first + count)
        ]
        start = time.perf_counter()
        texts = Order.answer(orders)
        return time.perf_counter() - start, texts

    write(0, 1, 1)
    batch_seconds, together = write(0, rows, tokens)
    singles = [write(row, 1, tokens) for row in range(min(alone, rows))]
    batched, single = rows / batch_seconds, len(singles) / sum(seconds for seconds, _ in singles)
    same = sum(texts == [together[row]] for row, (_, texts) in enumerate(singles))
    print(f"{name} on {engine.card.device}, {torch.get_num_threads()} threads, {tokens} tokens a story")
    print(f"batch of {rows}: {batched:.2f} stories a second")
    print(f"one at a time: {single:.2f} stories a second; {same} of {len(singles)} the same as in the batch")
    print(f"batched / one at a time: {batched / single:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--rows", type=int, default=48, help="stories in the batch")
    parser.add_argument("--alone", type=int, default=4, help="how many of them to write one at a time")
    parser.add_argument("--tokens", type=int, default=40, help="tokens in each story")
    args = parser.parse_args()
    compare(args.model, args.rows, args.alone, args.tokens)
