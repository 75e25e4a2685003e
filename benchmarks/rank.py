"""Whether rank matters: swap the first and last of four keywords, and see which way the story moves.

python benchmarks/rank.py STORIES.jsonl [--pairs N] [--effort LEVEL]

The keywords are the four most important words of a story, shuffled. A text leans toward a keyword by the cosine of
their all-MiniLM-L6-v2 embeddings. A pair counts if the swap raises the lean toward the new first, less that toward
the old first. Chance is 50%.
"""

import argparse
from random import Random

import torch
from transformers import AutoModel, AutoTokenizer

from keywright import Writer, find_keywords
from keywright.evaluation.intervals import mean_score
from keywright.files.corpus import read_corpus

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def main(stories: str, pairs: int, effort: str) -> None:
    requests = []
    for seed, record in enumerate(read_corpus(stories).spread(pairs)):
        first, *middle, last = Random(seed).sample(find_keywords(record.text)[:4], 4)
        requests += [
            {"keywords": order, "words": [35, 60], "seed": seed, "effort": effort}
            for order in ([first, *middle, last], [last, *middle, first])
        ]
    tokenizer, embedder = AutoTokenizer.from_pretrained(EMBEDDER), AutoModel.from_pretrained(EMBEDDER)

    @torch.no_grad()
    def embed(text: str) -> torch.Tensor:
        states = embedder(**tokenizer(text, return_tensors="pt")).last_hidden_state[0]
        return torch.nn.functional.normalize(states.mean(dim=0), dim=0)

    answers, moved = Writer().run_many(requests), []
    for request, (before,), (after,) in zip(requests[::2], answers, answers, strict=True):
        old, *_, new = request["keywords"]
        moved.append(float((embed(after.text) - embed(before.text)) @ (embed(new) - embed(old))) > 0)
        print(f"{moved[-1]}\n  {old}: {before.text}\n  {new}: {after.text}", flush=True)
    print(f"moved toward the new first keyword: {mean_score(moved)}% of {len(moved)} pairs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stories")
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--effort", default="normal")
    main(**vars(parser.parse_args()))
