"""Making a text meet the rules by choosing among wordings of its sentences, with the least change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keywright.errors import KeywrightError
from keywright.prompts import questions
from keywright.prompts.answers import plain_answer, plain_wording, rows_of
from keywright.prompts.asking import editing_prompt
from keywright.prompts.rewording import rewording
from keywright.rules.manuscript import Manuscript
from keywright.rules.text import count_words
from keywright.writing.assistant import Assistant, LocalAssistant, Pulse, ask, no_use
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.fallback import Written
from keywright.writing.jobs import Job
from keywright.writing.settings import Settings
from keywright.writing.team import Team
from keywright.writing.wordings import Ask, asks_for

_ROUNDS = 3
_CORRECT = 1.5  # log odds; sound sentences score about 4, and jammed ones below 0
_FOLLOWS = 4.0  # likewise; a sound cut scores 5 or 6 against its own sentence


@dataclass
class Fitter:
    script: Manuscript
    source: str | None  # as much of it as a prompt holds
    team: Team
    tester: Tester | None
    settings: Settings
    rng: np.random.Generator
    pulse: Pulse

    def fit(self, given: Collection[str]) -> Job[Written]:
        """The least changed text that is not among those `given`. Each step allows more than the one before."""
        script = self.script
        scores = (yield from self.tester.scores([own.written for own in script.sentences])) if self.tester else []
        script.doubt([number for number, score in enumerate(scores) if score < SUPPORTED])
        if not (script.false or given) and script.plan.check(script.text).satisfied:
            return Written(script.text, ())
        script.offer_small_edits()
        if text := (yield from self._best(given)):
            return Written(text, (), notes=script.notes(text))
        assistant = self.team.assistant()
        for attempt in range(_ROUNDS if assistant else 1):
            if assistant and (asks := asks_for(script, not attempt, self.rng)):
                yield from self.gather(assistant, asks, script.advice() + script.cautions())
            if attempt or not assistant:
                script.offer_bare_deletions()
            text = yield from self._best(given)
            if not text and (attempt or not assistant or script.excess() > script.plan.lengths[1] // 10):
                script.offer_drops()
                text = yield from self._best(given)
            if text:
                return Written(text, (f"fit: {assistant.name}",) if assistant else (), notes=script.notes(text))
        raise KeywrightError(script.failure(can_reword=bool(assistant)))

    def gather(self, assistant: Assistant, asks: Sequence[Ask], advice: list[str]) -> Job[None]:
        """Offer the manuscript a model's wordings. A capable model is told the `advice`, and a small one each ask."""
        script, sentences = self.script, [own.plain for own in self.script.sentences]
        settings = replace(self.settings, temperature=self.settings.temperature * 1.3)  # or all would be the same
        if assistant.is_capable:
            prompt = editing_prompt(script.plan, self.source, sentences, advice or ["word it in another way"])
            replies = yield from ask(assistant, prompt, count_words(script.text), settings, self.rng, self.pulse)
            if not (rows := [row for reply in replies for row in rows_of(plain_answer(reply))]):
                raise no_use(assistant, replies)
            for number, wording in ((row.number or 0, wording) for row in rows for wording in row.wordings):
                if 0 < number <= len(sentences):
                    script.offer(number - 1, wording)
            return
        asked = [rewording(sentences, own.sentence, own.change, self.source) for own in asks]
        most_tokens = 2 * max(count_words(sentences[own.sentence]) for own in asks) + 24
        count = min(max(4 * settings.beams // len(asks), 1), settings.beams)
        answers = yield from assistant.replies(asked, count, most_tokens, settings, self.rng, self.pulse)
        for own, replies in zip(asks, answers, strict=True):
            for wording in filter(None, map(plain_wording, replies)):
                script.offer(own.sentence, f"{sentences[own.sentence]} {wording}" if own.adds else wording)
                script.offer(own.sentence, script.sentences[own.sentence].with_only_replacements(wording))

    def proofread(self, texts: Sequence[str]) -> Job[None]:
        """Strike out those of their new wordings that are bad English, or not true."""
        script, unread = self.script, self.script.unread_in(texts)
        if self.tester:
            scores = yield from self.tester.scores([own.plain for own in unread])
            unread = script.strike(unread, [score < SUPPORTED for score in scores], "go beyond the source")
        assistant = self.team.assistant() if unread else None
        if not (isinstance(assistant, LocalAssistant) and not assistant.is_capable and self.team.can_test()):
            return  # a capable model writes correct English, and a tiny one cannot tell
        asked = [questions.is_correct(text) for own in unread for text in (own.plain, own.replaces)]
        scores = yield from assistant.leanings(asked, self.pulse)
        # The judge doubts some sound sentences, and a word or two that it likes no less is not to blame for that.
        bars = [
            min(_CORRECT, old - 0.5) if own.is_slight else _CORRECT
            for own, old in zip(unread, scores[1::2], strict=True)
        ]
        is_bad = [new < bar and not script.plan.request.headline for new, bar in zip(scores[::2], bars, strict=True)]
        unread = [own for own in script.strike(unread, is_bad, "use bad English") if own.keeps_facts]
        # A cut must follow from its sentence. Of any other wording, the judge can tell only a contradiction.
        pairs = [(own.replaces, own.plain) if own.is_cut else (own.plain, own.replaces) for own in unread]
        scores = yield from assistant.leanings([questions.is_supported(*pair) for pair in pairs], self.pulse)
        is_false = [score < (_FOLLOWS if own.is_cut else -SUPPORTED) for own, score in zip(unread, scores, strict=True)]
        script.strike(unread, is_false, "change the meaning")

    def _best(self, given: Collection[str]) -> Job[str | None]:
        """Only the wordings that are about to be used are proofread."""
        while texts := [text for text in self.script.texts(len(given) + 1, self.pulse) if text not in given]:
            struck = self.script.struck
            yield from self.proofread(texts[:1])
            if self.script.struck == struck:
                return texts[0]
        return None
