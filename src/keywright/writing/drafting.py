"""Drafting a passage at a time: the model is cued with what is due, writes freely, and the best candidates go on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.keywords.evidence import unsaid
from keywright.prompts import turns
from keywright.prompts.building import chat_prompt, next_turn, opening_tokens
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.text import count_words
from keywright.writing.cues import is_cramped, next_cue
from keywright.writing.jobs import Job, Watcher, advance
from keywright.writing.judging import Judge, Passage
from keywright.writing.main_news import Reading
from keywright.writing.passages import Draft, PassageSampler
from keywright.writing.policy import Policy
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import FEWEST_WORDS_FOR_PARAGRAPHS, tidy

Course = Callable[[str, bool], bool]  # whether a text so far, or a whole one, would need no fitting

# In nats.
_PULLS = (0.0, 5.0, 9.0)  # toward the cued keywords, at each try
_OFF_CUE = 3.0  # for a keyword missed or crammed in, a false ending, or leaving the next sentence no room
_OFF_COURSE = 3.0
_SIBLING = 2.0
_FLUENCY = 5.0  # times a passage's surprisal for each token
_SENSE = 2.0  # times the judge's score

_FEWEST_JUDGED = 3  # where facts must be tested, even at the least effort
_PARAGRAPH_WORDS = 55
_TOKENS_PER_WORD = 5  # with the cues


@dataclass(frozen=True)
class Drafted:
    texts: list[str]  # that meet the plan, the best first
    stalled: str  # if there are none: the opening that got furthest


@dataclass(frozen=True)
class Drafter:
    engine: Engine
    plan: Plan
    policy: Policy
    judge: Judge
    settings: GuidedSettings
    rng: np.random.Generator
    watch: Watcher
    reading: Reading | None = None  # of a summary's article

    def draft(self, brief: turns.Brief, opening: tuple[str, Progress], course: Course | None = None) -> Job[Drafted]:
        engine, (text, progress) = self.engine, opening
        cue = next_cue(self.plan, progress, 1)
        if not (start := self._start(brief, cue, _TOKENS_PER_WORD * (progress.longest + 20))):
            return Drafted([], text)
        drafts = [Draft(start[0], (*start[1], *opening_tokens(engine, text)), text, progress, cue, progress)]
        finished: list[Draft] = []
        while drafts and (candidates := (yield from self._candidates(drafts, course, retry=not finished))):
            finished += filter(self._is_over, candidates)
            going = [draft for draft in candidates if not self._is_over(draft)]
            if len(finished) > len(going) / 2:
                break
            drafts = [self._cued(draft, brief) for draft in _best(going, self.settings.drafts)]
        # Facts are tested as they are written. Sense shows only in a whole story, so unlike drafts go on until then.
        if not self.judge.has_facts:
            finished = yield from self._judged(finished)
        texts = [tidy(draft.whole) for draft in sorted(finished, key=_worth, reverse=True)]
        return Drafted(texts, drafts[0].text if drafts else text)

    def _start(self, brief: turns.Brief, cue: turns.Cue, room: int) -> tuple[State, list[int]] | None:
        """A state and the tokens that it has yet to read, unless they would leave less than `room` in the window."""
        engine, room_after = self.engine, self.engine.card.room_after
        if self.reading:
            unread = next_turn(engine, turns.first_message(brief, cue))
            return (self.reading.state, unread) if room_after(self.reading.size + len(unread)) >= room else None
        prompt = chat_prompt(engine, turns.conversation(brief, cue))
        return (engine.start(prompt.tokens, prompt.fixed), []) if room_after(len(prompt.tokens)) >= room else None

    def _candidates(self, drafts: list[Draft], course: Course | None, retry: bool) -> Job[list[Draft]]:
        """The drafts with their next passages, weighed."""
        states = yield from advance(self.engine, [(draft.state, draft.unread) for draft in drafts])
        drafts = [replace(draft, state=state, unread=()) for draft, state in zip(drafts, states, strict=True)]
        candidates: list[Draft] = []
        sampler = PassageSampler(self.engine, self.policy, self.settings, self.judge.shuns, self.rng)
        for pull in _PULLS:
            sampled = yield from sampler.sample(drafts, pull, self._show)
            charged = [self._charged(draft, course) for draft in sampled]
            candidates += (yield from self._tested(charged)) if self.judge.has_facts else charged
            if not retry or any(draft.is_as_asked and not self._is_stuck(draft) for draft in candidates):
                break
        return candidates

    def _charged(self, draft: Draft, course: Course | None) -> Draft:
        is_over = self._is_over(draft)
        off_cue = draft.missed + max(draft.surplus - 1, 0) / 2 + (is_over != draft.cue.is_last) + self._is_stuck(draft)
        cost = _FLUENCY * draft.surprisal / max(draft.tokens, 1) + draft.strain + _OFF_CUE * off_cue
        cost += self.judge.drift(draft.passage.decode(), draft.text, self.reading and self.reading.main_news)
        return replace(draft, cost=draft.cost + cost, off_course=bool(course and not course(draft.whole, is_over)))

    def _tested(self, drafts: list[Draft]) -> Job[list[Draft]]:
        """The most promising first, and only until enough are supported."""
        waiting, kept = _best(drafts, max(self.settings.judged, _FEWEST_JUDGED)), list[Draft]()
        while waiting and (wanted := self.settings.drafts - sum(not draft.doubted for draft in kept)) > 0:
            kept += yield from self._judged(waiting[:wanted])
            waiting = waiting[wanted:]
        return kept

    def _judged(self, drafts: list[Draft]) -> Job[list[Draft]]:
        if self.judge.is_idle:
            return drafts
        drafts = _best(drafts, max(self.settings.judged, _FEWEST_JUDGED))
        scores = yield from self.judge.scores([Passage(d.passage.decode(), d.text, self._is_over(d)) for d in drafts])
        return [
            replace(draft, sense=(draft.sense + score) / 2 if draft.sense else score, doubted=score < 0)
            for draft, score in zip(drafts, scores, strict=True)
            if score is not None
        ]

    def _cued(self, draft: Draft, brief: turns.Brief) -> Draft:
        text, progress, request = draft.whole.rstrip(), draft.progress, self.plan.request
        cue = replace(next_cue(self.plan, progress, draft.cue.number + 1), unsaid=unsaid(request, text))
        has_paragraphs = self.plan.lengths[0] >= FEWEST_WORDS_FOR_PARAGRAPHS and not (
            request.max_chars or request.headline
        )
        is_full = count_words(text.rpartition("\n")[2]) >= _PARAGRAPH_WORDS - cue.words / 2
        gap = b"\n\n" if has_paragraphs and is_full and not cue.is_last else b" "
        unread = tuple(next_turn(self.engine, turns.cue_text(cue, brief)))
        return Draft(draft.state, unread, text, progress, cue, progress, gap, cost=draft.cost, sense=draft.sense)

    def _is_over(self, draft: Draft) -> bool:
        return draft.progress.complete and (draft.cue.is_last or is_cramped(self.plan, draft.progress))

    def _is_stuck(self, draft: Draft) -> bool:
        return not draft.progress.complete and is_cramped(self.plan, draft.progress)

    def _show(self, draft: Draft) -> None:
        self.watch(tidy(draft.whole), draft.progress.percent / 100)


def _worth(draft: Draft) -> float:
    return _SENSE * draft.sense - draft.cost - _OFF_COURSE * draft.off_course


def _best(drafts: list[Draft], count: int) -> list[Draft]:
    """Each is charged for the better ones that go on from the same draft."""
    siblings, worths = Counter[str](), list[tuple[float, Draft]]()
    for draft in sorted(drafts, key=_worth, reverse=True):
        worths.append((_worth(draft) - _SIBLING * siblings[draft.text], draft))
        siblings[draft.text] += 1
    return [draft for _, draft in sorted(worths, key=lambda pair: -pair[0])[:count]]
