"""Writing a worksheet's missing definitions, and questions whose answers a second reading of the passage confirms."""

from collections.abc import Iterator, Sequence

import numpy as np

from keywright.prompts import study_aids as prompts
from keywright.prompts.instructions import reader_of
from keywright.rules.study_aids import Question, StudyAids, Wanted, are_alike, best_definition, is_askable, span_in
from keywright.rules.text import count_words, lower_case, sentence_spans, split_sentences
from keywright.writing.jobs import Job
from keywright.writing.responder import Conversation, Pulse, Responder, ask
from keywright.writing.settings import Settings

_TEXTS_IN_A_CALL = 10
_SPARE_QUESTIONS = 2  # for each text, since some will fail
_TRIED_DEFINITIONS = 3  # for each word, in the second round
_ITEM_TOKENS = 48
_ITEM_WORDS = 5  # for `ask`, which leaves room for several wordings
_SURE, _VARIED = Settings(temperature=0), Settings(temperature=0.7)


class AidWriter:
    def __init__(self, responder: Responder, wanted: Wanted, pulse: Pulse) -> None:
        self.responder, self.pulse = responder, pulse
        self.texts, self.count, self.reader = wanted.texts, wanted.questions, wanted.reader
        self.glossary = dict(wanted.glossary)
        self._questions: list[Question] = []
        self._rng = np.random.default_rng(self.reader.seed or 0)

    def write(self) -> Job[StudyAids]:
        """What the first round leaves wanting is asked for once more."""
        missing = [word for word, definition in self.glossary.items() if not definition]
        for settings in (_SURE, _VARIED):
            wanting = [at for at in range(len(self.texts)) if self._lacks(at) or any(self._undefined(at))]
            for first in range(0, len(wanting), _TEXTS_IN_A_CALL):
                serve = self._all_at_once if self.responder.is_capable else self._one_by_one
                yield from serve(wanting[first : first + _TEXTS_IN_A_CALL], settings)
        glossary = {word: definition for word, definition in self.glossary.items() if definition}
        questions = sorted(self._questions, key=lambda q: (q.passage, self.texts[q.passage].text.find(q.answer)))
        return StudyAids(glossary, tuple(questions), tuple(self._notes(missing)))

    def _all_at_once(self, numbers: list[int], settings: Settings) -> Job[None]:
        passages = [self.texts[at].text for at in numbers]
        words = [[word for word, _ in self._undefined(at)] for at in numbers]
        count = (self.count + _SPARE_QUESTIONS) * any(map(self._lacks, numbers))
        prompt = prompts.all_aids(passages, words, count, reader_of(self.reader))
        offered = []
        for place, cells in (yield from self._rows(prompt, sum(map(len, words)) + count * len(numbers), settings)):
            if 0 <= place < len(numbers) and len(cells) == 2:
                if word := next((own for own in words[place] if lower_case(own) == lower_case(cells[0])), None):
                    self._define(word, cells[1:])
                else:
                    offered += self._candidate(numbers[place], cells)
        if offered:
            prompt = prompts.all_answers(passages, [(numbers.index(own.passage), own.question) for own in offered])
            answers = dict((yield from self._rows(prompt, len(offered), _SURE)))
            for place, question in enumerate(offered):
                self._confirm(question, answers.get(place, [])[-1:])

    def _one_by_one(self, numbers: list[int], settings: Settings) -> Job[None]:
        for at in numbers:
            passage, undefined = self.texts[at].text, list(self._undefined(at))
            asked = [prompts.defining(sentence, word) for word, sentence in undefined]
            replies = yield from self._replies(asked, settings, _TRIED_DEFINITIONS if settings.temperature else 1)
            for (word, _), own in zip(undefined, replies, strict=True):
                self._define(word, own)
            asked = [prompts.questioning(passage, sentence) for sentence in self._to_ask_about(at)]
            replies = yield from self._replies(asked, settings)
            offered = [found for own in replies for reply in own for found in self._candidate(at, prompts.cells(reply))]
            answers = yield from self._replies([prompts.answering(passage, own.question) for own in offered], _SURE)
            for question, own in zip(offered, answers, strict=True):
                self._confirm(question, own)

    def _rows(self, prompt: str, items: int, settings: Settings) -> Job[list[tuple[int, list[str]]]]:
        replies = yield from ask(self.responder, prompt, _ITEM_WORDS * items, settings, self._rng, self.pulse)
        return list(prompts.rows(replies))

    def _replies(self, asked: Sequence[Conversation], settings: Settings, count: int = 1) -> Job[list[list[str]]]:
        return self.responder.replies(asked, count, _ITEM_TOKENS, settings, self._rng, self.pulse)

    def _undefined(self, at: int) -> Iterator[tuple[str, str]]:
        """Each with the sentence that first uses it."""
        text = self.texts[at].text
        for keyword in self.texts[at].keywords:
            if keyword.start is not None and self.glossary.get(keyword.text) == "":
                spans = (span for span in sentence_spans(text) if span[1] > keyword.start)
                yield keyword.text, text[slice(*next(spans, (0, None)))]

    def _define(self, word: str, offered: list[str]) -> None:
        self.glossary[word] = self.glossary[word] or best_definition(word, offered, self.reader) or ""

    def _asked_on(self, at: int) -> list[Question]:
        return [question for question in self._questions if question.passage == at]

    def _lacks(self, at: int) -> int:
        return self.count - len(self._asked_on(at))

    def _to_ask_about(self, at: int) -> list[str]:
        """The longest sentences that hold no answer yet."""
        if not (lacking := self._lacks(at)):
            return []
        sentences = sorted(split_sentences(self.texts[at].text), key=count_words, reverse=True)
        fresh = [own for own in sentences if not any(question.answer in own for question in self._asked_on(at))]
        return (fresh or sentences)[: lacking + _SPARE_QUESTIONS]

    def _candidate(self, at: int, cells: list[str]) -> list[Question]:
        """The question in these cells, if it is sound and its answer stands in the passage."""
        answer = span_in(self.texts[at].text, cells[1]) if len(cells) == 2 and self._lacks(at) else None
        return [Question(cells[0], answer, at)] if answer and is_askable(cells[0], answer, self.reader) else []

    def _confirm(self, new: Question, second_answers: list[str]) -> None:
        """Keep it if the second answer agrees, and no question that is kept already asks or tells the same."""
        agrees = any(
            prompts.NO_ANSWER not in answer and are_alike(new.question, new.answer, answer, self.reader)
            for answer in second_answers
        )
        clashes = any(
            old.question == new.question or are_alike("", old.answer, new.answer, self.reader)
            for old in self._asked_on(new.passage)
        )
        if agrees and not clashes and self._lacks(new.passage):
            self._questions.append(new)

    def _notes(self, missing: list[str]) -> Iterator[str]:
        if written := [word for word in missing if self.glossary[word]]:
            yield f"the model wrote these words' definitions, so read them first: {', '.join(written)}"
        if failed := [word for word in missing if not self.glossary[word]]:
            yield f"these are not in the text, or the model could not define them: {', '.join(failed)}"
        for at in filter(self._lacks, range(len(self.texts))):
            text = f"text {at + 1}" if len(self.texts) > 1 else "the text"
            yield f"{text} has {len(self._asked_on(at))} of {self.count} questions; no more could be confirmed"
