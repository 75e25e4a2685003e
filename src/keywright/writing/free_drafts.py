"""Whole stories, written with no guard. Steered toward each keyword, a small model loses its plot; so a story whose
keywords may stand anywhere is written freely many times, and the soundest of those near the rules is fitted."""

import numpy as np

from keywright.engines.protocol import Engine
from keywright.keywords.verbs import other_forms
from keywright.prompts.building import chat_prompt
from keywright.prompts.turns import Brief
from keywright.prompts.whole_story import whole_stories
from keywright.rules.matching import find_first
from keywright.rules.planning import Plan
from keywright.rules.text import count_words
from keywright.writing.assistant import LocalAssistant
from keywright.writing.jobs import Job, Watcher
from keywright.writing.judging import Judge, Passage
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import is_prose, tidy

_SHORTEST = 25  # words
_WORD_LIST = 6  # keywords, with a premise
_FULL_EFFORT_WORDS = 110  # a longer story is drafted fewer times
_FEWEST_DRAFTS = 4
_TOKENS_PER_WORD = 1.5
_TOKENS_TO_JUDGE = 700  # for the examples that come with the question

# What a fit is expected to take from the judge's score.
_FAULT = 1.6
_WRONG_FORM = 1.0
_TENTH_TOO_SHORT = 1.0
_TENTH_TOO_LONG = 0.6


def can_go_free(plan: Plan) -> bool:
    request = plan.request
    is_bound = request.level or request.source or request.begin or request.headline or request.max_chars
    is_placed = request.ordered or any(keyword.position for keyword in request.keywords)
    # A free draft misses several words of a list, and so many mends read worse than cues do.
    is_word_list = request.prompt and len(request.keywords) >= _WORD_LIST
    return not (is_bound or is_placed or is_word_list) and plan.lengths[1] >= _SHORTEST


def free_drafts(
    engine: Engine,
    plan: Plan,
    brief: Brief,
    judge: Judge,
    settings: GuidedSettings,
    rng: np.random.Generator,
    watch: Watcher,
) -> Job[list[str]]:
    """The most promising first; none if the model's window is too short."""
    longest, asked = plan.lengths[1], whole_stories(brief, plan.lengths)
    most_tokens = round(_TOKENS_PER_WORD * longest) + 10
    if engine.card.room_after(len(chat_prompt(engine, asked[0]).tokens)) < most_tokens + _TOKENS_TO_JUDGE:
        return []
    share = min(_FULL_EFFORT_WORDS / longest, 1) ** 0.5
    count = max(round(share * settings.beams), min(settings.beams, _FEWEST_DRAFTS))
    writer = LocalAssistant(engine, lambda text: watch(tidy(text), count_words(text) / longest / 2))
    replies = yield from writer.replies(asked, -(-count // len(asked)), most_tokens, settings, rng, lambda: None)
    distances = {draft: _distance(plan, draft) for own in replies for draft in map(tidy, own) if is_prose(draft)}
    nearest = sorted(distances, key=distances.__getitem__)[: max(round(share * settings.judged), 2)]
    scores = yield from judge.scores([Passage(draft) for draft in nearest])
    merits = {draft: (score or 0) - distances[draft] for draft, score in zip(nearest, scores, strict=True)}
    return sorted(merits, key=lambda draft: -merits[draft])


def _distance(plan: Plan, draft: str) -> float:
    verdict, (shortest, longest) = plan.check(draft), plan.lengths
    missing = [placement.text for placement in verdict.keywords if placement.word is None]
    inflected = sum(bool(find_first(draft, other_forms(text))) for text in missing)
    faults = sum(fault.rule != "length" for fault in verdict.faults) - inflected
    short, long = 1 - verdict.words / shortest, verdict.words / longest - 1
    return _FAULT * faults + _WRONG_FORM * inflected + 10 * max(_TENTH_TOO_SHORT * short, _TENTH_TOO_LONG * long, 0)
