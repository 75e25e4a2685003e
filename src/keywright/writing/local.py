"""Writing by the local model: loose drafts to be fitted, and a text that meets every rule, whatever the model."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Engine
from keywright.errors import KeywrightError
from keywright.prompts.building import build_prompt
from keywright.prompts.heroes import hero_for
from keywright.prompts.turns import Brief, kind_of
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.result import Claim
from keywright.rules.text import count_words, normalize, sentence_spans, split_sentences
from keywright.writing.cues import is_cramped, loosened
from keywright.writing.drafting import Drafter
from keywright.writing.fitting import progress_of
from keywright.writing.free_drafts import can_go_free, free_drafts
from keywright.writing.jobs import Job, Watcher
from keywright.writing.judging import Judge
from keywright.writing.main_news import Reading, read_article
from keywright.writing.policy import Policy
from keywright.writing.search import search
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import tidy

_WORDS_PER_KEYWORD = 9
_TRIES = 3  # at a text whose every sentence is supported


@dataclass(frozen=True)
class Written:
    text: str
    by: tuple[str, ...]
    claims: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()


class LocalWriter:
    """Serves one draft. `source` is what its prompts hold of the request's source, or else of a text to retell."""

    def __init__(
        self,
        engine: Engine,
        plan: Plan,
        source: str | None,
        judge: Judge,
        settings: GuidedSettings,
        rng: np.random.Generator,
        watch: Watcher,
    ) -> None:
        self._engine, self._plan, self._request = engine, plan, plan.request
        self._judge, self._settings, self._rng, self._watch = judge, settings, rng, watch
        self._policy = Policy(plan.layout, plan.lengths, engine.vocabulary)
        self._brief = Brief(plan.request, kind_of(plan.request, plan.lengths), source, hero_for(plan.request, rng))

    def loose_drafts(self) -> Job[list[str]]:
        """Stories that are near the rules, the most promising first; none where it is better to keep to them."""
        suits = self._engine.card.chats and self._request.task == "story" and self._settings.judged
        if suits and can_go_free(self._plan):
            drafts = free_drafts(
                self._engine, self._plan, self._brief, self._judge, self._settings, self._rng, self._watch
            )
            return (yield from drafts)
        if not (loose := suits and loosened(self._plan)):
            return []
        policy = Policy(loose.layout, loose.lengths, self._engine.vocabulary)
        drafter = self._drafter(loose, policy)
        for brief in self._briefs():
            drafted = yield from drafter.draft(brief, (self._opening("")[0], policy.start), self._is_on_course)
            if drafted.texts:
                return drafted.texts
        return []

    def finish(self, start: Written | None, given: Collection[str]) -> Job[list[Written]]:
        """Texts that meet every rule and are not among those `given`, from as much of `start` as can stay."""
        engine, taken = self._engine, list(map(normalize, given))
        opening = self._opening(start.text[: (yield from self._judge.first_false(start.text))] if start else "")
        by = start.by if start and opening[1].words > self._policy.start.words else ()
        briefs, article, reading = self._briefs(), self._brief.source, None
        if briefs and article and self._brief.kind == "summary":
            reading = yield from read_article(engine, article, lambda: self._watch("", 0))
            briefs = briefs if reading else []
        drafter = self._drafter(self._plan, self._policy, reading)
        for _ in range(_TRIES):
            for brief in briefs:
                drafted = yield from drafter.draft(brief, opening)
                by_drafter = tuple(dict.fromkeys((*by, f"draft: {engine.card.name}")))
                new = [text for text in drafted.texts if normalize(text) not in taken]
                if texts := (yield from self._judge.supported(new)):
                    return [Written(text, by_drafter) for text in (yield from self._judge.proofread(texts))]
                stalled = self._opening(drafted.stalled)
                by, opening = by_drafter if stalled[1].words > opening[1].words else by, stalled
            prompt = build_prompt(engine, self._request, self._plan.lengths)
            text = yield from search(
                engine, prompt, self._policy, opening, self._settings, self._rng, taken, self._watch
            )
            if (false := (yield from self._judge.first_false(text))) is None:
                return [Written(text, (*by, f"search: {engine.card.name}"), notes=prompt.notes)]
            sentence_before = max((at for at, _ in sentence_spans(text[:false])), default=0)
            opening = self._opening(text[:sentence_before])
        raise self._untrue(text, false or 0)

    def _drafter(self, plan: Plan, policy: Policy, reading: Reading | None = None) -> Drafter:
        return Drafter(self._engine, plan, policy, self._judge, self._settings, self._rng, self._watch, reading)

    def _briefs(self) -> list[Brief]:
        """To be tried in turn: a model that keeps saying a keyword too early is not told of it until it is due."""
        return [self._brief, replace(self._brief, foretells=False)] if self._engine.card.chats else []

    def _is_on_course(self, text: str, is_over: bool) -> bool:
        progress = progress_of(self._policy.guard, text)
        return bool(progress and (progress.complete if is_over else not is_cramped(self._plan, progress)))

    def _opening(self, text: str) -> tuple[str, Progress]:
        """The most whole sentences of a text after which the rest can be written at ease; at least `begin`."""
        if self._request.headline or self._request.max_chars:
            text = normalize(text)  # as the guard will count it
        for _, end in reversed(sentence_spans(text)):
            progress = progress_of(self._policy.guard, text[:end])
            if progress and progress.safe and not is_cramped(self._plan, progress) and self._has_room(progress):
                return tidy(text[:end]), progress
        return tidy(" ".join((self._request.begin or "").split())), self._policy.start

    def _has_room(self, progress: Progress) -> bool:
        """For a short sentence for each keyword that is still owed, or for their share of the text, if that is less."""
        each = min(_WORDS_PER_KEYWORD, progress.shortest / max(len(self._request.keywords), 1))
        return progress.longest - progress.words >= each * progress.owed.bit_count()

    def _untrue(self, text: str, false: int) -> KeywrightError:
        sentence, true_words, shortest = (
            split_sentences(text[false:])[0],
            count_words(text[:false]),
            self._plan.lengths[0],
        )
        shorter = f"the source may not fill {shortest} words, so ask for about {true_words}, or "
        return KeywrightError(
            f'no text was found that keeps to its source: the last try said "{sentence}"; '
            + shorter * (0 < true_words < shortest)
            + "give more facts, change the keywords, or set allow_new (--allow-new)"
        )
