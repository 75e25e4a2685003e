"""A small model's way with an article: it says what matters, and the article's own sentences say it.

In its own words, such a model gives one person's deed to another, and its test of facts lets that pass.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from keywright.errors import NoTextError
from keywright.keywords.excerpts import Article, Excerpt
from keywright.keywords.qualities import stems
from keywright.prompts.questions import main_point
from keywright.rules.guard import Guard, Progress
from keywright.rules.importance import unknown_mentions
from keywright.rules.languages import ENGLISH
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.text import count_words, ends_sentence, normalize
from keywright.writing.claims import Tester
from keywright.writing.jobs import Job
from keywright.writing.responder import Pulse, Responder
from keywright.writing.settings import Settings

_POINTS, _POINT_TOKENS, _LOOSELY = 4, 70, Settings(temperature=0.7)  # a model's tries at the main point
_MOST_TESTED = 8
_WAYS = 4  # kept for each length and set of keywords still owed
_MAIN = 2  # sentences that tell most
_HOMES = 6  # sentences considered for each keyword
# Gains, for all of the main point; and costs.
_TOLD, _TOLD_FIRST = 8, 6
_JUMP, _JUMP_BACK, _LATE, _CUT, _REPEAT, _LEANING, _SPOKEN = 0.6, 2.5, 0.5, 0.3, 0.15, 1.5, 2.5


def can_extract(request: Request) -> bool:
    """An article's own sentences follow no instruction, and what shortens them knows only English."""
    is_free = not (request.prompt or request.headline) and (not request.begin or ends_sentence(request.begin.strip()))
    return is_free and request.task == "summary" and request.language_code == ENGLISH


def must_extract(request: Request) -> bool:
    """A reading level, a list of known words and a tense all ask for other words than the article's."""
    return can_extract(request) and not (request.level or request.known or request.tense)


def unextractable(plan: Plan, model: str) -> NoTextError:
    found = plan.rules.keyword_finder.find(normalize(plan.request.source or ""))
    missing = [keyword.text for number, keyword in enumerate(plan.request.keywords) if number not in found]
    if missing:
        cause, fix = f'the article never has "{missing[0]}" in just those words', "spell it as the article does"
    else:
        cause = "no choice of the article's own sentences tells its news within these rules"
        fix = "give the keywords no positions" if _has_places(plan) else "allow more words or drop a keyword"
    return NoTextError(
        f'{cause}, and in its own words "{model}" mixes up facts; {fix}, choose a stronger model, '
        "or set allow_new (--allow-new) and check the summary yourself"
    )


def extracted(
    plan: Plan,
    source: str,
    responder: Responder,
    tester: Tester,
    rng: np.random.Generator,
    pulse: Pulse,
    given: Collection[str],
) -> Job[str | None]:
    """A summary that is not among those `given`. `source` is as much of the article as a prompt holds."""
    (points,) = yield from responder.replies([main_point(source)], _POINTS, _POINT_TOKENS, _LOOSELY, rng, pulse)
    summaries = (text for text in Extractor(plan, points, pulse).summaries() if text not in given)
    for text in islice(summaries, _MOST_TESTED):
        if (yield from tester.first_false(text)) is None:
            return text
    return None


class _Way(NamedTuple):
    cost: float
    text: str
    progress: Progress
    numbers: tuple[int, ...] = ()
    said: frozenset[str] = frozenset()


