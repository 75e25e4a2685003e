from itertools import product
from random import Random

import pytest

from keywright import InputError
from keywright.rules.gaps import advice, word_gaps
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan

NAMES = ("cat", "dog", "eel")


def placed(random):
    places = sorted(random.sample(range(0, 100, 10), len(NAMES)))
    shortest = random.randint(30, 50)
    keywords = [f"{name}@{place}" for name, place in zip(NAMES, places, strict=True)]
    try:
        return plan(parse_request({"keywords": keywords, "words": [shortest, shortest + random.randint(0, 6)]}))
    except InputError:
        return placed(random)


def text_of(sizes):
    """With so many words before the first keyword, from each to the next, and from the last to the end."""
    words = ["so"] * sizes[0]
    for name, size in zip(NAMES, sizes[1:], strict=True):
        words += [name, *["so"] * (size - 1)]
    return " ".join(words) + "."


@pytest.mark.parametrize("seed", range(40))
def test_closing_the_gaps_meets_the_rules_and_each_range_is_exact(seed):
    random = Random(seed)
    planned, sizes = placed(random), [random.randint(3, 18) for _ in range(4)]
    gaps = word_gaps(planned, planned.check(text_of(sizes)))
    stretch = {sum(sizes[:at]): at for at in range(4)}
    mended = list(sizes)
    for gap in gaps:
        mended[stretch[gap.start]] += gap.least
    assert planned.check(text_of(mended)).satisfied
    for gap in gaps:
        at, step = stretch[gap.start], 1 if gap.least > 0 else -1
        for gain, is_met in ((gap.most, True), (gap.most + step, False)):
            if (size := sizes[at] + gain) > 0:
                assert planned.check(text_of([*mended[:at], size, *mended[at + 1 :]])).satisfied == is_met


def test_a_near_miss_is_told_in_words_and_a_far_one_as_it_is():
    planned = plan(parse_request({"keywords": ["cat@20-40", "dog", "eel@end"], "words": [20, 30]}))
    assert advice(planned, planned.check(text_of([3, 5, 10, 2]))) == ['add 2 to 8 words before "cat"']
    (far,) = advice(planned, planned.check(text_of([18, 1, 1, 2])))
    assert far.startswith('"cat" first stands at 81.8%')


@pytest.mark.parametrize("seed", range(20))
def test_the_lattice_finds_the_cheapest_combination_that_trying_all_would(seed):
    random = Random(seed)
    planned = plan(parse_request({"keywords": ["cat@20-50", "dog@end"], "words": [random.randint(14, 22), 22]}))

    def wordings(word):
        return {f"{'So ' * random.randint(1, 6)}{word}.": random.randint(0, 5) for _ in range(3)}

    slots = [Slot(" ", wordings(word)) for word in ("so", "cat", "so", "dog")]
    costs = [
        sum(cost for _, cost in chosen)
        for chosen in product(*(slot.costs.items() for slot in slots))
        if planned.check(" ".join(wording for wording, _ in chosen)).satisfied
    ]
    assert [cost for _, cost in cheapest(planned, slots, 1)] == sorted(costs)[:1]
