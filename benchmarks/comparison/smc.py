"""genlm-control: sequential Monte Carlo over the model times the grammar, favouring particles with more keywords."""

import asyncio
import math
import re
from time import process_time
from typing import Any

import numpy as np
import torch
from engine import Engine, Tokens
from genlm.backend import AsyncTransformer
from genlm.control import EOS, Potential, PromptedLLM, direct_token_sampler
from grammar import Masks
from harness import Job, rival_parser, run
from llguidance import LLTokenizer
from llguidance.hf import from_tokenizer


class CachedBackend(AsyncTransformer):
    """The stock backend runs each particle's whole text again at every step. This one runs only its last token."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.network, engine.tokenizer)
        self._engine = engine
        self._rows: dict[Tokens, int] = {}

    async def batch_next_token_logprobs(self, texts: list[list[int]], lora_name: None = None) -> torch.Tensor:
        rows = {text: row for row, text in enumerate(dict.fromkeys(map(tuple, texts)))}
        if tuple(texts[0][:-1]) in self._rows:
            logits = self._stepper.step([self._rows[text[:-1]] for text in rows], [text[-1] for text in rows])
        else:
            (prompt,) = rows
            self._stepper = self._engine.stepper(list(prompt))
            logits = self._stepper.start()
        self._rows = rows
        return logits.log_softmax(1)[[rows[tuple(text)] for text in texts]]


class Grammar(Potential):
    def __init__(self, model: PromptedLLM, masks: Masks, columns: torch.Tensor) -> None:
        """`columns` are the token ids of the model's vocabulary, in genlm's order."""
        super().__init__(model.vocab, tables=model.tables)
        self._masks, self._columns = masks, columns

    async def prefix(self, context: list[Any]) -> float:
        return -math.inf if self._masks.matcher(_ids(context)).is_error() else 0.0

    async def complete(self, context: list[Any]) -> float:
        return 0.0 if self._masks.matcher(_ids(context)).is_accepting() else -math.inf

    async def logw_next(self, context: list[Any]) -> Any:
        return self.make_lazy_weights(self._masks.allowed(_ids(context))[self._columns].float().log())


class Progress(Potential):
    """A critic that steers resampling. Every finished text has all the keywords, so the target is left as it was."""

    def __init__(self, model: PromptedLLM, keywords: list[str], reward: float) -> None:
        super().__init__(model.vocab, tables=model.tables)
        self._patterns = [re.compile(rb" %s\b" % re.escape(keyword.encode()), re.IGNORECASE) for keyword in keywords]
        self._reward = reward

    async def prefix(self, context: list[Any]) -> float:
        text = b"".join(context)
        return self._reward * sum(bool(pattern.search(text)) for pattern in self._patterns)

    complete = prefix


def _ids(context: Any) -> Tokens:
    return tuple(token.token_id for token in context if token is not EOS)


def writer(engine: Engine, tokenizer: LLTokenizer, particles: int, reward: float) -> Any:
    model = PromptedLLM(CachedBackend(engine))
    columns = torch.tensor([*_ids(model.vocab), engine.tokenizer.eos_token_id])

    def write(job: Job, deadline: float) -> list[str]:
        np.random.seed(job["request"]["seed"])
        prompted = model.spawn(prompt_ids=job["prompt"], temperature=max(job["settings"]["temperature"], 1e-5))
        search = direct_token_sampler(prompted * Grammar(model, Masks(tokenizer, job), columns)).smc(
            n_particles=particles,
            ess_threshold=0.5,
            resampling_method="systematic",
            critic=Progress(model, job["keywords"], reward),
            max_tokens=job["most_tokens"] + 2,
            terminate_when=lambda context: len(context) >= job["most_tokens"] or process_time() > deadline,
        )
        by_weight = sorted(asyncio.run(search), key=lambda particle: -particle[1])
        return list(dict.fromkeys(engine.decode(_ids(context)) for context, _ in by_weight))

    return write


if __name__ == "__main__":
    parser = rival_parser(__doc__, width=12)
    parser.add_argument("--reward", type=float, default=2, help="the critic's log weight for each keyword written")
    args = parser.parse_args()
    engine = Engine(args.folder, args.tuned)
    run(args.folder, "genlm", writer(engine, from_tokenizer(engine.tokenizer), args.width, args.reward), args.limit)
