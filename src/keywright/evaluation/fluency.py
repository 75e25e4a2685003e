"""What a judge is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keywright.evaluation.locating import Spans


class Passage(NamedTuple):
    """All that a judge needs: a normalized text, and where keywords first stand in it."""

    text: str
    spans: Spans


@dataclass(frozen=True)
class Fluency:
    """A judge's reading of one passage. Surprisal is in nats."""

    surprisal: float  # summed over the tokens
    tokens: int
    seams: Sequence[float]  # for each keyword, the mean surprisal of its first token and the two after it
    windows: int = 1  # more if the judge could not see the whole text at once
