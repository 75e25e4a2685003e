"""The examples of each step, as a function of the seed and the step alone."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from random import Random

import numpy

from keywright.training.recipe import Example

_POOL_BATCHES = 32


def steps_per_epoch(records: int, batch_size: int) -> int:
    return math.ceil(records / batch_size)


def training_batches(
    make_example: Callable[[int, Random], Example], records: int, batch_size: int, seed: int, first_step: int = 0
) -> Iterator[list[Example]]:
    """Endless batches of examples of like length, with every record once an epoch.

    Only a pool of a few batches is encoded at a time, and starting at a later step encodes nothing before its pool.
    """
    first_epoch, step_in_epoch = divmod(first_step, steps_per_epoch(records, batch_size))
    first_pool, done = divmod(step_in_epoch, _POOL_BATCHES)
    pool_size = _POOL_BATCHES * batch_size
    for epoch in count(first_epoch):
        order = numpy.random.default_rng([seed, epoch]).permutation(records)
        for start in range(first_pool * pool_size, records, pool_size):
            random = Random(f"{seed} {epoch} {start}")
            pool = [make_example(int(number), random) for number in order[start : start + pool_size]]
            batches = batches_by_length(pool, batch_size)
            random.shuffle(batches)
            yield from batches[done:]
            done = 0
        first_pool = 0


def batches_by_length(examples: list[Example], batch_size: int) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: len(example.prompt) + len(example.target))
    return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]
