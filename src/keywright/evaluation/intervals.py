"""A score with its sample size and interval, and a paired test between two systems."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

CONFIDENCE = 95
RESAMPLES = 1000
SEED = 0
INTERVALS = f"{CONFIDENCE}% intervals, Wilson's for shares and the bootstrap's for the rest"
_RESAMPLES_AT_ONCE = 100
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


@dataclass(frozen=True)
class Difference(Score):
    p: float  # two-sided

    @property
    def significant(self) -> bool:
        return 100 * self.p < 100 - CONFIDENCE


@dataclass(frozen=True)
class Sample:
    """A measure before it is summed: a numerator and a denominator for each request.

    Its value is `scale` of the ratio of their sums. A request to which it does not apply gives 0 and 0.
    """

    parts: np.ndarray  # requests, 2
    scale: Callable[[np.ndarray], np.ndarray] = np.asarray
    whole: int | None = None  # for a share of the requests, its value if it takes in all of them

    @classmethod
    def percentage(cls, values: Sequence[float], *, share: bool = True) -> "Sample":
        return cls(np.array([(100 * value, 1) for value in values], dtype=float), whole=100 if share else None)

    def value(self, parts: np.ndarray) -> np.ndarray:
        """The measure of these parts, or of each of a stack of resamples."""
        sums = parts.sum(axis=-2)
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.scale(sums[..., 0] / sums[..., 1])

    def score(self) -> Score:
        """With Wilson's interval if it is a share, and otherwise a seeded percentile bootstrap's."""
        parts = self.parts[self.parts.any(axis=1)]
        if self.whole:
            share = float(self.value(parts)) / self.whole
            value, low, high = (round(self.whole * end, 6) for end in (share, *wilson(share, len(parts))))
            return Score(value, low, high, len(parts))
        resampled = [self.value(parts[picks]) for picks in _draws(len(parts), len(parts))]
        return Score(*_with_interval(self.value(parts), resampled), len(parts))


def wilson(share: float, size: int) -> tuple[float, float]:
    """The score interval of Wilson (1927), which keeps a width at 0 and at 1."""
    spread = NormalDist().inv_cdf(0.5 + CONFIDENCE / 200) ** 2 / size
    margin = sqrt(max(spread * share * (1 - share), 0) + spread**2 / 4)
    return max(0.0, share + spread / 2 - margin) / (1 + spread), (share + spread / 2 + margin) / (1 + spread)


def mean_score(shares: Sequence[float]) -> Score:
    """The mean of values from 0 to 1, in percent."""
    return Sample.percentage(shares).score()


def paired_difference(first: Sample, second: Sample) -> Difference:
    """The first's value less the second's, on the same requests.

    The interval resamples requests. The p-value is a randomization test's, which swaps the two sides of each at random.
    """
    used = first.parts.any(axis=1) | second.parts.any(axis=1)
    ours, theirs, size = first.parts[used], second.parts[used], int(used.sum())

    def difference(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return first.value(left) - second.value(right)

    found = difference(ours, theirs)
    resampled = [difference(ours[picks], theirs[picks]) for picks in _draws(size, size)]
    swaps = (draw[..., None] for draw in _draws(2, size))
    by_chance = np.abs([difference(np.where(swap, theirs, ours), np.where(swap, ours, theirs)) for swap in swaps])
    as_large = RESAMPLES - int((by_chance < abs(found) - _ROUNDING).sum())
    return Difference(*_with_interval(found, resampled), size, round((as_large + 1) / (RESAMPLES + 1), 6))


def _draws(choices: int, size: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(SEED)
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        yield random.integers(choices, size=(_RESAMPLES_AT_ONCE, size))


def _with_interval(value: np.ndarray, resampled: list[np.ndarray]) -> tuple[float, float, float]:
    low, high = np.nanpercentile(resampled, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return round(float(value), 6), round(float(low), 6), round(float(high), 6)
