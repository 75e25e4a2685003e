"""A small model's sentences for a word list: many are sampled, and the one that best gives its word away is kept."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from keywright.prompts import per_word
from keywright.prompts.questions import is_correct
from keywright.rules.foreign import language_fault
from keywright.rules.languages import ENGLISH
from keywright.rules.lemmas import without_lead
from keywright.rules.planning import Plan
from keywright.rules.text import normalize
from keywright.writing.jobs import Job
from keywright.writing.responder import LocalResponder, Pulse
from keywright.writing.settings import Settings
from keywright.writing.style import is_prose

_ROUNDS = 3
_CLEAR = 3.0  # log odds of the right word against the bank's others
_PLAIN, _SOUND = 5.0, 4.0  # log odds past which a sentence is no clearer, and no more correct
_PROOFREAD = 3  # of each word's clearest sentences
_TOKENS_PER_WORD = 2


def best_sentences(
    responder: LocalResponder,
    plan: Plan,
    earlier: Collection[str],
    settings: Settings,
    rng: np.random.Generator,
    pulse: Pulse,
) -> Job[list[str | None]]:
    """For each word, or None if no sentence met the rules. A word is tried again while its blank is unclear."""
    request, scores = plan.request, [dict[str, float]() for _ in plan.parts]
    bank = [keyword.text for keyword in request.keywords]
    bare = [without_lead(normalize(word), request.language_code) for word in bank]  # or all might open with "la"
    for round_ in range(_ROUNDS):
        wanted = [number for number, own in enumerate(scores) if max(own.values(), default=-np.inf) < _CLEAR]
        asked = [per_word.sentence_for(request, bank[number]) for number in wanted]
        hotter = replace(settings, temperature=settings.temperature * (1.2 + round_ / 5))
        count, most_tokens = max(settings.beams // 2, 1), _TOKENS_PER_WORD * plan.lengths[1] + 8
        answers = yield from responder.replies(asked, count, most_tokens, hotter, rng, pulse)
        gapped = {
            (number, sentence): with_blank
            for number, replies in zip(wanted, answers, strict=True)
            for sentence in replies
            if sentence not in scores[number] and sentence not in earlier
            if (with_blank := _gapped(plan.parts[number], sentence))
        }
        questions = [per_word.gap_fill(request, bare, own) for own in gapped.values()]
        odds = yield from responder.odds(questions, bare, pulse)
        for (number, sentence), own in zip(gapped, odds, strict=True):
            # Words that open with the same token cannot be told apart by it.
            scores[number][sentence] = own[number] - np.logaddexp.reduce(own[own != own[number]])
    clearest = [sorted(own, key=own.__getitem__, reverse=True)[:_PROOFREAD] for own in scores]
    read = [sentence for own in clearest if len(own) > 1 for sentence in own] * (request.language_code == ENGLISH)
    correct = dict(zip(read, (yield from responder.leanings(list(map(is_correct, read)), pulse)), strict=True))
    return [
        max(own, key=lambda one: min(clarity[one], _PLAIN) + min(correct.get(one, 0), _SOUND), default=None)
        for own, clarity in zip(clearest, scores, strict=True)
    ]


def _gapped(part: Plan, sentence: str) -> str | None:
    """With a blank for its word, if it meets the rules."""
    verdict = part.check(sentence)
    if (
        not verdict.satisfied
        or "\n" in sentence
        or not is_prose(sentence)
        or language_fault(sentence, verdict.language)
    ):
        return None
    (word,) = verdict.keywords
    return sentence[: word.start] + per_word.BLANK + sentence[word.end :]
