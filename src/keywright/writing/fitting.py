"""Making a text meet the rules by choosing among wordings of its sentences, with the least change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from keywright.prompts.rewording import rewording
from keywright.rules.guard import Guard, Progress
from keywright.rules.matching import letter_runs
from keywright.rules.planning import Plan
from keywright.rules.result import Change
from keywright.rules.text import count_words, ends_sentence, normalize, sentence_spans, split_sentences
from keywright.writing.assistant import Assistant, Pulse
from keywright.writing.claims import SUPPORTED
from keywright.writing.jobs import Job
from keywright.writing.judging import Judge
from keywright.writing.settings import Settings
from keywright.writing.wordings import Ask, asks_for, usable

_ROUNDS = 3
_MOST_ALIKE = 8  # wordings for one ask
_BOLDER = 1.3  # than a draft, or the wordings would all be the same
_TOUCH = 3  # what it costs to change a sentence at all, in words changed
_DROPPED_WORD = 2  # a lost sentence is lost meaning
_INCORRECT = 10**5  # more than any text has words to change
_WAYS_KEPT = 200  # after each sentence
_CHOICES = 6
_CONTEXT_SENTENCES = 30


@dataclass(frozen=True, slots=True)
class _Way:
    cost: int
    text: str
    progress: Progress
    gap: str = ""  # before a sentence that has just been dropped, whose paragraph break is not to be lost


class Fitter:
    def __init__(
        self,
        plan: Plan,
        text: str,
        source: str | None,
        assistant: Assistant | None,
        judge: Judge,
        pulse: Pulse,
    ) -> None:
        """`source` is as much of it as a prompt holds. Without an assistant, sentences can only be dropped."""
        self._plan, self._assistant, self._pulse = plan, assistant, pulse
        self._judge, self._tester = judge, judge.tester
        self._guard = Guard(plan.layout, plan.lengths)
        self._text, self._source = text, source
        self._spans = sentence_spans(text)
        self._sentences = [text[start:end] for start, end in self._spans]
        self._gaps = [
            text[end:start] for (_, end), (start, _) in zip([(0, 0), *self._spans], self._spans, strict=False)
        ]

    def fit(self, settings: Settings, rng: np.random.Generator) -> Job[list[tuple[str, int]]]:
        """Texts that meet every rule, each with its cost, the least changed first. There may be none."""
        scores = (yield from self._tester.scores(self._sentences)) if self._tester else []
        false = {number for number, score in enumerate(scores) if score < SUPPORTED}
        options = [self._plain_options(number, number in false) for number in range(len(self._sentences))]
        if fitted := [way for way in self._cheapest(options) if way[1] < _TOUCH]:
            return fitted
        for attempt in range(_ROUNDS if self._assistant else 0):
            offered = [wording for own in options for wording, cost in own.items() if _TOUCH < cost < _INCORRECT]
            asks = asks_for(self._plan, self._sentences, false, offered if attempt else None, rng)
            for number, wording in (yield from self.wordings(asks, settings, rng)):
                options[number].setdefault(wording, _TOUCH + _words_changed(self._sentences[number], wording))
            if fitted := (yield from self._cheapest_correct(options)):
                return fitted
        return self._cheapest(options)

    def wordings(self, asks: Sequence[Ask], settings: Settings, rng: np.random.Generator) -> Job[list[tuple[int, str]]]:
        """Each with the number of the sentence that it can replace."""
        assert self._assistant is not None
        sentences = list(map(normalize, self._sentences))
        conversations = []
        for ask in asks:
            first = ask.sentence - ask.sentence % _CONTEXT_SENTENCES
            context = " ".join(sentences[first : first + _CONTEXT_SENTENCES])
            conversations.append(rewording(context, sentences[ask.sentence], ask.change, self._source))
        most_tokens = 2 * max(len(sentences[ask.sentence].split()) for ask in asks) + 24
        count = min(max(self._assistant.cheap_rows // len(asks), 1), _MOST_ALIKE)
        settings = replace(settings, temperature=settings.temperature * _BOLDER)
        replies = yield from self._assistant.replies(conversations, count, most_tokens, settings, rng, self._pulse)
        runs = _runs(self._text)  # a model may take the next sentence along, which would then stand twice
        found = [
            (ask.sentence, f"{self._sentences[ask.sentence]} {reply}" if ask.adds else reply)
            for ask, own in zip(asks, replies, strict=True)
            for reply in filter(None, (usable(reply, sentences[ask.sentence] + ask.change) for reply in own))
            if ends_sentence(reply) or self._plan.request.headline
            if not _runs(reply) & runs - (set() if ask.adds else _runs(sentences[ask.sentence]))
        ]
        found = [pair for pair in dict.fromkeys(found) if normalize(pair[1]) != sentences[pair[0]]]
        if self._tester is None:
            return found
        scores = yield from self._tester.scores([wording for _, wording in found])
        return [pair for pair, score in zip(found, scores, strict=True) if score >= SUPPORTED]

    def _plain_options(self, number: int, is_false: bool) -> dict[str, int]:
        """What needs no model: the sentence as it is, dropped, closed or unclosed, or after the opening."""
        sentence, request = self._sentences[number], self._plan.request
        options = {"": _TOUCH + _DROPPED_WORD * count_words(sentence)}
        if not is_false:
            if number == len(self._sentences) - 1 and (request.headline or not ends_sentence(sentence)):
                options[sentence.rstrip(".!?…") if request.headline else f"{sentence.rstrip(',;:')}."] = 1
            if number == 0 and request.begin and ends_sentence(request.begin.strip()):
                options[f"{request.begin.strip()} {sentence}"] = 1
            options[sentence] = 0
        return options

    def _cheapest_correct(self, options: list[dict[str, int]]) -> Job[list[tuple[str, int]]]:
        """Only the wordings that are about to be used are proofread. One that fails is kept, but as a last resort."""
        while fitted := [way for way in self._cheapest(options) if way[1] < _INCORRECT]:
            used = (sentence for text, _ in fitted for sentence in split_sentences(text))
            incorrect = yield from self._judge.incorrect(sentence for sentence in used if sentence not in self._text)
            flawed = [
                (own, wording)
                for own in options
                for wording, cost in own.items()
                if cost < _INCORRECT and incorrect.intersection(split_sentences(wording))
            ]
            if not flawed:
                break
            for own, wording in flawed:
                own[wording] += _INCORRECT
        return fitted

    def _cheapest(self, options: list[dict[str, int]]) -> list[tuple[str, int]]:
        start = self._guard.start()
        ways = [_Way(0, "", start)] if start else []
        for gap, own in zip(self._gaps, options, strict=True):
            self._pulse()
            alike: dict[object, list[_Way]] = {}
            for way in sorted((new for way in ways for new in self._followed(way, gap, own)), key=lambda way: way.cost):
                outlook = way.progress
                key = (count_words(way.text), outlook.owed, outlook.shortest, outlook.longest, outlook.repeats)
                alike.setdefault(key, []).append(way)
            # The best of each outlook come before any second best, so that no length is crowded out.
            ways = [group[rank] for rank in range(_CHOICES) for group in alike.values() if rank < len(group)][
                :_WAYS_KEPT
            ]
        ended = sorted((way for way in ways if way.progress.complete), key=lambda way: way.cost)
        return [(way.text, way.cost) for way in ended[:_CHOICES] if self._plan.check(way.text).satisfied]

    def _followed(self, way: _Way, gap: str, options: dict[str, int]) -> Iterator[_Way]:
        opening, gap = self._plan.rules.opening.text, max(gap, way.gap, key=lambda gap: gap.count("\n"))
        for wording, cost in options.items():
            text = way.text + (gap or " ") * bool(way.text and wording) + wording
            if len(way.text) > 2 * len(opening):
                after = self._guard.advance(way.progress, f" {normalize(wording)}".rstrip().encode())
            else:
                after = way.progress if opening.startswith(normalize(text)) else progress_of(self._guard, text)
            if after and after.safe:
                yield _Way(way.cost + cost, text, after, "" if wording else gap)


def progress_of(guard: Guard, text: str) -> Progress | None:
    """After a text that has the request's opening, if the rules can still be met."""
    start, plain = guard.start(), normalize(text)
    if start is None or not plain.startswith(start.text):
        return None
    return guard.advance(start, plain[len(start.text) :].encode()) if plain != start.text else start


def changes(before: str, after: str) -> tuple[Change, ...]:
    old, new = sentence_spans(before), sentence_spans(after)
    matcher = SequenceMatcher(None, split_sentences(before), split_sentences(after), autojunk=False)
    found = []
    for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if kind != "equal":
            start = new[new_from][0] if new_from < len(new) else len(after)
            was = before[old[old_from][0] : old[old_to - 1][1]] if old_to > old_from else ""
            found.append(Change(start, new[new_to - 1][1] if new_to > new_from else start, was))
    return tuple(found)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = letter_runs(text)
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


def _words_changed(before: str, after: str) -> int:
    operations = SequenceMatcher(None, before.split(), after.split(), autojunk=False).get_opcodes()
    return sum(max(to - start, new_to - new) for kind, start, to, new, new_to in operations if kind != "equal")
