"""Choosing which children live on.

Children compete only with those that have placed as many keywords. Otherwise the ones that paid for a rare keyword
would lose to those that put it off, and every keyword would land at its deadline.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from keywright.decoding.candidate import Candidate
from keywright.decoding.lookahead import Lookahead
from keywright.decoding.settings import GuidedSettings
from keywright.decoding.style import at_sentence_end, log_chance_of_ending
from keywright.rules.request import Keyword

_CANDIDATES_PER_GROUP = 4
_RHYTHM_WEIGHT = 1.5
_EXPECTED_PRICE_OF_QUEUED_TOKEN = 0.7
_FREE_KEYWORD_SPAN = (0, 85)  # percent


def select(
    children: list[Candidate], keywords: Sequence[Keyword], lookahead: Lookahead, settings: GuidedSettings
) -> list[Candidate]:
    scored = sorted(((_promise(child, lookahead, settings), child) for child in children), key=lambda pair: -pair[0])
    unique: dict[bytes, Candidate] = {}
    for _, child in scored:
        unique.setdefault(child.written, child)
    ranked = list(unique.values())

    endings = [child for child in ranked if child.progress.complete][: max(settings.beams // 4, 1)]
    groups: dict[int, list[Candidate]] = defaultdict(list)
    for child in ranked:
        if not child.progress.complete:
            groups[child.placed].append(child)

    # With more groups than room, keep the most promising one and those nearest an even pace.
    order = list(groups)
    if order:
        due = _keywords_due(groups[order[0]][0], keywords)
        order[1:] = sorted(order[1:], key=lambda placed: abs(placed - due))
    count = max(settings.beams // _CANDIDATES_PER_GROUP, 2)
    in_turns = chain.from_iterable(zip_longest(*(groups[placed] for placed in order[:count])))
    rest = (child for placed in order[count:] for child in groups[placed])
    chosen = [*endings, *filter(None, in_turns), *rest][: settings.beams]

    if not any(child.progress.safe for child in chosen) and (safe := [c for c in ranked if c.progress.safe]):
        chosen.append(safe[0])
    return chosen


def _promise(child: Candidate, lookahead: Lookahead, settings: GuidedSettings) -> float:
    """The weight, less what the candidate can be expected to pay before it is done."""
    progress = child.progress
    sentence = 0 if at_sentence_end(progress.text) else progress.words - child.sentence_start
    rhythm = log_chance_of_ending(
        sentence, progress.shortest - progress.words, progress.longest - progress.words, settings.sentence_words
    )
    return (
        child.weight
        - (child.ending_price if progress.complete else child.handicap)
        - _EXPECTED_PRICE_OF_QUEUED_TOKEN * len(child.queue)
        + lookahead.hope(child)
        + _RHYTHM_WEIGHT * rhythm
    )


def _keywords_due(leader: Candidate, keywords: Sequence[Keyword]) -> float:
    progress = leader.progress
    percent = 200 * progress.words / (progress.shortest + progress.longest)
    spans = (keyword.position or _FREE_KEYWORD_SPAN for keyword in keywords)
    return sum(min(max((percent - low) / (high - low), 0), 1) for low, high in spans)
