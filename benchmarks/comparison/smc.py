"""genlm-control: sequential Monte Carlo over the model times the grammar, favouring particles with more keywords."""

import asyncio
import math
import re
from time import perf_counter
from typing import Any

import numpy as np
import torch
from genlm.backend.llm import AsyncLM
from genlm.control import EOS, Potential, PromptedLLM, direct_token_sampler
from grammar import Masks, masks_for
from rivals import ROWS, System, Tokens, most_tokens, started

from keywright.engines.protocol import Engine, State
from keywright.rules.planning import Plan
from keywright.writing.sampling import decode
from keywright.writing.settings import guided_settings

_REWARD = 2  # the critic's log weight for each keyword written


class CachedBackend(AsyncLM):
    """The stock backend runs each particle's whole text again at every step. This one runs only its last token."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.tokenizer)
        self._engine = engine
        self.states: dict[Tokens, State] = {}  # by the tokens after the prompt

    async def batch_next_token_logprobs(self, texts: list[list[int]], lora_name: None = None) -> torch.Tensor:
        if new := [text for text in dict.fromkeys(map(tuple, texts)) if text]:
            grown = self._engine.advance([(self.states[text[:-1]], text[-1:]) for text in new])
            self.states = dict(zip(new, grown, strict=True))
        return torch.from_numpy(np.stack([self.states[tuple(text)].logits for text in texts])).log_softmax(1)

    next_token_logprobs = next_token_logprobs_sync = None  # the sampler asks only for batches


class Grammar(Potential):
    def __init__(self, model: PromptedLLM, masks: Masks, columns: np.ndarray) -> None:
        """`columns` are the token ids of the model's vocabulary, in genlm's order."""
        super().__init__(model.vocab, tables=model.tables)
        self._masks, self._columns = masks, columns

    async def prefix(self, context: list[Any]) -> float:
        return -math.inf if self._masks.matcher(_ids(context)).is_error() else 0.0

    async def complete(self, context: list[Any]) -> float:
        return 0.0 if self._masks.matcher(_ids(context)).is_accepting() else -math.inf

    async def logw_next(self, context: list[Any]) -> Any:
        return self.make_lazy_weights(torch.from_numpy(self._masks.allowed(_ids(context))[self._columns]).float().log())


class Progress(Potential):
    """A critic that steers resampling. Every finished text has all the keywords, so the target is left as it was."""

    def __init__(self, model: PromptedLLM, keywords: list[str]) -> None:
        super().__init__(model.vocab, tables=model.tables)
        self._patterns = [re.compile(rb" %s\b" % re.escape(keyword.encode()), re.IGNORECASE) for keyword in keywords]

    async def prefix(self, context: list[Any]) -> float:
        text = b" " + b"".join(context)
        return _REWARD * sum(bool(pattern.search(text)) for pattern in self._patterns)

    complete = prefix


def _ids(context: Any) -> Tokens:
    return tuple(token.token_id for token in context if token is not EOS)


def genlm(engine: Engine) -> System:
    backend, masks = CachedBackend(engine), masks_for(engine)
    model = PromptedLLM(backend)
    columns = np.array([*_ids(model.vocab), engine.tokenizer.eos_token_id])

    def write(plan: Plan, deadline: float) -> list[str]:
        np.random.seed(plan.seed)
        torch.manual_seed(plan.seed)
        backend.states = {(): started(engine, plan)}
        tempered = model.spawn(temperature=max(guided_settings(plan.request).temperature, 1e-5))
        search = direct_token_sampler(tempered * Grammar(model, masks(plan), columns)).smc(
            n_particles=ROWS,
            ess_threshold=0.5,
            resampling_method="systematic",
            critic=Progress(model, [keyword.text for keyword in plan.request.keywords]),
            max_tokens=most_tokens(plan) + 2,
            terminate_when=lambda context: len(context) >= most_tokens(plan) or perf_counter() > deadline,
        )
        by_weight = sorted(asyncio.run(search), key=lambda particle: -particle[1])
        return [decode(engine, _ids(context)) for context, _ in by_weight]

    return write
