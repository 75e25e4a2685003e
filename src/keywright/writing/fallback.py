"""For a model that cannot be asked for a whole text: cued sentences under the guard, and the search behind them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from keywright.engines.protocol import Engine
from keywright.errors import NoTextError
from keywright.keywords.facts import noted_facts
from keywright.prompts.building import build_prompt
from keywright.prompts.turns import brief_for
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.result import Claim
from keywright.rules.text import count_words, normalize, sentence_spans, split_sentences
from keywright.writing.claims import Tester
from keywright.writing.composing import Composer, can_compose
from keywright.writing.cues import is_cramped
from keywright.writing.drafting import Drafter
from keywright.writing.extracting import can_extract, extracted, must_extract, unextractable
from keywright.writing.jobs import Job, Watcher
from keywright.writing.policy import Policy
from keywright.writing.responder import LocalResponder
from keywright.writing.search import search
from keywright.writing.settings import Settings
from keywright.writing.style import tidy

_WORDS_PER_KEYWORD = 9
_TRIES = 3  # at cued sentences before the search; and at both, for a text whose every sentence is supported
_REWORDED = "a small model put this summary in its own words, and may have mixed up facts; read it against the article"


@dataclass(frozen=True)
class Written:
    text: str
    by: tuple[str, ...]
    claims: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass
class Fallback:
    """Serves one draft."""

    engine: Engine
    plan: Plan
    source: str | None  # as much of it as a prompt holds
    tester: Tester | None
    settings: Settings
    rng: np.random.Generator
    watch: Watcher

    def write(self, start: Written | None, given: Collection[str]) -> Job[Written]:
        """A text that meets every rule and is not among those `given`, from as much of `start` as can stay."""
        if text := (yield from self._from_source(given)):
            return Written(text, (f"draft: {self.engine.card.name}",))
        request = self.plan.request
        if not start and can_compose(request) and (facts := noted_facts(request)):
            start = Written(" ".join([request.begin or "", *facts]).strip(), ())  # or free writing would drop some
        written = yield from self._drafted(start, list(map(normalize, given)))
        is_risky = self.tester and request.task == "summary" and not LocalResponder(self.engine).is_capable
        return replace(written, notes=(*written.notes, _REWORDED)) if is_risky else written

    def _from_source(self, given: Collection[str]) -> Job[str | None]:
        """In the words of a list of facts, or of an article."""
        plan, tester, pulse = self.plan, self.tester, partial(self.watch, "", 0.5)
        if not (tester and self.engine.card.chats):
            return None
        responder = LocalResponder(self.engine)
        if can_compose(plan.request):
            return (yield from Composer(plan, responder, tester, self.settings, self.rng, pulse).text(given))
        if not (can_extract(plan.request) and self.source):
            return None
        text = yield from extracted(plan, self.source, responder, tester, self.rng, pulse, given)
        if text is None and must_extract(plan.request) and not responder.is_capable:
            raise unextractable(plan, responder.name)
        return text

    def _drafted(self, start: Written | None, taken: list[str]) -> Job[Written]:
        engine, plan, policy = self.engine, self.plan, self._policy
        opening = self._opening(start.text[: (yield from self._first_false(start.text))] if start else "")
        by = dict.fromkeys(start.by if start and opening[1].words > policy.start.words else ())
        brief = brief_for(plan.request, self.source, self.rng)
        drafter = Drafter(engine, plan, policy, brief, self.tester, self.settings, self.rng, self.watch)
        for _ in range(_TRIES):
            for _ in range(_TRIES * engine.card.chats):
                text, progress = yield from drafter.draft(opening)
                by |= {f"draft: {engine.card.name}": None} if progress.words > opening[1].words else {}
                is_new, false = normalize(text) not in taken, (yield from self._first_false(text))
                if progress.complete and is_new and false is None:
                    return Written(text, tuple(by) or (f"draft: {engine.card.name}",))
                opening = self._opening(text[:false]) if is_new else opening
            prompt = build_prompt(engine, plan.request, plan.lengths)
            text = yield from search(engine, prompt, policy, opening, self.settings, self.rng, taken, self.watch)
            if (false := (yield from self._first_false(text))) is None:
                return Written(text, (*by, f"search: {engine.card.name}"), notes=prompt.notes)
            sentence_before = max((at for at, _ in sentence_spans(text[:false])), default=0)
            opening = self._opening(text[:sentence_before])
        raise self._untrue(text, false or 0)

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self.plan.layout, self.plan.lengths, self.engine.vocabulary)

    def _first_false(self, text: str) -> Job[int | None]:
        return (yield from self.tester.first_false(text)) if self.tester else None

    def _opening(self, text: str) -> tuple[str, Progress]:
        """The most whole sentences of a text after which the rest can be written at ease; at least `begin`."""
        request = self.plan.request
        if request.headline or request.max_chars:
            text = normalize(text)  # as the guard will count it
        for _, end in reversed(sentence_spans(text)):
            progress = self._policy.guard.after(text[:end])
            if progress and progress.safe and not is_cramped(self.plan, progress) and self._has_room(progress):
                return tidy(text[:end]), progress
        return tidy(" ".join((request.begin or "").split())), self._policy.start

    def _has_room(self, progress: Progress) -> bool:
        """For a short sentence for each keyword that is still owed, or for their share of the text, if that is less."""
        each = min(_WORDS_PER_KEYWORD, progress.shortest / max(len(self.plan.request.keywords), 1))
        return progress.longest - progress.words >= each * progress.owed.bit_count()

    def _untrue(self, text: str, false: int) -> NoTextError:
        true_words, shortest = count_words(text[:false]), self.plan.lengths[0]
        shorter = f"the source may not fill {shortest} words, so ask for about {true_words}, or "
        return NoTextError(
            f'no text was found that keeps to its source: the last try said "{split_sentences(text[false:])[0]}"; '
            + shorter * (0 < true_words < shortest)
            + "give more facts, change the keywords, or set allow_new (--allow-new)"
        )
