"""The guided method: ask, choose in code, ask for the measured gap, check. The fallback does what that cannot."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from keywright.errors import ModelError, NoLocalModelError
from keywright.keywords.facts import omitted_limits
from keywright.prompts.asking import choice_prompt, gap_prompt, is_tight, text_prompt
from keywright.rules.foreign import language_fault
from keywright.rules.gaps import distance
from keywright.rules.manuscript import Manuscript
from keywright.rules.planning import Plan
from keywright.rules.text import count_words, normalize
from keywright.writing.choosing import Choice, choose
from keywright.writing.claims import Tester, claim_faults, tester_for
from keywright.writing.condensing import condense, is_long
from keywright.writing.fallback import Fallback, Written
from keywright.writing.fitting import Fitter
from keywright.writing.jobs import Job, Watcher
from keywright.writing.responder import Responder, ask, no_use, pick
from keywright.writing.settings import Settings
from keywright.writing.team import Team

_ROUNDS = 4  # of asking


@dataclass
class Loop:
    """Writes the drafts of one request, one after another."""

    plan: Plan
    team: Team
    settings: Settings
    watch: Watcher
    _given: list[str] = field(default_factory=list)
    _notes: str | None = None  # on a long source, which stand for it in prompts
    _shown: tuple[str, float] = ("", 0.0)

    def next_text(self, rng: np.random.Generator) -> Job[Written]:
        request = self.plan.request
        if request.text and not (self._given or request.source) and self.plan.check(request.text).satisfied:
            written = Written(request.text, ())
        elif request.text is not None:
            written = yield from self._fitted(request.text, rng)
        elif (responder := self.team.responder()) and responder.is_capable:
            written = yield from self._asked(responder, rng)
        else:
            written = yield from self._fallen_back(None, rng)
        self._given.append(written.text)
        if request.source and self._tester:
            return replace(written, claims=(yield from self._tester.claims(written.text)))
        return written

    def _asked(self, responder: Responder, rng: np.random.Generator) -> Job[Written]:
        plan, source, by = self.plan, (yield from self._source()), (f"draft: {responder.name}",)
        prompt = text_prompt(plan, source, is_tight(plan), self._given)
        count, nearest, last = max(self.settings.beams // 8, 1), Choice("", []), list[str]()
        for round_ in range(_ROUNDS):
            replies = yield from ask(responder, prompt, plan.lengths[1], self.settings, rng, self._pulse, count)
            choices = [choice for reply in replies if (choice := choose(plan, reply)).text]
            if valid := list(dict.fromkeys(choice.text for choice in choices if not choice.advice)):
                best = yield from pick(responder, choice_prompt(plan, source, valid), valid, rng, self._pulse)
                choices = [(yield from self._checked(best))]
                if not (round_ or choices[0].advice or plan.request.max_chars):  # once: there may be no room
                    omitted = omitted_limits(plan.request, choices[0].text)
                    choices[0].advice.extend(f'state this limit too: "{limit}"' for limit in omitted)
                if not choices[0].advice:
                    return Written(choices[0].text, by + (f"fit: {responder.name}",) * bool(round_))
            if round_ and replies == last and not any(map(self._is_an_attempt, replies)):
                raise no_use(responder, replies)
            last = replies
            if choices:
                nearest = min(choices, key=lambda choice: distance(plan, plan.check(choice.text)))
                prompt, count = gap_prompt(plan, source, *nearest), 1
                self._show(nearest.text, (round_ + 1) / (_ROUNDS + 1))
        try:
            return (yield from self._fallen_back(Written(nearest.text, by), rng))
        except NoLocalModelError as error:
            raise ModelError(
                f"{error}\nThe nearest draft: {nearest.text}\nWhat it needs: {'; '.join(nearest.advice)}"
            ) from None

    def _checked(self, text: str) -> Job[Choice]:
        """For what no rule can see: a text that has been given already, is in the wrong language, or is not true."""
        if normalize(text) in map(normalize, self._given):
            return Choice(text, ["it has been written already; write another"])
        if wrong := language_fault(text, self.plan.rules.language):
            return Choice(text, [wrong])
        claims = (yield from self._tester.claims(text)) if self._tester else ()
        return Choice(text, [fault.message for fault in claim_faults(text, claims)])

    def _is_an_attempt(self, reply: str) -> bool:
        """At the text, and not some such notice as "out of credits"."""
        has_keyword = self.plan.rules.keyword_finder.find(normalize(reply))
        return bool(has_keyword) or count_words(reply) >= self.plan.lengths[0]

    def _fallen_back(self, start: Written | None, rng: np.random.Generator) -> Job[Written]:
        engine, source = self.team.engine(), (yield from self._source())
        fallback = Fallback(engine, self.plan, source, self._tester, self.settings, rng, self._show)
        return (yield from fallback.write(start, self._given))

    def _fitted(self, text: str, rng: np.random.Generator) -> Job[Written]:
        self._show(text, 0.5)
        source = yield from self._source()
        fitter = Fitter(Manuscript(self.plan), source, self.team, self._tester, self.settings, rng, self._pulse)
        return (yield from fitter.fit(self._given))

    def _source(self) -> Job[str | None]:
        """As much of it as a prompt holds."""
        source = self.plan.request.source
        if source and not self._notes and is_long(source) and (responder := self.team.responder()):
            keywords = [keyword.text for keyword in self.plan.request.keywords]
            self._notes = yield from condense(responder, source, keywords, self._show)
        return self._notes or source

    @cached_property
    def _tester(self) -> Tester | None:
        return tester_for(self.plan.request, self.team, self._pulse)

    def _show(self, text: str, fraction: float) -> None:
        self._shown = text, min(fraction, 1.0)
        self._pulse()

    def _pulse(self) -> None:
        self.watch(*self._shown)
