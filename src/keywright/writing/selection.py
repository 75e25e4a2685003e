"""Choosing which children live on.

Children compete only with those that have placed as many keywords. Otherwise the ones that paid for a rare keyword
would lose to those that put it off, and every keyword would land at its deadline.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from keywright.rules.request import Keyword
from keywright.writing.candidate import Candidate
from keywright.writing.lookahead import Lookahead
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import at_sentence_end, log_chance_of_ending, log_chance_of_pace
from keywright.writing.waiting import free_span

_CANDIDATES_PER_GROUP = 4
_HOPELESS_GAP = 4.0  # nats behind the best of its group
_RHYTHM_WEIGHT = 1.5
_PACE_WEIGHT = 0.7
_CALM_SHARE = 0.4
_FEWEST_CANDIDATES = 4
_NEAR_DEADLINE = 9  # words
_NEAR_END = 7
_EXPECTED_PRICE_OF_QUEUED_TOKEN = 0.7

Hope = Callable[[Candidate], float]  # the log probability at which a candidate's owed keywords may yet be had


def select(
    children: list[Candidate], keywords: Sequence[Keyword], hope: Hope, settings: GuidedSettings, width: int
) -> list[Candidate]:
    promises = {child: _promise(child, hope, settings) for child in children}
    unique: dict[bytes, Candidate] = {}
    for child in sorted(children, key=lambda child: -promises[child]):
        unique.setdefault(child.written, child)
    ranked = list(unique.values())

    endings = [child for child in ranked if child.progress.complete][: max(width // 4, 1)]
    groups: dict[int, list[Candidate]] = defaultdict(list)
    for child in ranked:
        if not child.progress.complete:
            group = groups[child.placed]
            if not group or promises[child] > promises[group[0]] - _HOPELESS_GAP:
                group.append(child)

    # With more groups than room, keep the most promising one and those nearest an even pace.
    order = list(groups)
    if order:
        due = _keywords_due(groups[order[0]][0], keywords)
        order[1:] = sorted(order[1:], key=lambda placed: abs(placed - due))
    count = max(width // _CANDIDATES_PER_GROUP, 2)
    in_turns = chain.from_iterable(zip_longest(*(groups[placed] for placed in order[:count])))
    rest = (child for placed in order[count:] for child in groups[placed])
    chosen = [*endings, *filter(None, in_turns), *rest][:width]

    if not any(child.progress.safe for child in chosen) and (safe := [c for c in ranked if c.progress.safe]):
        chosen.append(safe[0])
    return chosen


def width_for(leaders: Sequence[Candidate], lookahead: Lookahead, settings: GuidedSettings) -> int:
    """Every candidate costs time, so all are kept only where a keyword or the ending is about to fall due."""
    is_pressed = any(
        lookahead.words_per_keyword(progress) <= _NEAR_DEADLINE or progress.longest - progress.words <= _NEAR_END
        for progress in (leader.progress for leader in leaders)
    )
    narrow = max(round(settings.beams * _CALM_SHARE), min(settings.beams, _FEWEST_CANDIDATES))
    return narrow if settings.narrows and not is_pressed else settings.beams


def _promise(child: Candidate, hope: Hope, settings: GuidedSettings) -> float:
    """The weight, less what the candidate can be expected to pay before it is done."""
    progress = child.progress
    closed = at_sentence_end(progress.text)
    sentence = 0 if closed else progress.words - child.sentence_start
    left = progress.shortest - progress.words, progress.longest - progress.words
    rhythm = log_chance_of_ending(sentence, *left, settings.sentence_words)
    if settings.sentences:
        size = progress.aim / settings.sentences
        rhythm += _PACE_WEIGHT * log_chance_of_pace(
            settings.sentences - child.sentences + (not closed), sentence, *left, size
        )
    return (
        child.weight
        - (child.ending_price if progress.complete else child.handicap)
        - _EXPECTED_PRICE_OF_QUEUED_TOKEN * len(child.queue)
        + hope(child)
        + _RHYTHM_WEIGHT * rhythm
    )


def _keywords_due(leader: Candidate, keywords: Sequence[Keyword]) -> float:
    percent = leader.progress.percent
    spans = (keyword.position or (0, free_span(leader.progress)) for keyword in keywords)
    return sum(min(max((percent - low) / (high - low), 0), 1) for low, high in spans)
