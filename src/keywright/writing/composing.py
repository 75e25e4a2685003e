"""A small model's way with facts: it words each point by itself, and code picks the wordings that meet the rules."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from keywright.keywords.fact_outline import FactOutline
from keywright.keywords.facts import each_fact, stated_facts
from keywright.keywords.outline import Point, orders
from keywright.prompts.telling import telling
from keywright.rules.languages import ENGLISH
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.text import count_words, ends_sentence, normalize, split_sentences
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.jobs import Job
from keywright.writing.responder import Pulse, Responder
from keywright.writing.settings import Settings
from keywright.writing.style import is_prose

_ATTEMPTS = 4
_POOR = 7  # a wording's cost


def can_compose(request: Request) -> bool:
    """The words that claim nothing are English, and half a sentence leaves a model no free start."""
    is_free = request.language_code == ENGLISH and (not request.begin or ends_sentence(request.begin.strip()))
    return is_free and request.task == "text" and bool(each_fact(stated_facts(request) or ""))


@dataclass
class Composer:
    """Serves one draft."""

    plan: Plan
    outline: FactOutline
    responder: Responder
    tester: Tester
    settings: Settings
    rng: np.random.Generator
    pulse: Pulse
    _costs: dict[object, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))  # by point, then wording
    _false: set[str] = field(default_factory=set)

    def compose(self, given: Collection[str]) -> Job[str | None]:
        """A text that meets every rule and is not among those `given`. Only the wordings that it uses are tested."""
        for attempt in range(_ATTEMPTS):
            points = self.outline.points(attempt)
            yield from self._gather(points, attempt)
            points = [part for own in points for part in (own.parted() if self._is_wanting(own) else [own])]
            yield from self._gather([own for own in points if self._is_wanting(own)], attempt + 1)
            while text := self._cheapest(points, given):
                wordings = [own for point in points for own in self._wordings(point) if own and own in text]
                scores = yield from self.tester.scores(sentences := split_sentences(text))
                false = [own for own, score in zip(sentences, scores, strict=True) if score < SUPPORTED]
                if not false:
                    return text
                blamed = {own for own in wordings if any(own in part or part in own for part in false)}
                self._false.update(blamed or wordings)
        return None

    def _gather(self, points: list[Point], attempt: int) -> Job[None]:
        request = self.plan.request
        asks = [(point, is_full) for point in points if not point.is_courtesy for is_full in (False, True)]
        if not asks:
            return
        conversations = [telling(request, self.outline.context, *own) for own in asks]
        longest = max(count_words(" ".join(point.told)) for point in points)
        settings = replace(self.settings, temperature=self.settings.temperature * (1.2 + attempt / 5))
        rows = min(max(2 * settings.beams // len(asks), 2), settings.beams // 2 + 1)
        answers = yield from self.responder.replies(conversations, rows, longest + 28, settings, self.rng, self.pulse)
        for (point, _), replies in zip(asks, answers, strict=True):
            for wording in (" ".join(own.split()) for reply in replies for own in split_sentences(reply)):
                wording = wording.removesuffix(".") if request.headline else wording
                is_whole = request.headline or (is_prose(wording) and ends_sentence(wording))
                self._costs[point.told or point.using] |= self.outline.wordings(point, wording) if is_whole else {}

    def _is_wanting(self, point: Point) -> bool:
        """Whether the text needs it, and it has no good wording yet."""
        cheap = [wording for wording, cost in self._wordings(point).items() if cost < _POOR]
        if not point.using:
            return not cheap and bool(point.told)
        wanted = {self.plan.request.keywords.index(keyword) for keyword in point.using}
        return not any(wanted.issubset(self.plan.rules.keyword_finder.find(normalize(own))) for own in cheap)

    def _wordings(self, point: Point) -> dict[str, int]:
        costs = self.outline.wordings(point, None) | self._costs[point.told or point.using]
        avoids, most = self.plan.rules.avoided_spans, self.plan.request.max_chars or math.inf
        costs = {own: cost for own, cost in costs.items() if len(own) <= most}
        return {own: cost for own, cost in costs.items() if own not in self._false and not avoids(normalize(own))}

    def _slot(self, number: int, point: Point) -> Slot:
        costs = self._wordings(point)
        if number % 2 == 0:  # or every sentence would begin alike
            costs = {own: cost + 2 * own.startswith(("It ", "They ")) for own, cost in costs.items()}
        return Slot(" ", costs if point.worth is None else costs | {"": point.worth})

    def _cheapest(self, points: list[Point], given: Collection[str]) -> str | None:
        opening = [Slot("", {begin.strip(): 0})] if (begin := self.plan.request.begin) else []
        found = [
            (cost, text)
            for order in dict.fromkeys(map(tuple, orders(points)))
            for text, cost in cheapest(
                self.plan, [*opening, *map(self._slot, count(), order)], len(given) + 1, self.pulse
            )
            if text not in given
        ]
        return min(found, key=lambda own: own[0])[1] if found else None
