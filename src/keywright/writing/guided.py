"""The guided method. Texts are drafted freely and chosen among, or fitted; the search is the net beneath both."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from keywright.errors import KeywrightError
from keywright.prompts.building import build_prompt
from keywright.prompts.rewording import whole_draft
from keywright.prompts.turns import Brief, plotting
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.result import Claim
from keywright.rules.text import count_words, normalize, sentence_spans, split_sentences
from keywright.writing.cues import is_cramped, loosened
from keywright.writing.digest import digest, is_long
from keywright.writing.drafting import draft_texts
from keywright.writing.fitting import Fitter, progress_of
from keywright.writing.jobs import Job, Watcher
from keywright.writing.judging import Judge
from keywright.writing.policy import Policy
from keywright.writing.search import search
from keywright.writing.settings import GuidedSettings
from keywright.writing.style import tidy
from keywright.writing.team import Team

_TRIES = 3  # at a text whose every sentence is supported
_PLOT_TOKENS = 110
_WORDS_PER_NAT = 6  # changed by a fit, against the judge's score
_DRAFTS_FITTED = 2
_TOKENS_PER_WORD = 3


@dataclass(frozen=True)
class Written:
    text: str
    by: tuple[str, ...]
    claims: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()


class Guided:
    """Writes the drafts of one request, one after another."""

    def __init__(self, plan: Plan, team: Team, settings: GuidedSettings, watch: Watcher) -> None:
        self._plan, self._request = plan, plan.request
        self._team, self._settings, self._watch = team, settings, watch
        self._shown = ("", 0.0)
        self._source = self._request.source  # as much of it as a prompt holds
        self._plot: str | None = None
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
        text, by, self._plot = self._request.text, tuple[str, ...](), None
        if text is not None:
            if not self._given and self._plan.check(text).satisfied and (yield from self._first_false(text)) is None:
                return [Written(text, ())]
            if fitted := (yield from self._fitted(text, (), rng)):
                return fitted
        elif self._source and is_long(self._source) and (assistant := self._team.assistant()):
            keywords = [keyword.text for keyword in self._request.keywords]
            self._source = yield from digest(assistant, self._source, keywords, self._show)
        if text is None and (drafts := (yield from self._free_drafts(rng))):
            by = (f"draft: {self._team.name}",)
            if chosen := (yield from self._chosen_or_fitted(drafts, by, rng)):
                return chosen
            text = drafts[0]
        return (yield from self._local(text, by, rng))

    def _free_drafts(self, rng: np.random.Generator) -> Job[list[str]]:
        """The most promising first. They may break the rules."""
        if self._team.remote:
            return (yield from self._remote_drafts(rng))
        engine = self._team.engine()
        loose = engine.card.chats and self._request.task == "story" and self._settings.judged and loosened(self._plan)
        if not loose:
            return []

        def is_on_course(text: str, is_over: bool) -> bool:
            progress = progress_of(self._policy.guard, text)
            return bool(progress and (progress.complete if is_over else not is_cramped(self._plan, progress)))

        policy = Policy(loose.layout, loose.lengths, engine.vocabulary)
        opening, brief = (self._opening("")[0], policy.start), (yield from self._brief(None, rng))
        for told in (brief, replace(brief, foretells=False)):
            drafted = yield from draft_texts(
                engine,
                loose,
                policy,
                told,
                opening,
                self._judge.passages,
                self._settings,
                rng,
                self._show,
                is_on_course,
            )
            if drafted.texts:
                break
        return drafted.texts

    def _chosen_or_fitted(self, drafts: list[str], by: tuple[str, ...], rng: np.random.Generator) -> Job[list[Written]]:
        sound = [Written(draft, by) for draft in drafts if self._plan.check(draft).satisfied]
        if self._team.remote:
            sound = yield from self._chosen([(written, 0) for written in sound])
        sound = [written for written in sound if self._is_new(written.text)]
        for draft in [draft for draft in drafts if self._is_new(draft)][:_DRAFTS_FITTED]:
            if sound and (self._team.remote or sound[0].text == draft):
                break
            if fitted := (yield from self._fitted(draft, by, rng)):
                rivals = yield from self._chosen([(written, 0) for written in fitted[:1] + sound[:1]])
                return list(dict.fromkeys(rivals + fitted + sound))
        return sound

    def _brief(self, retold: str | None, rng: np.random.Generator) -> Job[Brief]:
        """A long story gets a plot first: the one of several that makes most sense."""
        brief, assistant = Brief(self._request, self._plan.lengths, self._source or retold), self._team.assistant()
        if brief.kind != "long story" or assistant is None or not self._team.engine().card.chats:
            return brief
        if self._plot is None:
            count = self._settings.judged or 1
            (plots,) = yield from assistant.replies(
                [plotting(brief)], count, _PLOT_TOKENS, self._settings, rng, self._pulse
            )
            scores = yield from self._judge.passages([("", plot, True) for plot in plots])
            self._plot = normalize(max(zip((score or 0 for score in scores), plots, strict=True), default=(0, ""))[1])
        return replace(brief, plot=self._plot)

    def _remote_drafts(self, rng: np.random.Generator) -> Job[list[str]]:
        """The nearest to the rules first."""
        assert self._team.remote is not None
        asked = [whole_draft(self._request, self._plan.lengths, self._source)]
        count, most_tokens = max(self._settings.beams // 4, 1), _TOKENS_PER_WORD * self._plan.lengths[1] + 32
        (replies,) = yield from self._team.remote.replies(asked, count, most_tokens, self._settings, rng, self._pulse)
        drafts = list(dict.fromkeys(map(tidy, replies)))
        return sorted(drafts, key=lambda draft: len(self._plan.check(draft).faults))

    def _fitted(self, text: str, by: tuple[str, ...], rng: np.random.Generator) -> Job[list[Written]]:
        self._show(text, 0.5)
        assistant = self._team.assistant()
        fitter = Fitter(self._plan, text, assistant, self._judge.tester, self._pulse)
        by += (f"fit: {assistant.name}",) if assistant else ()
        fitted = yield from fitter.fit(self._settings, rng)
        return (yield from self._chosen([(Written(text, by), cost) for text, cost in fitted]))

    def _chosen(self, candidates: list[tuple[Written, int]]) -> Job[list[Written]]:
        """Those that may stand, the best first. Each comes with the words that were changed to make it."""
        candidates = [(written, cost) for written, cost in candidates if self._is_new(written.text)]
        scores = yield from self._judge.passages([("", written.text, True) for written, _ in candidates])
        merits = {
            written: score - cost / _WORDS_PER_NAT
            for (written, cost), score in zip(candidates, scores, strict=True)
            if score is not None
        }
        return sorted(merits, key=lambda written: -merits[written])

    def _local(self, start: str | None, by: tuple[str, ...], rng: np.random.Generator) -> Job[list[Written]]:
        """Written by the local model, from as much of `start` as can stay."""
        plan, engine, settings = self._plan, self._team.engine(), self._settings
        policy, judge = self._policy, None if self._judge.is_idle else self._judge.passages
        brief = yield from self._brief(self._request.text, rng)
        opening = self._opening(start[: (yield from self._first_false(start))] if start else "")
        by = by if opening[1].words > policy.start.words else ()
        for _ in range(_TRIES):
            # A model that keeps saying a keyword too early is not told of it until it is due.
            for foretells in (True, False) if engine.card.chats else ():
                brief = replace(brief, foretells=foretells)
                drafted = yield from draft_texts(engine, plan, policy, brief, opening, judge, settings, rng, self._show)
                drafter = (*by, f"draft: {engine.card.name}")
                if texts := [text for text in drafted.texts if normalize(text) not in map(normalize, self._given)]:
                    return [Written(text, drafter) for text in texts]
                stalled = self._opening(drafted.stalled)
                by, opening = drafter if stalled[1].words > opening[1].words else by, stalled
            prompt, taken = build_prompt(engine, self._request, plan.lengths), list(map(normalize, self._given))
            text = yield from search(engine, prompt, policy, opening, settings, rng, taken, self._show)
            if (false := (yield from self._first_false(text))) is None:
                return [Written(text, tuple(dict.fromkeys((*by, f"search: {engine.card.name}"))), notes=prompt.notes)]
            opening = self._opening("".join(text[:start] for start, _ in sentence_spans(text[:false])[-1:]))
        raise _untrue(plan, text, false or 0)

    def _opening(self, text: str) -> tuple[str, Progress]:
        """The most whole sentences of a text after which the rest can be written at ease; at least `begin`."""
        if self._request.headline or self._request.max_chars:
            text = normalize(text)  # as the guard will count it
        for _, end in reversed(sentence_spans(text)):
            progress = progress_of(self._policy.guard, text[:end])
            if progress and progress.safe and not is_cramped(self._plan, progress):
                return tidy(text[:end]), progress
        return tidy(" ".join((self._request.begin or "").split())), self._policy.start

    def _first_false(self, text: str) -> Job[int | None]:
        """Where the first sentence that may not stand begins."""
        if self._request.task != "text" and not self._request.source:
            return None
        spans = sentence_spans(text)
        scores = yield from self._judge.passages([("", text[start:end], False) for start, end in spans])
        return next((start for (start, _), score in zip(spans, scores, strict=True) if score is None), None)

    def _is_new(self, text: str) -> bool:
        """A fit may differ from the last by a sentence, but a draft must differ in most."""
        own = set(split_sentences(text))
        most_shared = len(own) - 1 if self._request.text else len(own) // 2
        return all(len(own & set(split_sentences(given))) <= most_shared for given in self._given)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._request, self._team, self._settings.judged > 0, self._pulse)

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self._plan.layout, self._plan.lengths, self._team.engine().vocabulary)

    def _show(self, text: str, fraction: float) -> None:
        self._shown = text, min(fraction, 1.0)
        self._pulse()

    def _pulse(self) -> None:
        self._watch(*self._shown)


def _untrue(plan: Plan, text: str, false: int) -> KeywrightError:
    sentence, true_words = split_sentences(text[false:])[0], count_words(text[:false])
    is_padding = 0 < true_words < plan.lengths[0]
    shorter = f"the source may not fill {plan.lengths[0]} words, so ask for about {true_words}, or " * is_padding
    return KeywrightError(
        f'no text was found that keeps to its source: the last try said "{sentence}"; '
        f"{shorter}give more facts, change the keywords, or set allow_new (--allow-new)"
    )
