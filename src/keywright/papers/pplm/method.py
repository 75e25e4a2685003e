"""What the writer asks of the method "pplm". Importing this imports no torch."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from keywright.engines.protocol import Engine
from keywright.keywords.synonyms import require_wordnet
from keywright.papers.pplm.settings import PplmSettings
from keywright.papers.pplm.settings import pplm_settings as settings
from keywright.rules.request import Request
from keywright.writing.jobs import Job


@dataclass(frozen=True)
class Order:
    """One text to write. Those with the same engine and settings are written in one batch."""

    engine: Engine
    prompt: Sequence[int]  # with the request's `begin`, which is not returned
    request: Request
    settings: PplmSettings
    most_tokens: int
    rng: np.random.Generator

    @property
    def group(self) -> Hashable:
        return id(self.engine), self.settings

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[str]:
        from keywright.papers.pplm.generation import pplm_texts

        return pplm_texts(passes)


def check(request: Request) -> None:
    """Refuse what can be refused before a model loads."""
    if settings(request, None).needs_synonyms:
        require_wordnet()


def write(
    engine: Engine,
    prompt: Sequence[int],
    request: Request,
    settings: PplmSettings,
    most_tokens: int,
    rng: np.random.Generator,
) -> Job[str]:
    return (yield Order(engine, prompt, request, settings, most_tokens, rng))
