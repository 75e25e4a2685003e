"""What a decoder-only model loses on the tuned engine, against its published weights multiplied in fp32.

python benchmarks/precision.py MODEL STORIES [--count N] [--device DEVICE]

The engine takes the stories as it does in writing: a token of each at every step, all in one pass.
"""

import argparse
import math

import torch
from torch.nn.utils.parametrize import register_parametrization

from keywright.engines.locating import locate
from keywright.engines.protocol import Engine, Message
from keywright.engines.pytorch.loading import load_engine
from keywright.engines.pytorch.pretrained import read_pretrained
from keywright.files.corpus import read_corpus

INSTRUCTION = "Write a short story."


class InFp32(torch.nn.Module):
    """Widens a weight only while it is used, so that a whole fp32 copy is never held."""

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight.float()


def stepped_logits(engine: Engine, prompt: list[int], stories: list[list[int]]) -> list[torch.Tensor]:
    """For each story, those before each of its tokens."""
    states = dict.fromkeys(range(len(stories)), engine.start(prompt))
    logits: list[list[torch.Tensor]] = [[] for _ in stories]
    for at in range(max(map(len, stories))):
        for number, state in states.items():
            logits[number].append(torch.tensor(state.logits))
        going = [number for number in states if at + 1 < len(stories[number])]
        states = dict(zip(going, engine.advance([(states[own], [stories[own][at]]) for own in going]), strict=True))
    return list(map(torch.stack, logits))


def plain_logits(model: str, prompt: list[int], stories: list[list[int]]) -> list[torch.Tensor]:
    network, _ = read_pretrained(model, locate(model)[0], "auto")
    for module in list(network.eval().modules()):
        for name, _ in list(module.named_parameters(recurse=False)):
            register_parametrization(module, name, InFp32(), unsafe=True)
    longest = max(map(len, stories))
    ids = torch.tensor([prompt + story + [0] * (longest - len(story)) for story in stories])  # no token sees padding
    logits = network(ids[:, :-1], use_cache=False, logits_to_keep=longest).logits
    return [own[: len(story)] for own, story in zip(logits, stories, strict=True)]


@torch.no_grad()
def main(model: str, stories: str, count: int, device: str | None) -> None:
    engine = load_engine(model, device)
    chats, precision = engine.card.chats, engine.card.precision
    prompt = engine.encode(engine.chat([Message("user", INSTRUCTION)]) if chats else f"{INSTRUCTION}\n")
    tokens = [engine.vocabulary.tokenize(record.text) for record in read_corpus(stories).spread(count)]
    found = torch.cat(stepped_logits(engine, prompt, tokens)).log_softmax(-1)
    del engine
    exact = torch.cat(plain_logits(model, prompt, tokens)).log_softmax(-1)

    targets = torch.tensor([token for story in tokens for token in story])
    divergence = (exact.exp() * (exact - found)).sum(-1)
    agreed = (exact.argmax(-1) == found.argmax(-1)).float().mean()
    perplexities = [math.exp(torch.nn.functional.nll_loss(own, targets)) for own in (found, exact)]
    print(f"{model} in {precision}: {len(tokens)} stories, {len(targets)} tokens")
    print(f"KL divergence {divergence.mean():.4f} nats a token, {divergence.max():.3f} at the most")
    print("the same likeliest token {:.1%} of the time; perplexity {:.2f} against {:.2f}".format(agreed, *perplexities))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("stories")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--device")
    main(**vars(parser.parse_args()))
