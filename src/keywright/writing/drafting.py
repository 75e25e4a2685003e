"""Drafting a passage at a time: the model is cued with what is due, writes freely, and the best candidates go on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Engine
from keywright.prompts import turns
from keywright.prompts.building import chat_prompt, next_turn, opening_tokens
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.text import count_words
from keywright.writing.cues import is_cramped, next_cue
from keywright.writing.jobs import Job, Watcher, advance
from keywright.writing.passages import Draft, is_as_asked, sample_passages
from keywright.writing.policy import Policy
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import tidy

# For each draft's earlier text and new passage: a score in nats, or None if the passage may not stand.
Judge = Callable[[Sequence[tuple[str, str, bool]]], Job[list[float | None]]]

_PULLS = (0.0, 5.0, 9.0)  # nats toward the cued keywords, at each try
_OFF_CUE = (
    3.0  # nats, for each keyword missed or crammed in, for a false ending, and for leaving the next sentence no room
)
_FLUENCY = 5.0  # the weight of a passage's surprisal for each token
_SENSE = 2.0  # and of the judge's score
_OFF_COURSE = 4.0  # nats, for a draft that will have to be fitted
_PARAGRAPH_WORDS = 55
_FEWEST_WORDS_FOR_PARAGRAPHS = 110
_TOKENS_PER_WORD = 5  # with the cues


@dataclass(frozen=True)
class Drafted:
    texts: list[str]  # that meet every rule, the best first
    stalled: str  # if there are none: the opening that got furthest


def draft_texts(
    engine: Engine,
    plan: Plan,
    policy: Policy,
    brief: turns.Brief,
    opening: tuple[str, Progress],
    judge: Judge | None,
    settings: GuidedSettings,
    rng: np.random.Generator,
    watch: Watcher,
    is_on_course: Callable[[str, bool], bool] = lambda text, is_over: True,
) -> Job[Drafted]:
    """Where `plan` is a loosened one, `is_on_course` tells whether a text so far, or a whole one, meets the real one."""
    text, progress = opening
    cue = next_cue(plan, progress, 1)
    prompt = chat_prompt(engine, turns.conversation(brief, cue))
    if engine.card.room_after(len(prompt.tokens)) < _TOKENS_PER_WORD * (progress.longest + 20):
        return Drafted([], text)
    drafts = [
        Draft(engine.start(prompt.tokens, prompt.fixed), opening_tokens(engine, text), text, progress, cue, progress)
    ]
    finished: list[Draft] = []

    def show(draft: Draft) -> None:
        watch(tidy(draft.whole), draft.progress.percent / 100)

    while drafts:
        states = yield from advance(engine, [(draft.state, draft.unread) for draft in drafts])
        drafts = [replace(draft, state=state, unread=()) for draft, state in zip(drafts, states, strict=True)]
        candidates: list[Draft] = []
        for pull in _PULLS:
            sampled = yield from sample_passages(engine, policy, drafts, settings, pull, rng, show)
            sampled = [replace(d, off_course=not is_on_course(d.whole, _is_over(plan, d))) for d in sampled]
            candidates += yield from _weighed(plan, sampled, judge, settings)
            if finished or any(is_as_asked(draft) and not _is_stuck(plan, draft) for draft in candidates):
                break
        if not candidates:
            break
        candidates.sort(key=_rank)
        finished += [draft for draft in candidates if _is_over(plan, draft)]
        bar = max((-_rank(draft) for draft in finished), default=-np.inf)
        going = [draft for draft in candidates if not _is_over(plan, draft) and -_rank(draft) > bar]
        drafts = [_cued(engine, plan, draft) for draft in _varied(going, settings.drafts)]
    return Drafted([tidy(draft.whole) for draft in sorted(finished, key=_rank)], drafts[0].text if drafts else text)


def _weighed(plan: Plan, sampled: list[Draft], judge: Judge | None, settings: GuidedSettings) -> Job[list[Draft]]:
    drafts = []
    for draft in sampled:
        ends_off_cue = _is_over(plan, draft) != draft.cue.is_last
        off_cue = draft.missed + max(draft.surplus - 1, 0) / 2 + ends_off_cue + _is_stuck(plan, draft)
        drafts.append(
            replace(
                draft,
                merit=draft.merit
                - draft.surprisal / max(draft.tokens, 1) * _FLUENCY
                - draft.strain
                - _OFF_CUE * off_cue,
            )
        )
    if judge is None or not drafts:
        return drafts
    drafts = _varied(sorted(drafts, key=_rank), max(settings.judged, 3))
    scores = yield from judge([(draft.text, draft.passage.decode(), _is_over(plan, draft)) for draft in drafts])
    return [
        replace(draft, sense=(draft.sense + score) / 2 if draft.text else score)
        for draft, score in zip(drafts, scores, strict=True)
        if score is not None
    ]


def _rank(draft: Draft) -> float:
    return -(draft.merit + _SENSE * draft.sense - _OFF_COURSE * draft.off_course)


def _is_over(plan: Plan, draft: Draft) -> bool:
    return draft.progress.complete and (draft.cue.is_last or is_cramped(plan, draft.progress))


def _is_stuck(plan: Plan, draft: Draft) -> bool:
    return not draft.progress.complete and is_cramped(plan, draft.progress)


def _varied(ranked: list[Draft], count: int) -> list[Draft]:
    """The first so many, of which at most half go on from the same draft while there are others."""
    seen: dict[str, int] = {}
    ahead, behind = list[Draft](), list[Draft]()
    for draft in ranked:
        seen[draft.text] = seen.get(draft.text, 0) + 1
        (ahead if 2 * seen[draft.text] <= count + 1 else behind).append(draft)
    return (ahead + behind)[:count]


def _cued(engine: Engine, plan: Plan, draft: Draft) -> Draft:
    text, progress = draft.whole.rstrip(), draft.progress
    cue = next_cue(plan, progress, draft.cue.number + 1)
    is_long = plan.lengths[0] >= _FEWEST_WORDS_FOR_PARAGRAPHS and not plan.request.max_chars
    breaks = is_long and count_words(text.rpartition("\n")[2]) >= _PARAGRAPH_WORDS - cue.words / 2 and not cue.is_last
    unread = tuple(next_turn(engine, turns.cue_text(cue, turns.kind_of(plan.request, plan.lengths))))
    return replace(
        draft,
        unread=unread,
        text=text,
        cue=cue,
        start=progress,
        passage=b"\n\n" if breaks else b" ",
        strain=0.0,
        surprisal=0.0,
        tokens=0,
    )
