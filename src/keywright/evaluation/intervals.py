"""A percentage with its sample size and bootstrap interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

CONFIDENCE = 95
RESAMPLES = 1000
SEED = 0
_RESAMPLES_AT_ONCE = 100


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.value:.1f} [{self.low:.1f}, {self.high:.1f}]"


def mean_score(shares: Sequence[float]) -> Score:
    """The mean of values from 0 to 1, in percent, with a seeded percentile bootstrap interval."""
    values = 100 * np.asarray(shares, dtype=float)
    random = np.random.default_rng(SEED)
    means = [
        random.choice(values, (_RESAMPLES_AT_ONCE, len(values))).mean(axis=1)
        for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)
    ]
    low, high = np.percentile(means, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    value, low, high = (round(float(figure), 6) for figure in (values.mean(), low, high))
    return Score(value, low, high, len(values))
