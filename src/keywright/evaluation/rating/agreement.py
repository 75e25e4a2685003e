"""Agreement between raters."""

from collections.abc import Iterable, Sequence
from statistics import variance


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's alpha for interval data: 1 is full agreement, and 0 is chance.

    Each unit holds the values that one story got. None if no story was rated twice, or all those values are alike.
    """
    paired = [unit for unit in units if len(unit) > 1]
    values = [value for unit in paired for value in unit]
    if len(set(values)) < 2:
        return None
    # The mean squared difference between two values of a group is twice its sample variance.
    within = sum(len(unit) * variance(unit) for unit in paired) / len(values)
    return 1 - within / variance(values)
