"""A model's judgement of candidates: of their sense, or of their truth where there are facts to keep to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from keywright.keywords.evidence import stated_facts, stems
from keywright.prompts import questions
from keywright.rules.request import Request
from keywright.rules.text import normalize, sentence_spans, split_sentences
from keywright.writing.assistant import Pulse
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.jobs import Job
from keywright.writing.team import Team

_CONTRADICTED = -2.0  # log odds
_CORRECT = 1.5  # likewise; sound sentences score about 4, and jammed ones below 0
_MOST_PROOFREAD = 3  # texts
_SURE = 3.0  # above the threshold; more support says only that a sentence was copied
_STRAY, _REPEAT, _MAIN = 0.8, 0.6, 0.7  # nats for a word
_SENTENCES_READ = 8  # the last so many, for sense


class Passage(NamedTuple):
    text: str
    after: str = ""  # the text that it follows
    is_last: bool = True


class Judge:
    def __init__(self, request: Request, team: Team, for_sense: bool, pulse: Pulse) -> None:
        self._pulse = pulse
        self._facts = stated_facts(request)
        self._assistant = assistant = team.assistant()
        source = None if request.allow_new else request.source
        self.tester = Tester(team.tester(), source, request, pulse) if source else None
        self._for_sense = for_sense and assistant is not None and request.task in ("story", "fit")
        self._proofreads = self._for_sense and not request.headline and team.can_test()
        self._grammar: dict[str, float] = {}
        # An instruction may hold facts or none. Its support is preferred, and only a contradiction is ruled out.
        may_hold_facts = request.task == "text" and not source and not request.allow_new and team.can_test()
        self._instruction = normalize(request.prompt or "") if may_hold_facts else ""
        self._checker = self.tester
        if assistant and self._instruction:
            self._checker = Tester(assistant, self._instruction, request, pulse)

    @property
    def has_facts(self) -> bool:
        return self._checker is not None

    @property
    def is_idle(self) -> bool:
        return not (self._checker or self._for_sense)

    def scores(self, passages: Sequence[Passage]) -> Job[list[float | None]]:
        """In nats; None for a passage that may not stand."""
        if self._checker:
            support = yield from self._checker.scores([passage.text for passage in passages])
            pairs = list(zip(passages, support, strict=True))
            refused = yield from self._refused([passage.text for passage, score in pairs if score < SUPPORTED])
            return [None if passage.text in refused else min(score - SUPPORTED, _SURE) for passage, score in pairs]
        if not (self._for_sense and self._assistant):
            return [0.0] * len(passages)
        asked = [
            questions.makes_sense(normalize(" ".join([*split_sentences(after)[-_SENTENCES_READ:], text])), is_last)
            for text, after, is_last in passages
        ]
        return list((yield from self._assistant.leanings(asked, self._pulse)))

    def drift(self, passage: str, after: str, main_news: str | None) -> float:
        """In nats, by its words alone: for those that the source lacks or the text has, less those that it must say.

        Inventing and repeating are the two ways to fill a length without telling more of the source.
        """
        if not (self._checker and self._checker.is_bound):
            return 0.0
        evidence, own, said = self._checker.evidence, stems(passage), set(stems(after))
        fresh = set(own) - said
        main = set(stems(main_news or (self._facts if evidence.is_few else None) or ""))
        return _STRAY * len(evidence.strays(passage)) + _REPEAT * (len(own) - len(fresh)) - _MAIN * len(fresh & main)

    def shuns(self, word: str) -> bool:
        """Whether a sentence would be doubted for this word alone, so that it is better left out."""
        return bool(self._checker and self._checker.opens_new_quality(word))

    def incorrect(self, sentences: Iterable[str]) -> Job[set[str]]:
        """Those that are bad English. One jammed word hardly moves the score of a whole story."""
        if not (self._proofreads and self._assistant):
            return set()
        own = dict.fromkeys(sentences)
        new = [sentence for sentence in own if sentence not in self._grammar]
        asked = [questions.is_correct(normalize(sentence)) for sentence in new]
        self._grammar.update(zip(new, (yield from self._assistant.leanings(asked, self._pulse)), strict=True))
        return {sentence for sentence in own if self._grammar[sentence] < _CORRECT}

    def proofread(self, texts: list[str]) -> Job[list[str]]:
        """In the same order, but for the first that has no incorrect sentence, which leads."""
        for text in texts[:_MOST_PROOFREAD] if len(texts) > 1 else ():
            if not (yield from self.incorrect(split_sentences(text))):
                return list(dict.fromkeys([text, *texts]))
        return texts

    def first_false(self, text: str) -> Job[int | None]:
        """Where the first sentence that may not stand begins."""
        spans = sentence_spans(text) if self._checker else []
        scores = yield from self.scores([Passage(text[start:end]) for start, end in spans])
        return next((start for (start, _), score in zip(spans, scores, strict=True) if score is None), None)

    def supported(self, texts: list[str]) -> Job[list[str]]:
        """Passages are tested one by one, but two may join into a sentence: "in the U.S." and "Navy ships"."""
        if self.tester is None:
            return texts
        scores = yield from self.tester.scores(texts)
        return [text for text, score in zip(texts, scores, strict=True) if score >= SUPPORTED]

    def _refused(self, doubted: list[str]) -> Job[list[str]]:
        if not (self._instruction and self._assistant):
            return doubted
        asked = [questions.agrees(self._instruction, normalize(text)) for text in doubted]
        leanings = yield from self._assistant.leanings(asked, self._pulse)
        return [text for text, leaning in zip(doubted, leanings, strict=True) if leaning < _CONTRADICTED]
