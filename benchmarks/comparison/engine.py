"""The exported model, stepped with a cache for many rows at once, and plain sampling from it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import process_time
from typing import Any

import torch
from harness import Job, read_jobs
from transformers import AutoModelForCausalLM, AutoTokenizer, TopPLogitsWarper

Tokens = tuple[int, ...]


class Engine:
    def __init__(self, folder: Path, tuned: bool) -> None:
        name = read_jobs(folder)[0]["model"]
        self.tokenizer = AutoTokenizer.from_pretrained(folder / "model")
        if tuned:
            from keywright.engines.pytorch.model import load_model

            model = load_model(name, "cpu")
            self.network, self.stepper = model.network, model.stepper
        else:
            self.network = AutoModelForCausalLM.from_pretrained(folder / "model", dtype=torch.float32)
            self.stepper = lambda prompt: PlainStepper(self.network, prompt)

    def sample(
        self, job: Job, rows: int, deadline: float, allowed: Callable[[Tokens], torch.Tensor] | None = None
    ) -> Iterator[str]:
        """Each text as it ends and leaves the batch; last, those that ran out of tokens or time."""
        settings, stepper = job["settings"], self.stepper(job["prompt"])
        logits, texts = stepper.start().expand(rows, -1), [()] * rows
        for step in range(job["most_tokens"]):
            scores = logits / max(settings["temperature"], 1e-5)
            if allowed:
                scores = scores.masked_fill(~torch.stack([allowed(text) for text in texts]), -torch.inf)
            likeliest, tokens = scores.topk(settings["top_k"] or scores.shape[1])
            picks = TopPLogitsWarper(settings["top_p"])(None, likeliest).softmax(1).multinomial(1)
            drawn = tokens.gather(1, picks)[:, 0].tolist()
            going = [row for row, token in enumerate(drawn) if token != self.tokenizer.eos_token_id]
            yield from (self.decode(text) for row, text in enumerate(texts) if row not in going)
            texts = [(*texts[row], drawn[row]) for row in going]
            if not texts or process_time() > deadline:
                break
            logits = stepper.step(going if step else [0] * len(going), [text[-1] for text in texts])
        yield from map(self.decode, texts)

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(list(tokens), skip_special_tokens=True)


class PlainStepper:
    """Keywright's `Stepper`, in stock transformers."""

    def __init__(self, network: Any, prompt: list[int]) -> None:
        self._network = network
        self._output = network(torch.tensor([prompt]), use_cache=True, logits_to_keep=1)

    def start(self) -> torch.Tensor:
        return self._output.logits[:, -1]

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        cache = self._output.cache
        cache.reorder_cache(torch.tensor(parents))
        return self._network(torch.tensor(tokens)[:, None], cache=cache, use_cache=True).logits[:, -1]
