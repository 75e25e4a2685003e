from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from keywright.writing.sampler import draw, log_softmax
from keywright.writing.settings import Settings

ODDS = np.array([0.1, 0.4, 0.0, 0.3, 0.2])
SCORES = np.log(ODDS, where=ODDS > 0, out=np.full(5, -np.inf)).astype(np.float32) + 7
DRAWS = 4000


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        (Settings(1, 0, 1), {0: 1, 1: 4, 3: 3, 4: 2}),
        (Settings(0.5, 0, 1), {0: 1, 1: 16, 3: 9, 4: 4}),
        (Settings(1, 3, 1), {1: 4, 3: 3, 4: 2}),
        (Settings(1, 0, 0.75), {1: 4, 3: 3, 4: 2}),
        (Settings(1, 3, 0.75), {1: 4, 3: 3}),  # top-p is a share of what top-k leaves
        (Settings(0.5, 0, 0.75), {1: 16, 3: 9}),  # and comes after the temperature
    ],
)
def test_the_first_two_tokens_are_a_sample_without_replacement(settings, weights):
    rng, total = np.random.default_rng(0), sum(weights.values())
    counts = Counter(tuple(draw(SCORES, settings, rng)[:2]) for _ in range(DRAWS))
    chances = {(a, b): weights[a] / total * weights[b] / (total - weights[a]) for a, b in permutations(weights, 2)}
    assert counts.keys() == chances.keys()
    for pair, chance in chances.items():
        assert abs(counts[pair] - DRAWS * chance) < 4 * (DRAWS * chance * (1 - chance)) ** 0.5


@pytest.mark.parametrize("settings", [Settings(0), Settings(1e-30), Settings(3, top_k=1), Settings(3, top_p=0.01)])
def test_with_nothing_left_to_chance_the_likeliest_come_first_and_a_banned_one_never(settings):
    assert draw(SCORES, settings, np.random.default_rng(0)) == [1, 3, 4, 0]


def test_a_draw_uses_up_as_much_chance_however_many_tokens_there_are():
    few, many = np.random.default_rng(0), np.random.default_rng(0)
    draw(SCORES, Settings(), few)
    draw(np.zeros(1000), Settings(), many)
    assert few.random() == many.random()


def test_log_softmax_takes_huge_logits():
    assert np.exp(log_softmax(SCORES + 1000)) == pytest.approx(ODDS, abs=1e-4)
