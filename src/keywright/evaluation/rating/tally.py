"""From raters' counts to the ranked-keywords paper's Table 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from keywright.errors import InputError
from keywright.evaluation.rating.agreement import interval_alpha
from keywright.evaluation.rating.categories import CATEGORIES
from keywright.evaluation.rating.key import Key
from keywright.evaluation.rating.sheet import Ratings


@dataclass(frozen=True)
class Tally:
    raters: int
    stories: int  # of each system
    errors: dict[str, dict[str, float]]  # by system and category: the sum over stories of the raters' mean count
    alpha: dict[str, float | None]  # by category
    rated_twice: int  # the stories, of all systems, on which alpha rests
    left_out: list[str]  # requests for which some system's story was not rated


def tally(key: Key, sheets: Sequence[Ratings]) -> Tally:
    given = {item: [sheet.counts[item.label] for sheet in sheets if item.label in sheet.counts] for item in key.items}
    left_out = {item.request for item in key.items if not given[item]}
    kept = [item for item in key.items if item.request not in left_out]
    if not kept:
        raise InputError("no request has had every system's story rated, so none can be compared; rate more rows")
    errors: dict[str, dict[str, float]] = {system: {} for system in key.systems}
    alpha = {}
    for column, category in enumerate(CATEGORIES):
        units = {item: [counts[column] for counts in rows] for item, rows in given.items()}
        alpha[category.name] = interval_alpha(units.values())
        for system in key.systems:
            errors[system][category.name] = sum(fmean(units[item]) for item in kept if item.system == system)
    rated_twice = sum(len(rows) > 1 for rows in given.values())
    return Tally(len(sheets), len(kept) // len(key.systems), errors, alpha, rated_twice, sorted(left_out))
