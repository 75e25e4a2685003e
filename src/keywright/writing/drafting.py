"""Drafting a passage at a time: the model is cued with what is due, writes freely, and the best candidate goes on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.prompts import turns
from keywright.prompts.building import chat_prompt, next_turn, opening_tokens, stem_size
from keywright.rules.guard import Progress
from keywright.rules.planning import Plan
from keywright.rules.text import count_words
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.cues import is_cramped, next_cue
from keywright.writing.jobs import Job, Watcher, advance
from keywright.writing.passages import Branch, PassageSampler
from keywright.writing.policy import Policy
from keywright.writing.settings import Settings
from keywright.writing.style import FEWEST_WORDS_FOR_PARAGRAPHS, tidy

_PULLS = (4.0, 9.0)  # nats toward the cued keywords, at each try
_OFF_CUE = 3.0  # nats for a keyword missed or crammed in, a false ending, or leaving the next sentence no room
_FLUENCY = 5.0  # times a passage's surprisal for each token


@dataclass
class Drafter:
    engine: Engine
    plan: Plan
    policy: Policy
    brief: turns.Brief
    tester: Tester | None
    settings: Settings
    rng: np.random.Generator
    watch: Watcher

    def draft(self, opening: tuple[str, Progress]) -> Job[tuple[str, Progress]]:
        """The text as far as it gets, which may be no further than the opening."""
        engine, (text, progress) = self.engine, opening
        cue = next_cue(self.plan, progress, 1)
        prompt = chat_prompt(engine, turns.conversation(self.brief, cue))
        if engine.card.room_after(len(prompt.tokens)) < 5 * (progress.longest + 20):  # the cues take room too
            return opening
        start, read = self._start
        branch = Branch(start, (*prompt.tokens[read:], *opening_tokens(engine, text)), text, progress, cue, progress)
        while grown := (yield from self._next(branch)):
            if self._is_over(grown) or self._is_stuck(grown):
                return tidy(grown.whole), grown.progress
            branch = self._cued(grown)
        return tidy(branch.text), branch.progress

    @cached_property
    def _start(self) -> tuple[State, int]:
        """After all that comes before the first cue, and its size. So a source is read once for every try."""
        messages = turns.conversation(self.brief, turns.Cue(1, 1, 1))
        prompt = chat_prompt(self.engine, messages)
        read = max(stem_size(self.engine, messages, prompt) - 1, 1)  # its last token may join with a cue's first
        return self.engine.start(prompt.tokens[:read], prompt.fixed), read

    def _next(self, branch: Branch) -> Job[Branch | None]:
        """With its next passage."""
        (state,) = yield from advance(self.engine, [(branch.state, branch.unread)])
        branch = replace(branch, state=state, unread=())
        sampler, candidates = PassageSampler(self.engine, self.policy, self.settings, self.rng), list[Branch]()
        for pull in _PULLS:
            candidates += yield from sampler.sample(branch, pull, self._show)
            best = yield from self._truest(sorted(candidates, key=self._cost))
            if best and best.is_as_asked and not self._is_stuck(best):
                break
        return best

    def _cost(self, branch: Branch) -> float:
        ends_off_cue = self._is_over(branch) != branch.cue.is_last
        off_cue = branch.missed + max(branch.surplus - 1, 0) / 2 + ends_off_cue + 2 * self._is_stuck(branch)
        cost = _FLUENCY * branch.surprisal / max(branch.tokens, 1) + branch.strain + _OFF_CUE * off_cue
        return cost + (self.tester.drift(branch.passage.decode(), branch.text) if self.tester else 0)

    def _truest(self, ranked: list[Branch]) -> Job[Branch | None]:
        """The first that is supported; failing that, the first that may stand."""
        if not self.tester:
            return ranked[0] if ranked else None
        ranked = ranked[: max(self.settings.beams // 2, 3)]
        for branch in ranked:
            if (yield from self.tester.scores([branch.passage.decode()]))[0] >= SUPPORTED:
                return branch
        for branch in ranked:
            if (yield from self.tester.first_false(branch.passage.decode())) is None:
                return branch
        return None

    def _cued(self, branch: Branch) -> Branch:
        text, progress, request = branch.whole.rstrip(), branch.progress, self.plan.request
        cue = next_cue(self.plan, progress, branch.cue.number + 1)
        has_paragraphs = self.plan.lengths[0] >= FEWEST_WORDS_FOR_PARAGRAPHS and not (
            request.max_chars or request.headline
        )
        is_full = 2 * count_words(text.rpartition("\n")[2]) + cue.words >= FEWEST_WORDS_FOR_PARAGRAPHS
        space = b"\n\n" if has_paragraphs and is_full and not cue.is_last else b" "
        unread = tuple(next_turn(self.engine, turns.cue_text(cue, self.brief)))
        return Branch(branch.state, unread, text, progress, cue, progress, space)

    def _is_over(self, branch: Branch) -> bool:
        return branch.progress.complete and (branch.cue.is_last or is_cramped(self.plan, branch.progress))

    def _is_stuck(self, branch: Branch) -> bool:
        return not branch.progress.complete and is_cramped(self.plan, branch.progress)

    def _show(self, branch: Branch) -> None:
        self.watch(tidy(branch.whole), branch.progress.percent / 100)