class Extractor:
    def __init__(self, plan: Plan, points: Sequence[str], pulse: Pulse) -> None:
        """`points` are a model's tries at the main point. Only the words that they share with the article count."""
        self._plan, self._pulse, self._guard = plan, pulse, Guard(plan.layout, plan.lengths)
        self._article = Article(plan.rules, plan.request.source or "")
        self._stems = [set(stems(sentence)) for sentence in self._article.sentences]
        spread = Counter(stem for own in self._stems for stem in own)
        votes = Counter(stem for point in points for stem in set(stems(point)) if stem in spread)
        self._weights = {stem: count / votes.total() for stem, count in votes.items()}
        costs = [_lateness(at) - _TOLD * self._share(own) for at, own in enumerate(self._stems)]
        self._ranked = sorted(range(len(costs)), key=costs.__getitem__)  # the sentences that tell most come first

    def summaries(self) -> Iterator[str]:
        """That meet every rule, the best first."""
        start, excerpts, ended = self._guard.start(), self._excerpts(), list[_Way]()
        ways = [_Way(0, " ".join((self._plan.request.begin or "").split()), start)] if start else []
        while ways:
            self._pulse()
            alike = defaultdict[object, list[_Way]](list)
            followers = [new for own in ways for new in self._followed(own, excerpts)]
            for way in sorted(followers, key=lambda own: own.cost):
                alike[way.progress.owed, way.progress.words // 10].append(way)
                ended += [way] * way.progress.complete
            ways = [way for group in alike.values() for way in group[:_WAYS]]
        if _has_places(self._plan):  # stray sentences can meet them, and tell none of the news
            ended = [way for way in ended if set(way.numbers) & set(self._ranked[:_MAIN])]
        texts = (way.text for way in sorted(ended, key=lambda way: way.cost))
        return (text for text in texts if self._plan.check(text).satisfied)

    def _excerpts(self) -> list[Excerpt]:
        """Of the lead, of the sentences that tell most, of those with a keyword, and of the one before each."""
        sentences, ranked, finder = self._article.sentences, self._ranked, self._plan.rules.keyword_finder
        homes = defaultdict[int, list[int]](list)
        for at in ranked:
            for keyword in finder.find(sentences[at]):
                homes[keyword].append(at)
        wanted = {*ranked[: 8 + self._plan.lengths[1] // 8], *(at for own in homes.values() for at in own[:_HOMES])}
        near = {other for at in wanted | {0, 2} for other in (at - 1, at, at + 1) if 0 <= other < len(sentences)}
        return [excerpt for at in sorted(near) for excerpt in self._article.excerpts(at)]

    def _followed(self, way: _Way, excerpts: Sequence[Excerpt]) -> Iterator[_Way]:
        room, last = way.progress.longest - way.progress.words, way.numbers[-1] if way.numbers else -1
        for excerpt in excerpts:
            is_next = excerpt.number == last + 1 and bool(way.numbers)
            cost = way.cost + (0 if is_next else _LEANING * excerpt.leaning)
            if excerpt.number in way.numbers or cost == math.inf or count_words(excerpt.text) > room:
                continue
            own = frozenset(stems(excerpt.text))
            cost += _lateness(excerpt.number) + _CUT * excerpt.cuts + _REPEAT * len(own & way.said)
            cost += _SPOKEN * excerpt.is_spoken * (1 if way.numbers else 2)
            cost -= _TOLD * self._share(own - way.said) + _TOLD_FIRST * self._share(own) * (not way.numbers)
            if not is_next:
                cost += _JUMP_BACK if excerpt.number < last else _JUMP * bool(way.numbers)
                cost += _LEANING * unknown_mentions(excerpt.text, way.text)
            named = self._article.with_full_names(excerpt.text, way.text)
            for text, extra in {excerpt.text: _LEANING, named: 0}.items():
                after = self._guard.advance(way.progress, f" {normalize(text)}".encode())
                if after and after.safe:
                    whole = f"{way.text} {text}".lstrip()
                    yield _Way(cost + extra, whole, after, (*way.numbers, excerpt.number), way.said | own)

    def _share(self, said: frozenset[str] | set[str]) -> float:
        return sum(self._weights.get(stem, 0) for stem in sorted(said))


def _has_places(plan: Plan) -> bool:
    return any(keyword.position for keyword in plan.request.keywords)


def _lateness(number: int) -> float:
    return _LATE * math.log1p(number)
