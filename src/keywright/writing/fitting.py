"""Making a text meet the rules by choosing among wordings of its sentences, with the least change."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from keywright.errors import NoTextError
from keywright.keywords.safe_edits import agreed_places, is_clean_cut
from keywright.prompts import questions
from keywright.prompts.answers import plain_answer, plain_wording, rows_of
from keywright.prompts.asking import editing_prompt, version_prompt
from keywright.prompts.rewording import CUT, is_sound_edit, placing, rewording
from keywright.rules.manuscript import Manuscript
from keywright.rules.text import count_words
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.fallback import Written
from keywright.writing.jobs import Job
from keywright.writing.responder import LocalResponder, Pulse, Responder, ask, no_use, pick
from keywright.writing.settings import Settings
from keywright.writing.team import Team
from keywright.writing.wordings import Ask, Placing, asks_for

_ROUNDS = 3
_MOST_VERSIONS, _WORDS_OF_VERSIONS = 6, 3000  # for a capable model to choose among
_CORRECT = 1.5  # log odds; sound sentences score about 4, and jammed ones below 0
_FOLLOWS = 4.0  # likewise; a sound cut scores 5 or 6 against its own sentence
_SOUND, _UNSOUND = 3.0, -1.0  # likewise, of any other edit; one that jams a word in or invents scores below 0


@dataclass
class Fitter:
    script: Manuscript
    source: str | None  # as much of it as a prompt holds
    team: Team
    tester: Tester | None
    settings: Settings
    rng: np.random.Generator
    pulse: Pulse
    _placed: dict[Placing, list[str]] = field(default_factory=lambda: defaultdict(list))  # the replies of every round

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
        responder = self.team.responder()
        reader = responder if responder and responder.is_capable else None
        for attempt in range(_ROUNDS if responder else 1):
            if responder and (asks := asks_for(script, not attempt, self.rng)):
                yield from self.gather(responder, asks, script.advice() + script.cautions())
            if attempt or not responder:
                script.offer_bare_deletions()
            text = yield from self._best(given, reader)
            if not text and (attempt or not responder or script.excess() > script.plan.lengths[1] // 10):
                script.offer_drops()
                text = yield from self._best(given, reader)
            if text:
                return Written(text, (f"fit: {responder.name}",) if responder else (), notes=script.notes(text))
        raise NoTextError(script.failure(can_reword=bool(responder)))

    def gather(self, responder: Responder, asks: Sequence[Ask | Placing], advice: list[str]) -> Job[None]:
        """Offer the manuscript a model's wordings. A capable model is told the `advice`, and a small one each ask."""
        script, sentences = self.script, [own.plain for own in self.script.sentences]
        settings = replace(self.settings, temperature=self.settings.temperature * 1.3)  # or all would be the same
        if responder.is_capable:
            prompt = editing_prompt(script.plan, self.source, sentences, advice or ["word it in another way"])
            replies = yield from ask(responder, prompt, count_words(script.text), settings, self.rng, self.pulse)
            if not (rows := [row for reply in replies for row in rows_of(plain_answer(reply))]):
                raise no_use(responder, replies)
            for number, wording in ((row.number or 0, wording) for row in rows for wording in row.wordings):
                if 0 < number <= len(sentences):
                    script.offer(number - 1, wording)
            return
        for own in asks:
            if isinstance(own, Placing):
                yield from self._place(responder, own, settings)
        if own_asks := [own for own in asks if isinstance(own, Ask)]:
            yield from self._reword(responder, own_asks, settings)

    def _place(self, responder: Responder, wanted: Placing, settings: Settings) -> Job[None]:
        shown = [self.script.sentences[number].plain for number in wanted.sentences]
        asked, most_tokens = placing(shown, wanted.keyword, wanted.is_early), _tokens_for(shown)
        (replies,) = yield from responder.replies(
            [asked], 2 * settings.beams, most_tokens, settings, self.rng, self.pulse
        )
        self._placed[wanted] += filter(None, map(plain_wording, replies))
        for (at, wording), votes in agreed_places(shown, self._placed[wanted], wanted.keyword).items():
            self.script.offer(wanted.sentences[at], wording, votes=votes)

    def _reword(self, responder: Responder, asks: Sequence[Ask], settings: Settings) -> Job[None]:
        script, sentences = self.script, [own.plain for own in self.script.sentences]
        asked = [
            rewording(sentences, own.sentence, own.change, self.source, script.plan.rules.language) for own in asks
        ]
        most_tokens = _tokens_for([sentences[own.sentence] for own in asks])
        count = min(max(3 * settings.beams // len(asks), 1), settings.beams)
        answers = yield from responder.replies(asked, count, most_tokens, settings, self.rng, self.pulse)
        for own, replies in zip(asks, answers, strict=True):
            sentence = script.sentences[own.sentence]
            for wording in filter(None, map(plain_wording, replies)):
                whole = f"{sentence.plain} {wording}" if own.adds else script.with_small_words(own.sentence, wording)
                if own.change != CUT or is_clean_cut(sentence.plain, whole):
                    script.offer(own.sentence, whole)
                script.offer(own.sentence, sentence.with_only_replacements(wording))

    def proofread(self, texts: Sequence[str]) -> Job[None]:
        """Strike out those of their new wordings that are bad grammar or not true, and make doubtful ones dearer."""
        script, unread = self.script, self.script.unread_in(texts)
        if self.tester:
            scores = yield from self.tester.scores([own.plain for own in unread])
            unread = script.strike(unread, [score < SUPPORTED for score in scores], "go beyond the source")
        responder = self.team.responder() if unread else None
        if not (isinstance(responder, LocalResponder) and not responder.is_capable and self.team.can_test()):
            return  # a capable model writes correct English, and a tiny one cannot tell
        if not script.plan.request.headline:
            language = script.plan.rules.language
            asked = [questions.is_correct(text, language) for own in unread for text in (own.plain, own.replaces)]
            scores = yield from responder.leanings(asked, self.pulse)
            # The judge doubts some sound sentences, so a wording is compared with the one that it replaces.
            pairs = list(zip(scores[::2], scores[1::2], strict=True))
            script.charge(unread, [old - new - 0.5 for new, old in pairs])
            unread = script.strike(unread, [new < min(_CORRECT, old - 1) for new, old in pairs], "use bad grammar")
        cuts = [own for own in unread if own.keeps_facts and own.is_cut]
        scores = yield from responder.leanings(
            [questions.is_supported(own.replaces, own.plain) for own in cuts], self.pulse
        )
        script.strike(cuts, [score < _FOLLOWS for score in scores], "change the meaning")
        edits, sentences = (
            [own for own in unread if own.keeps_facts and not own.is_cut],
            [own.plain for own in script.sentences],
        )
        scores = yield from responder.leanings(
            [is_sound_edit(sentences, own.sentence, own.plain) for own in edits], self.pulse
        )
        script.charge(edits, [_SOUND - score for score in scores])
        doubted = [score < _UNSOUND and not own.is_agreed for own, score in zip(edits, scores, strict=True)]
        script.strike(edits, doubted, "change the meaning")

    def _best(self, given: Collection[str], reader: Responder | None = None) -> Job[str | None]:
        """Only the wordings that are about to be used are proofread."""
        while texts := [text for text in self.script.texts(len(given) + 1, self.pulse) if text not in given]:
            revisions, text = self.script.revisions, texts[0]
            if reader:
                text = yield from self._preferred(reader, text, given)
            yield from self.proofread([text])
            if self.script.revisions == revisions:
                return text
        return None

    def _preferred(self, reader: Responder, least_changed: str, given: Collection[str]) -> Job[str]:
        """Wordings that are each sound may not read well together, and code cannot tell what a text can spare."""
        script = self.script
        count = min(_MOST_VERSIONS, _WORDS_OF_VERSIONS // max(count_words(least_changed), 1))
        others = (text for text in script.varied_texts(count, self.pulse) if text not in given)
        versions = list(dict.fromkeys([least_changed, *others]))
        return (yield from pick(reader, version_prompt(script.text, versions), versions, self.rng, self.pulse))


def _tokens_for(sentences: Sequence[str]) -> int:
    return 2 * max(map(count_words, sentences)) + 24
