"""Which sentences of a text to ask for in other words, and in what way, for its broken rules to be mended."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from keywright.keywords.verbs import other_forms
from keywright.prompts import rewording
from keywright.rules.gaps import word_gaps
from keywright.rules.matching import find_first
from keywright.rules.planning import Plan
from keywright.rules.request import Keyword
from keywright.rules.text import count_words, normalize

_MOST_PLACES = 4  # tried for a keyword
_WORDS_PER_MEND = 4  # that mending a keyword or a word may add or take
_ASKED_AGAIN = 0.3  # the chance, for a keyword that some wording already holds
_MOST_RESHAPED = 8  # sentences
_REMARK = re.compile(r"^(?:Sentence|Text|Here is|Here's)\b.*:|\n")


@dataclass(frozen=True)
class Ask:
    sentence: int
    change: str
    adds: bool = False  # the reply follows the sentence, and does not replace it


def asks_for(
    plan: Plan, sentences: list[str], false: Collection[int], offered: list[str] | None, rng: np.random.Generator
) -> list[Ask]:
    """`false` are the sentences that their source does not support. `offered` are the wordings of earlier rounds.

    The first round, in which that is None, asks only for what is surely needed.
    """
    if offered is None and not false and (nudges := _nudges(plan, sentences)):
        return nudges
    verdict = plan.check(" ".join(sentences))
    broken = {fault.rule for fault in verdict.faults}
    asks = [
        *(Ask(number, rewording.TRUER) for number in false),
        *_for_words(plan, sentences),
        *_for_keywords(plan, sentences, offered, rng),
    ]
    if "begin" in broken:
        asks.append(Ask(0, rewording.beginning(plan.rules.opening.text)))

    shortest, longest = plan.lengths
    is_placed, slack = any(keyword.position for keyword in plan.request.keywords), _WORDS_PER_MEND * bool(asks)
    is_long = verdict.words + slack > longest or bool(broken & {"characters", "headline"})
    changes = [rewording.SHORTER] * (is_placed or is_long)
    changes += [rewording.LONGER] * (is_placed or verdict.words - slack < shortest)
    most = _MOST_RESHAPED // 2 if asks and not is_placed else _MOST_RESHAPED
    reshaped = sorted(rng.permutation(len(sentences))[:most].tolist())
    asks += [Ask(number, change) for number in reshaped for change in changes or [rewording.REORDERED] * (not asks)]
    if shortest - verdict.words > 2 * len(reshaped):
        asks += [Ask(number, rewording.sequel(), adds=True) for number in reshaped]
    return list(dict.fromkeys(asks))


def _nudges(plan: Plan, sentences: list[str]) -> list[Ask]:
    """For a text that is wrong only in its length and its keywords' places: the few asks that push the right way."""
    verdict = plan.check(" ".join(sentences))
    if any(fault.rule not in ("length", "position") for fault in verdict.faults):
        return []
    ends = list(accumulate(map(count_words, sentences)))
    asks = [
        Ask(number, rewording.LONGER if gap.least > 0 else rewording.SHORTER)
        for gap in word_gaps(plan, verdict)
        for number in range(bisect_right(ends, gap.start), bisect_right(ends, gap.end - 1) + 1)[-_MOST_RESHAPED:]
    ]
    return list(dict.fromkeys(asks))


def usable(reply: str, own: str = "") -> str | None:
    """A reply without the quotation marks that wrap it, unless it holds a label, or markup that `own` lacks."""
    if reply[:1] + reply[-1:] in ('""', "“”") and not re.search('["“”]', reply[1:-1]):
        reply = reply[1:-1]
    has_markup = any(mark in reply and mark not in own for mark in ("*", "**", "#"))
    return None if has_markup or _REMARK.search(reply) else " ".join(reply.split())


def _for_words(plan: Plan, sentences: list[str]) -> Iterator[Ask]:
    rules = plan.rules
    for number, sentence in enumerate(map(normalize, sentences)):
        for match in rules.avoided_finder.find(sentence).values():
            yield Ask(number, rewording.without(match.group()))
        for name, rule in rules.wording.items():
            if any(rule.flaws(sentence)):
                yield Ask(number, rewording.SIMPLER if name == "level" else rewording.TRUER)


def _for_keywords(
    plan: Plan, sentences: list[str], offered: list[str] | None, rng: np.random.Generator
) -> Iterator[Ask]:
    rules, text = plan.rules, normalize(" ".join(sentences))
    ends = list(accumulate(map(count_words, sentences)))
    verdict, uses = plan.check(text), rules.uses(text)
    found = [rules.keyword_finder.find(normalize(sentence)) for sentence in sentences]
    disordered = any(fault.rule == "order" for fault in verdict.faults)
    for number, (keyword, placement) in enumerate(zip(rules.keywords, verdict.keywords, strict=True)):
        low, high = keyword.position or (0, 100)
        first, last = (min(bisect_right(ends, ends[-1] * edge / 100), len(ends) - 1) for edge in (low, high - 0.01))
        holders = [at for at, own in enumerate(found) if number in own]
        misplaced = placement.percent is None or not low <= placement.percent < high or disordered
        overused = uses[number] > rules.use_limits.get(number, uses[number])
        for at in holders:
            if overused or (misplaced and (at < first or disordered)):
                yield Ask(at, rewording.without(found[at][number].group()))
            if misplaced:
                yield Ask(at, rewording.REORDERED)
        is_offered = not keyword.position and any(number in rules.keyword_finder.find(own) for own in offered or ())
        is_wanted = misplaced and (disordered or not is_offered or rng.random() < _ASKED_AGAIN)
        if is_wanted or uses[number] < rules.least_uses.get(number, 0):
            places = rng.permutation([at for at in range(first, last + 1) if at not in holders]).tolist()
            yield from _bringing_in(keyword, sentences, places, is_first=offered is None)


def _bringing_in(keyword: Keyword, sentences: list[str], places: list[int], is_first: bool) -> Iterator[Ask]:
    """A sentence that has the keyword in another form is its best place."""
    near = [at for at in places if find_first(sentences[at], other_forms(keyword.text))]
    for at in near[: _MOST_PLACES // 2]:
        yield from (Ask(at, change) for change in rewording.recasts(keyword.text))
    for at in [] if near and is_first else places[:_MOST_PLACES]:
        yield Ask(at, rewording.including(keyword.text))
    for at in places[: _MOST_PLACES // 2]:
        yield Ask(max(at - 1, 0) if keyword.position else at, rewording.sequel(keyword.text), adds=True)
