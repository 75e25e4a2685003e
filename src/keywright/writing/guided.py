"""The guided method: draft, choose, fit. What no fit can mend, the local model finishes under the guard."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from keywright.prompts.rewording import whole_draft
from keywright.rules.planning import Plan
from keywright.rules.text import split_sentences
from keywright.writing.assistant import Assistant
from keywright.writing.digest import digest, is_long
from keywright.writing.fitting import Fitter
from keywright.writing.jobs import Job, Watcher
from keywright.writing.judging import Judge, Passage
from keywright.writing.local import LocalWriter, Written
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import tidy
from keywright.writing.team import Team

_WORDS_PER_NAT = 6  # changed by a fit, against the judge's score
_DRAFTS_FITTED = 2
_TOKENS_PER_WORD = 3
_REWRITTEN = "no rewording of its sentences met the rules, so the changed part was written anew; read it for meaning"


class Guided:
    """Writes the drafts of one request, one after another."""

    def __init__(self, plan: Plan, team: Team, settings: GuidedSettings, watch: Watcher) -> None:
        self._plan, self._request = plan, plan.request
        self._team, self._settings, self._watch = team, settings, watch
        self._shown = ("", 0.0)
        self._source = self._request.source  # as much of it as a prompt holds
        self._given: list[str] = []
        self._ready: list[Written] = []  # made along the way, the best first

    def next_text(self, rng: np.random.Generator) -> Job[Written]:
        ready = [written for written in self._ready if self._is_new(written.text)]
        written, *self._ready = ready or (yield from self._write(rng))
        self._given.append(written.text)
        if self._request.source and (tester := self._judge.tester):
            return replace(written, claims=(yield from tester.claims(written.text)))
        return written

    def _write(self, rng: np.random.Generator) -> Job[list[Written]]:
        local, by = None, (f"draft: {self._team.name}",)
        if (text := self._request.text) is not None:
            if (yield from self._may_stay(text)):
                return [Written(text, ())]
            yield from self._read_source()
            drafts, fitted = [Written(text, ())], (yield from self._fitted(Written(text, ()), rng))
        else:
            yield from self._read_source()
            if self._team.remote:
                texts = yield from self._remote_drafts(self._team.remote, rng)
            else:
                texts = yield from (local := self._local(rng)).loose_drafts()
                by = (f"draft: {self._team.engine().card.name}",)
            drafts = [Written(text, by) for text in texts if self._is_new(text)]
            fitted = yield from self._chosen_or_fitted(drafts, rng)
        if fitted:
            return fitted
        finished = yield from (local or self._local(rng)).finish(drafts[0] if drafts else None, self._given)
        return [replace(own, notes=(*own.notes, _REWRITTEN)) if self._request.text else own for own in finished]

    def _may_stay(self, text: str) -> Job[bool]:
        if self._given or not self._plan.check(text).satisfied:
            return False
        return not self._request.source or (yield from self._judge.first_false(text)) is None

    def _read_source(self) -> Job[None]:
        """Once for all drafts: the notes, with their passages, may themselves be long."""
        is_unread = self._source is self._request.source
        if is_unread and self._source and is_long(self._source) and (assistant := self._team.assistant()):
            keywords = [keyword.text for keyword in self._request.keywords]
            self._source = yield from digest(assistant, self._source, keywords, self._show)

    def _remote_drafts(self, remote: Assistant, rng: np.random.Generator) -> Job[list[str]]:
        """The nearest to the rules first."""
        asked = [whole_draft(self._request, self._plan.lengths, self._source)]
        count, most_tokens = max(self._settings.beams // 4, 1), _TOKENS_PER_WORD * self._plan.lengths[1] + 32
        (replies,) = yield from remote.replies(asked, count, most_tokens, self._settings, rng, self._pulse)
        return sorted(dict.fromkeys(map(tidy, replies)), key=lambda draft: len(self._plan.check(draft).faults))

    def _chosen_or_fitted(self, drafts: list[Written], rng: np.random.Generator) -> Job[list[Written]]:
        """A draft that meets the rules is taken, unless a better one is still better once fitted."""
        valid = yield from self._judge.supported([d.text for d in drafts if self._plan.check(d.text).satisfied])
        sound = [draft for draft in drafts if draft.text in valid]
        if self._team.remote and (sound := (yield from self._chosen(sound))):  # the local drafter judges its own
            return sound
        for draft in drafts[:_DRAFTS_FITTED]:
            if draft in sound:
                break
            if fitted := (yield from self._fitted(draft, rng)):
                rivals = (yield from self._chosen([fitted[0], sound[0]])) if sound else []
                return (yield from self._proofread(rivals + fitted + sound))
        return (yield from self._proofread(sound))

    def _proofread(self, candidates: list[Written]) -> Job[list[Written]]:
        by_text = {written.text: written for written in candidates}
        return [by_text[text] for text in (yield from self._judge.proofread(list(by_text)))]

    def _fitted(self, draft: Written, rng: np.random.Generator) -> Job[list[Written]]:
        self._show(draft.text, 0.5)
        assistant = self._team.assistant()
        fitter = Fitter(self._plan, draft.text, self._source, assistant, self._judge, self._pulse)
        by = (*draft.by, f"fit: {assistant.name}") if assistant else draft.by
        fitted = {text: cost for text, cost in (yield from fitter.fit(self._settings, rng)) if self._is_new(text)}
        return (yield from self._chosen([Written(text, by) for text in fitted], list(fitted.values())))

    def _chosen(self, candidates: list[Written], costs: Sequence[int] = ()) -> Job[list[Written]]:
        """Those that may stand, the best first. `costs` are the words that were changed to make each."""
        scores = yield from self._judge.scores([Passage(written.text) for written in candidates])
        merits = {
            written: score - cost / _WORDS_PER_NAT
            for written, score, cost in zip(candidates, scores, costs or [0] * len(scores), strict=True)
            if score is not None
        }
        return sorted(merits, key=lambda written: -merits[written])

    def _local(self, rng: np.random.Generator) -> LocalWriter:
        source = self._source or self._request.text
        return LocalWriter(self._team.engine(), self._plan, source, self._judge, self._settings, rng, self._show)

    def _is_new(self, text: str) -> bool:
        """A fit may differ from the last by a sentence, but a draft must differ in most."""
        own = set(split_sentences(text))
        most_shared = len(own) - 1 if self._request.text else len(own) // 2
        return all(len(own & set(split_sentences(given))) <= most_shared for given in self._given)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._request, self._team, self._settings.judged > 0, self._pulse)

    def _show(self, text: str, fraction: float) -> None:
        self._shown = text, min(fraction, 1.0)
        self._pulse()

    def _pulse(self) -> None:
        self._watch(*self._shown)
