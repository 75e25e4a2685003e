"""A plan for a text that is written from facts: what each sentence is to tell, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from keywright.rules.request import Keyword

_MOST_ORDERS = 12


@dataclass(frozen=True)
class Point:
    """What one sentence is to tell."""

    told: tuple[str, ...]  # a fact or two; none for a closing line
    using: tuple[Keyword, ...] = ()
    worth: int | None = None  # the cost of leaving it out; None if it opens the text

    @property
    def opens(self) -> bool:
        return self.worth is None

    @property
    def is_courtesy(self) -> bool:
        return not (self.told or self.using)

    @property
    def place(self) -> float | None:
        """Where its keywords are wanted, from 0 to 1."""
        return next((sum(keyword.position) / 200 for keyword in self.using if keyword.position), None)

    def parted(self) -> list["Point"]:
        """With a sentence for each fact, for a model that could not join them."""
        if self.opens or self.using or len(self.told) < 2:
            return [self]
        return [Point((fact,), worth=(self.worth or 0) // len(self.told)) for fact in self.told]


def is_early(keyword: Keyword) -> bool:
    return bool(keyword.position and keyword.position[0] < 15 and keyword.position[1] <= 40)


def is_late(keyword: Keyword) -> bool:
    return bool(keyword.position and keyword.position[0] >= 75)


def orders(points: Sequence[Point]) -> Iterator[list[Point]]:
    """With each placed point at its place, and then a sentence or two to either side of it."""
    placed = sorted((own for own in points if own.place is not None and not own.opens), key=lambda own: own.place or 0)
    for shifts in islice(product((0, -1, 1, -2), repeat=len(placed)), _MOST_ORDERS):
        order = [point for point in points if point not in placed]
        for point, shift in zip(placed, shifts, strict=True):
            at = len(order) if any(map(is_late, point.using)) else int((point.place or 0) * len(points))
            order.insert(max(at + shift, 1), point)
        yield order
