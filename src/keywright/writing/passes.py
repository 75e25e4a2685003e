"""What a job can ask of a model. Each kind answers many of its own at once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Self

import torch

from keywright.engines.pytorch.model import Model
from keywright.engines.pytorch.stepping import Stepper
from keywright.engines.pytorch.tree import Reread, TreeStepper
from keywright.papers.pplm.generation import pplm_texts
from keywright.papers.pplm.settings import PplmSettings
from keywright.rules.request import Request
from keywright.writing.sampling import sample_texts
from keywright.writing.settings import SampleSettings


@dataclass(frozen=True)
class TokenStep:
    """One more token for each of a search's candidates. The answer is their logits, then the rereads'."""

    model: Model
    stepper: Stepper
    parents: Sequence[int]
    tokens: Sequence[int]
    rereads: Sequence[Reread]  # only for a tree

    @property
    def group(self) -> Hashable:
        return self.model if isinstance(self.stepper, TreeStepper) else id(self.stepper)

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[torch.Tensor]:
        steps: list[Any] = [(step.stepper, step.parents, step.tokens, step.rereads) for step in passes]
        first = passes[0]
        with first.model.inference():
            if isinstance(first.stepper, TreeStepper):
                return TreeStepper.step_together(steps)
            return [first.stepper.step(first.parents, first.tokens)]


@dataclass(frozen=True)
class WholeText:
    """A text by one of the papers' methods, which enforce nothing."""

    model: Model
    settings: SampleSettings
    most_tokens: int
    prompt: list[int]
    request: Request
    rng: Random

    @property
    def group(self) -> Hashable:
        return self.model, self.settings, self.most_tokens

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[str]:
        model, settings, most_tokens = passes[0].model, passes[0].settings, passes[0].most_tokens
        prompts, rngs = [text.prompt for text in passes], [text.rng for text in passes]
        with model.inference():
            if isinstance(settings, PplmSettings):
                return pplm_texts(model, prompts, [text.request for text in passes], settings, most_tokens, rngs)
            return sample_texts(model, prompts, settings, most_tokens, rngs)
