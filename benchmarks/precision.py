"""What the story model loses by its packed weights, against fp32.

python benchmarks/precision.py STORIES.jsonl [--count N]
"""

import argparse
import math

import torch
from torch.nn import functional

from keywright.engines import bundled
from keywright.engines.pytorch.model import load_model
from keywright.files.corpus import read_corpus
from keywright.prompts.story_prompt import story_prompt_ids


@torch.no_grad()
def main(stories: str, count: int) -> None:
    exact, packed = (load_model(bundled.NAME, tuned=tuned) for tuned in (False, True))
    prompt = story_prompt_ids(exact.tokenizer, [], None)
    rows = []
    for record in read_corpus(stories).spread(count):
        story = exact.tokenizer.encode(" " + record.text, add_special_tokens=False)
        ids, targets = (torch.tensor(tokens, device=exact.network.device) for tokens in ([prompt + story[:-1]], story))
        true, rounded = (
            m.network(input_ids=ids).logits[0, -len(story) :].float().log_softmax(-1) for m in (exact, packed)
        )
        losses = [functional.nll_loss(log_probs, targets, reduction="none") for log_probs in (true, rounded)]
        rows.append(torch.stack([*losses, (true.exp() * (true - rounded)).sum(-1)], dim=1))
    exact_loss, packed_loss, divergence = torch.cat(rows).mean(dim=0).tolist()
    print(f"{len(rows)} stories, {packed.precision} against fp32: KL divergence {divergence:.3f} nats a token")
    print(f"perplexity {math.exp(packed_loss):.2f} against {math.exp(exact_loss):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stories")
    parser.add_argument("--count", type=int, default=30)
    main(**vars(parser.parse_args()))
