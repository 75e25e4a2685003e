"""What the next passage of a draft should hold, and how long it should be, for the rules to be met at an easy pace."""

import math

from keywright.prompts.turns import SENTENCE_WORDS, Cue, opening_keyword
from keywright.rules.guard import Progress
from keywright.rules.matching import members
from keywright.rules.planning import Plan

_LEAD_IN = 4  # words that a sentence usually has before a word that it was asked to use
_SHORTEST_SENTENCE = 5


def next_cue(plan: Plan, progress: Progress, number: int) -> Cue:
    request, size = plan.request, SENTENCE_WORDS[plan.request.task]
    # Made to fill a length, a model invents; so a text that has facts to keep to aims low.
    total = round(progress.shortest + (progress.longest - progress.shortest) / (2 if request.task == "story" else 4))
    left, windows = total - progress.words, plan.layout.windows(total)
    count = 1 if request.headline else max(round(left / size), 1)
    words = left / count

    placed = [k for k in members(progress.owed) if request.keywords[k].position]
    due = []
    for keyword in sorted(placed, key=lambda keyword: sum(windows[keyword])):
        first, last = (edge - progress.words for edge in windows[keyword])
        before = (first + last) / 2 - _LEAD_IN  # the words that would best come before its passage
        if count == 1 or before < _SHORTEST_SENTENCE or first < _LEAD_IN or last < size * 0.8:
            due.append(keyword)
            words = max(words, first + 2)
            continue
        before = max(min(before, left - size * 0.8), _SHORTEST_SENTENCE)
        words = max(before / max(round(before / size), 1), *(windows[k][0] - progress.words + 2 for k in due), 0)
        break
    if is_last := left - words < _SHORTEST_SENTENCE or (count == 1 and len(due) == len(placed)):
        words, due = left, placed

    free = [keyword for keyword in members(progress.wanted) if keyword not in placed]
    opener = opening_keyword(request)
    due += [k for k in free if request.keywords[k] is opener and progress.owed >> k & 1]
    free = [keyword for keyword in free if keyword not in due]
    uses = len(free) + sum(repeats - 1 for _, repeats in progress.repeats)
    # The last passage is left free to end the text.
    share = len(free) if is_last else min(math.ceil(uses / max(count - 1, 1)), len(free))
    share = max(share - len(due), 0) if count > 2 else share
    if request.ordered or share == len(free):
        due, free, share = due + free[:share], [], 0
    texts = [keyword.text for keyword in request.keywords]
    return Cue(
        number=number,
        count=number if is_last else number + max(round((left - words) / size), 1),
        words=max(round(words), 1),
        using=tuple(texts[keyword] for keyword in due),
        some_of=tuple(texts[keyword] for keyword in free[: 2 * share + 3]),
        how_many=share,
    )


def is_cramped(plan: Plan, progress: Progress) -> bool:
    """Whether the next sentence would have to open with a keyword, or be a stub."""
    windows = plan.layout.windows(progress.longest)
    deadline = min((windows[keyword][1] for keyword in members(progress.owed)), default=math.inf)
    return deadline - progress.words < _LEAD_IN / 2 or progress.longest - progress.words < _SHORTEST_SENTENCE
