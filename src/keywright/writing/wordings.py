"""Which sentences of a text to ask for in other words, and in what way, for its broken rules to be mended."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from keywright.prompts import rewording
from keywright.rules.planning import Plan
from keywright.rules.text import count_words, normalize

_MOST_PLACES = 4  # tried for a keyword
_MOST_RESHAPED = 8  # sentences
_REMARK = re.compile(r"^(?:Sentence|Text|Here is|Here's)\b.*:|\n")


@dataclass(frozen=True)
class Ask:
    sentence: int
    change: str
    adds: bool = False  # the reply follows the sentence, and does not replace it


def asks_for(plan: Plan, sentences: list[str], false: Collection[int], rng: np.random.Generator) -> list[Ask]:
    """`false` are the sentences that their source does not support."""
    verdict = plan.check(" ".join(sentences))
    broken = {fault.rule for fault in verdict.faults}
    asks = [
        *(Ask(number, rewording.TRUER) for number in false),
        *_for_words(plan, sentences),
        *_for_keywords(plan, sentences, rng),
    ]
    if "begin" in broken:
        asks.append(Ask(0, rewording.beginning(plan.rules.opening.text)))

    shortest, longest = plan.lengths
    is_tight = any(keyword.position for keyword in plan.request.keywords) or longest - verdict.words < 3 * len(asks)
    changes = [rewording.SHORTER] * (is_tight or verdict.words > longest or bool(broken & {"characters", "headline"}))
    changes += [rewording.LONGER] * (is_tight or verdict.words < shortest)
    reshaped = sorted(rng.permutation(len(sentences))[:_MOST_RESHAPED].tolist())
    asks += [Ask(number, change) for number in reshaped for change in changes or [rewording.REORDERED]]
    if shortest - verdict.words > 2 * len(reshaped):
        asks += [Ask(number, rewording.sequel(), adds=True) for number in reshaped]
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


def _for_keywords(plan: Plan, sentences: list[str], rng: np.random.Generator) -> Iterator[Ask]:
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
        if misplaced or uses[number] < rules.least_uses.get(number, 0):
            places = rng.permutation([at for at in range(first, last + 1) if at not in holders]).tolist()
            for at in places[:_MOST_PLACES]:
                yield Ask(at, rewording.including(keyword.text))
            for at in places[: _MOST_PLACES // 2]:
                yield Ask(max(at - 1, 0) if keyword.position else at, rewording.sequel(keyword.text), adds=True)
