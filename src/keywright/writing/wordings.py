"""Which sentences of a text to ask for in other words, and in what way, for its broken rules to be mended."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from keywright.keywords.verbs import other_forms
from keywright.prompts import rewording
from keywright.rules.gaps import word_gaps
from keywright.rules.languages import ENGLISH
from keywright.rules.manuscript import Manuscript
from keywright.rules.matching import find_first
from keywright.rules.text import count_words, normalize

_MOST_PLACES = 5  # tried for a keyword in a round
_MOST_SHOWN = 20  # sentences, for the model to choose among
_MOST_RESHAPED = 8  # sentences of one stretch, in a round


class Ask(NamedTuple):
    sentence: int
    change: str
    adds: bool = False  # the reply follows the sentence, and does not replace it


class Placing(NamedTuple):
    """A keyword, for the model to put into whichever of these sentences suits it."""

    sentences: tuple[int, ...]
    keyword: str
    is_early: bool  # in the first sentence


def asks_for(script: Manuscript, is_first: bool, rng: np.random.Generator) -> list[Ask | Placing]:
    """The first round asks only for what is surely needed. Later ones make room for that, and may add a sentence."""
    plan, sentences = script.plan, script.sentences
    verdict, ends = plan.check(script.text), list(accumulate(count_words(own.written) for own in sentences))
    asks = [*_for_words(script, is_first), *_for_keywords(script, ends, is_first, rng)]
    shorter = rewording.CUT if _is_bound(script) else rewording.SHORTER

    def prose(start: int, end: int) -> list[int]:
        """Among these words, in any order; at first the longest, which have the most to give."""
        drawn = rng.permutation(range(bisect_right(ends, start), min(bisect_right(ends, end - 1) + 1, len(ends))))
        free = [number for number in drawn.tolist() if sentences[number].is_prose]
        return sorted(sorted(free, key=lambda number: -len(sentences[number].plain) * is_first)[:_MOST_RESHAPED])

    for gap in word_gaps(plan, verdict):
        near = prose(gap.start, gap.end)
        asks += [Ask(number, rewording.LONGER if gap.least > 0 else shorter) for number in near]
        asks += [Ask(number, rewording.sequel(), adds=True) for number in near if gap.least > 2 * len(near)]
    if any(fault.rule == "begin" for fault in verdict.faults):
        asks.append(Ask(0, rewording.beginning(plan.rules.opening.text)))
    if any(fault.rule in ("characters", "headline") for fault in verdict.faults):
        asks += [Ask(number, shorter) for number in prose(0, verdict.words)]
    if not asks or (not is_first and (plan.request.words or any(own.position for own in plan.request.keywords))):
        changes = [shorter, *[rewording.LONGER] * (verdict.words <= plan.lengths[1])]
        asks += [
            Ask(number, own)
            for number in prose(0, verdict.words)
            for own in (changes if asks else [rewording.REORDERED])
        ]
    return list(dict.fromkeys(asks))


def _is_bound(script: Manuscript) -> bool:
    """Whether a small model may only cut words and put keywords in, as `safe_edits` has it for English."""
    request = script.plan.request
    return not (request.allow_new or request.headline) and request.language_code == ENGLISH


def _for_words(script: Manuscript, is_first: bool) -> Iterator[Ask]:
    level, known = script.plan.rules.level, script.plan.rules.known
    for number, sentence in enumerate(script.sentences):
        if sentence.avoided and not (is_first and script.slots[number].costs):
            words = '" or "'.join(dict.fromkeys(sentence.plain[start:end] for start, end in sentence.avoided))
            yield from (Ask(number, change(words)) for change in (rewording.replacing, rewording.without))
        if unknown := known and '" or "'.join(known.unknown(normalize(sentence.plain))):
            yield from (Ask(number, change) for change in (rewording.without(unknown), rewording.SIMPLER))
        if (tense := script.plan.rules.tense) and any(tense.flaws(normalize(sentence.plain))):
            yield Ask(number, rewording.in_tense(tense.name))
        if number in script.false:
            yield Ask(number, rewording.TRUER)
        elif level and any(level.flaws(normalize(sentence.plain))):
            yield Ask(number, rewording.SIMPLER)


def _for_keywords(
    script: Manuscript, ends: list[int], is_first: bool, rng: np.random.Generator
) -> Iterator[Ask | Placing]:
    rules, sentences = script.plan.rules, script.sentences
    verdict, uses = script.plan.check(script.text), rules.uses(normalize(script.text))
    found = [rules.keyword_finder.find(normalize(sentence.plain)) for sentence in sentences]
    disordered = any(fault.rule == "order" for fault in verdict.faults)
    only_counts = all(fault.rule in ("length", "position") for fault in verdict.faults)
    for number, (keyword, placement) in enumerate(zip(rules.keywords, verdict.keywords, strict=True)):
        low, high = keyword.position or (0, 100)
        first, last = (min(bisect_right(ends, ends[-1] * edge / 100), len(ends) - 1) for edge in (low, high - 0.01))
        misplaced = placement.percent is None or not low <= placement.percent < high or disordered
        misplaced &= not (is_first and only_counts)  # a word more or less before it may do
        overused = uses[number] > rules.use_limits.get(number, uses[number])
        for at in (at for at, own in enumerate(found) if number in own and sentences[at].is_prose):
            if overused or (misplaced and (at < first or disordered)):
                yield Ask(at, rewording.without(found[at][number].group()))
            if misplaced:
                yield Ask(at, rewording.REORDERED)
        if misplaced or uses[number] < rules.least_uses.get(number, 0):
            drawn = rng.permutation(range(first, last + 1)).tolist()
            places = [at for at in drawn if number not in found[at] and sentences[at].is_prose]
            # A sentence that has the keyword in another form is its best place.
            near = [at for at in places if find_first(sentences[at].plain, other_forms(keyword.text))][:2]
            yield from (Ask(at, change) for at in near for change in rewording.recasts(keyword.text))
            if _is_bound(script):
                yield from [Placing(tuple(sorted(places[:_MOST_SHOWN])), keyword.text, last == 0)] * bool(places)
            else:
                yield from (Ask(at, rewording.including(keyword.text)) for at in places[:_MOST_PLACES])
                yield from (Ask(at, rewording.sequel(keyword.text), adds=True) for at in places[: 2 * (not is_first)])
