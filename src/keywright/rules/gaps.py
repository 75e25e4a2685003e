"""What a text lacks, in terms that a writer who cannot count can act on: "add 1 to 4 words before 'violin'"."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, count, takewhile

from keywright.rules.balance import is_balanced
from keywright.rules.planning import Plan
from keywright.rules.result import Verdict

_COUNTING_RULES = ("length", "position")


@dataclass(frozen=True)
class Gap:
    """The words from `start` up to `end` must grow by `least` to `most`, which are negative if they must shrink."""

    start: int
    end: int
    least: int
    most: int
    place: str

    def __str__(self) -> str:
        few, many = abs(self.least), abs(self.most)
        amount = f"{few} to {many} words" if few < many else f"exactly {few} word{'s' * (few > 1)}"
        return f"{'add' if self.least > 0 else 'remove'} {amount} {self.place}"


def word_gaps(plan: Plan, verdict: Verdict) -> list[Gap]:
    """The fewest words to add or remove between placed keywords, for the length and their positions to be right."""
    placed = sorted(
        (found.word, number)
        for number, found in enumerate(verdict.keywords)
        if found.word is not None and plan.request.keywords[number].position
    )
    ends = [*(word for word, _ in placed), verdict.words]

    def gains_for(total: int) -> list[int]:
        windows, gains = plan.layout.windows(total), list[int]()
        for word, (low, high) in zip(ends, [*(windows[number] for _, number in placed), (total, total)], strict=True):
            moved = word + sum(gains)
            gains.append(min(max(moved, low), high) - moved)
        return gains

    def is_met(gains: list[int]) -> bool:
        *words, total = (word + moved for word, moved in zip(ends, accumulate(gains), strict=True))
        windows = plan.layout.windows(total) if plan.lengths[0] <= total <= plan.lengths[1] else None
        return bool(windows is not None and all(
            windows[number][0] <= word <= windows[number][1] for word, (_, number) in zip(words, placed, strict=True)
        ))  # fmt: skip

    options = map(gains_for, range(plan.lengths[0], plan.lengths[1] + 1))
    gains = min(options, key=lambda gains: (not is_met(gains), sum(map(abs, gains)), -gains.count(0)))
    names = [None, *(verdict.keywords[number].text for _, number in placed), None]
    return [
        Gap([0, *ends][at], ends[at], gain, _furthest(gains, at, is_met), _place(names[at], names[at + 1]))
        for at, gain in enumerate(gains)
        if gain
    ]


def advice(plan: Plan, verdict: Verdict) -> list[str]:
    """A line for each thing to mend. A keyword that is far from its place is to be moved, not padded into it."""
    gaps = word_gaps(plan, verdict)
    is_near = all(abs(gap.least) <= max(gap.end - gap.start, verdict.words / 2) / 2 for gap in gaps)
    lines = [fault.message for fault in verdict.faults if not (gaps and is_near and fault.rule in _COUNTING_RULES)]
    lines += map(str, gaps if is_near else ())
    return lines + ["a quotation mark or a bracket is not closed"] * is_unclosed(plan, verdict.text)


def distance(plan: Plan, verdict: Verdict) -> tuple[int, int]:
    """For choosing the nearest of some texts: the faults that no count of words can mend, then the words."""
    others = sum(fault.rule not in _COUNTING_RULES for fault in verdict.faults) + is_unclosed(plan, verdict.text)
    return others, sum(abs(gap.least) for gap in word_gaps(plan, verdict))


def is_unclosed(plan: Plan, text: str) -> bool:
    """Whether it leaves a quotation mark or a bracket open, though the user's own words do not."""
    return not is_balanced(text) and all(map(is_balanced, [*plan.rules.spellings, plan.request.text or ""]))


def _furthest(gains: list[int], at: int, is_met: Callable[[list[int]], bool]) -> int:
    """The greatest change of one stretch that will still do."""
    step = 1 if gains[at] > 0 else -1
    further = takewhile(lambda gain: is_met([*gains[:at], gain, *gains[at + 1 :]]), count(gains[at] + step, step))
    return [gains[at], *further][-1]


def _place(after: str | None, before: str | None) -> str:
    if after and before:
        return f'between "{after}" and "{before}"'
    return f'after "{after}"' if after else f'before "{before}"' if before else "anywhere"
