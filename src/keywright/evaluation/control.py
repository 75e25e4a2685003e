"""How well texts obey their requests: Include, Position, Length, and where keywords landed for each target tenth."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from keywright.evaluation.intervals import Sample, Score, mean_score
from keywright.evaluation.locating import Located, locate
from keywright.evaluation.pairing import Pair
from keywright.keywords.counting import Counting
from keywright.rules.checking import in_position
from keywright.rules.request import Request

MEASURES = {"include": "Include", "position": "Position", "length": "Length"}
OUTCOMES = {"correct": "Correct", "near": "Within 10%", "far": "Over 10%", "absent": "Not included"}
_NEAR_POINTS = 10

Breakdown = dict[int, dict[str, Score]]  # by the target tenth's lower edge, then by outcome


def control_scores(pairs: Sequence[Pair], counting: Counting) -> dict[str, Score]:
    return {name: sample.score() for name, sample in control_samples(pairs, counting).items()}


def control_samples(pairs: Sequence[Pair], counting: Counting) -> dict[str, Sample]:
    """Percentages of all the requests. A request's share is the mean over its drafts, and a missing text misses."""
    met = [[_met(pair.request, located) for located in _locate_drafts(pair, counting)] for pair in pairs]
    return {name: Sample.percentage([fmean(name in draft for draft in drafts) for drafts in met]) for name in MEASURES}


def position_breakdown(pairs: Sequence[Pair], counting: Counting) -> Breakdown:
    """Percentages of the keywords that have a position, each filed under the tenth that holds its range's middle."""
    outcomes: dict[int, list[list[str]]] = defaultdict(list)
    for pair in pairs:
        drafts = _locate_drafts(pair, counting)
        for number, keyword in enumerate(pair.request.keywords):
            if keyword.position:
                tenth = keyword.tenth or 0
                outcomes[tenth].append([_outcome(located, number, keyword.position) for located in drafts])
    return {
        tenth: {name: mean_score([drafts.count(name) / len(drafts) for drafts in outcomes[tenth]]) for name in OUTCOMES}
        for tenth in sorted(outcomes)
    }


def _locate_drafts(pair: Pair, counting: Counting) -> list[Located | None]:
    return [None if text is None else locate(pair.request, text, counting) for text in pair.texts]


def _met(request: Request, located: Located | None) -> set[str]:
    if located is None or not located.words:
        return set()
    met = set()
    if None not in located.firsts:
        met.add("include")
    places = [keyword.position or (0, 100) for keyword in request.keywords]
    if all(_outcome(located, number, place) == "correct" for number, place in enumerate(places)):
        met.add("position")
    if request.words is None or request.words[0] <= located.words <= request.words[1]:
        met.add("length")
    return met


def _outcome(located: Located | None, keyword: int, position: tuple[float, float]) -> str:
    if located is None or (first := located.firsts[keyword]) is None:
        return "absent"
    if in_position(first, located.words, position):
        return "correct"
    widened = (position[0] - _NEAR_POINTS, position[1] + _NEAR_POINTS)
    return "near" if in_position(first, located.words, widened) else "far"
