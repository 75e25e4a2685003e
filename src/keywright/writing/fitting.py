"""Making a text meet the rules by choosing among wordings of its sentences, with the least change."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from keywright.errors import KeywrightError
from keywright.prompts import questions
from keywright.prompts.answers import plain_answer, rows_of
from keywright.prompts.asking import editing_prompt
from keywright.prompts.rewording import rewording
from keywright.rules.gaps import advice
from keywright.rules.lattice import Slot, cheapest, slots_of
from keywright.rules.matching import letter_runs
from keywright.rules.planning import Plan
from keywright.rules.result import Change
from keywright.rules.text import count_words, ends_sentence, normalize, sentence_spans, split_sentences
from keywright.writing.assistant import Assistant, LocalAssistant, Pulse, ask, no_use
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.fallback import Written
from keywright.writing.jobs import Job
from keywright.writing.settings import Settings
from keywright.writing.team import Team
from keywright.writing.wordings import Ask, asks_for, usable

_ROUNDS = 3
_TOUCH = 3  # what it costs to change a sentence at all, in words changed
_CORRECT = 1.5  # log odds; sound sentences score about 4, and jammed ones below 0
_CONTEXT_SENTENCES = 30


class Fitter:
    def __init__(self, plan: Plan, source: str | None, team: Team, tester: Tester | None, pulse: Pulse) -> None:
        """`source` is as much of it as a prompt holds. With a model that cannot chat, sentences can only be dropped."""
        self._plan, self._source, self._team, self._tester, self._pulse = plan, source, team, tester, pulse
        self._text = plan.request.text or ""
        self._sentences = split_sentences(self._text)
        self._is_correct = dict.fromkeys(self._sentences, True)

    def fit(self, settings: Settings, rng: np.random.Generator, given: Collection[str]) -> Job[Written]:
        """The least changed text that meets every rule, and is not among those `given`."""
        plan, sentences = self._plan, self._sentences
        scores = (yield from self._tester.scores(sentences)) if self._tester else []
        false = {number for number, score in enumerate(scores) if score < SUPPORTED}
        if not (false or given) and plan.check(self._text).satisfied:
            return Written(self._text, ())
        slots = [Slot(slot.space, self._plain_costs(at, at in false)) for at, slot in enumerate(slots_of(self._text))]
        if (fitted := (yield from self._cheapest(slots, given))) and fitted[1] < _TOUCH:
            return Written(fitted[0], ())
        assistant, offered = self._team.assistant(), list[str]()
        mends = advice(plan, plan.check(self._text))
        mends += [f"the source does not support sentence {number + 1}" for number in sorted(false)]
        for attempt in range(_ROUNDS if assistant else 0):
            assert assistant is not None
            asks = asks_for(plan, sentences, false, offered if attempt else None, rng)
            for number, wording in (yield from self.wordings(assistant, asks, mends, settings, rng)):
                slots[number].costs.setdefault(wording, _TOUCH + _words_changed(sentences[number], wording))
                offered.append(wording)
            if fitted := (yield from self._cheapest(slots, given)):
                break
        if not fitted:
            raise KeywrightError(
                f"no rewording of the text's sentences meets the rules ({'; '.join(mends)}); "
                "loosen them, edit the text, or choose a stronger model"
            )
        return Written(fitted[0], (f"fit: {assistant.name}",) if assistant else ())

    def wordings(
        self, assistant: Assistant, asks: Sequence[Ask], mends: list[str], settings: Settings, rng: np.random.Generator
    ) -> Job[list[tuple[int, str]]]:
        """Each with the number of the sentence that it can replace. A capable model is told the `mends` alone."""
        settings = replace(settings, temperature=settings.temperature * 1.3)  # or the wordings would all be the same
        if assistant.is_capable:
            found = yield from self._all_at_once(assistant, mends, settings, rng)
        else:
            found = yield from self._one_by_one(assistant, asks, settings, rng)
        found = [pair for pair in dict.fromkeys(found) if normalize(pair[1]) != normalize(self._sentences[pair[0]])]
        if self._tester is None:
            return found
        scores = yield from self._tester.scores([wording for _, wording in found])
        return [pair for pair, score in zip(found, scores, strict=True) if score >= SUPPORTED]

    def _all_at_once(
        self, assistant: Assistant, mends: list[str], settings: Settings, rng: np.random.Generator
    ) -> Job[list[tuple[int, str]]]:
        prompt = editing_prompt(self._plan, self._source, self._sentences, mends or ["word it in another way"])
        replies = yield from ask(assistant, prompt, count_words(self._text), settings, rng, self._pulse)
        rows = [row for reply in replies for row in rows_of(plain_answer(reply))]
        if not rows:
            raise no_use(assistant, replies)
        numbers = range(1, len(self._sentences) + 1)
        return [(row.number - 1, own) for row in rows if row.number and row.number in numbers for own in row.wordings]

    def _one_by_one(
        self, assistant: Assistant, asks: Sequence[Ask], settings: Settings, rng: np.random.Generator
    ) -> Job[list[tuple[int, str]]]:
        sentences = list(map(normalize, self._sentences))
        conversations = []
        for own in asks:
            first = own.sentence - own.sentence % _CONTEXT_SENTENCES
            context = " ".join(sentences[first : first + _CONTEXT_SENTENCES])
            conversations.append(rewording(context, sentences[own.sentence], own.change, self._source))
        most_tokens = 2 * max(len(sentences[own.sentence].split()) for own in asks) + 24
        count = min(max(4 * settings.beams // len(asks), 1), settings.beams)
        replies = yield from assistant.replies(conversations, count, most_tokens, settings, rng, self._pulse)
        runs = _runs(self._text)  # a model may take the next sentence along, which would then stand twice
        return [
            (own.sentence, f"{self._sentences[own.sentence]} {reply}" if own.adds else reply)
            for own, offered in zip(asks, replies, strict=True)
            for reply in filter(None, (usable(reply, sentences[own.sentence] + own.change) for reply in offered))
            if ends_sentence(reply) or self._plan.request.headline
            if not _runs(reply) & runs - (set() if own.adds else _runs(sentences[own.sentence]))
        ]

    def _plain_costs(self, number: int, is_false: bool) -> dict[str, int]:
        """What needs no model: the sentence as it is, dropped, closed or unclosed, or after the opening."""
        sentence, request = self._sentences[number], self._plan.request
        costs = {"": _TOUCH + 2 * count_words(sentence)}  # a lost sentence is lost meaning
        if not is_false:
            if number == len(self._sentences) - 1 and (request.headline or not ends_sentence(sentence)):
                costs[sentence.rstrip(".!?…") if request.headline else f"{sentence.rstrip(',;:')}."] = 1
            if number == 0 and request.begin and ends_sentence(request.begin.strip()):
                costs[f"{request.begin.strip()} {sentence}"] = 1
            costs[sentence] = 0
        return costs

    def _cheapest(self, slots: list[Slot], given: Collection[str]) -> Job[tuple[str, int] | None]:
        """Only the wordings that are about to be used are proofread. One that is bad English is struck out."""
        while found := [way for way in cheapest(self._plan, slots, len(given) + 2, self._pulse) if way[0] not in given]:
            text = found[0][0]
            used = [(slot, own) for slot in slots for own, cost in slot.costs.items() if cost > _TOUCH and own in text]
            yield from self._proofread([wording for _, wording in used if wording])
            if not (flawed := [(slot, own) for slot, own in used if not self._is_correct.get(own, True)]):
                return found[0]
            for slot, wording in flawed:
                del slot.costs[wording]
        return None

    def _proofread(self, wordings: list[str]) -> Job[None]:
        """A capable model writes correct English, and a tiny one cannot tell."""
        new = [wording for wording in wordings if wording not in self._is_correct]
        assistant = self._team.assistant() if new and not self._plan.request.headline else None
        if isinstance(assistant, LocalAssistant) and not assistant.is_capable and self._team.can_test():
            leanings = yield from assistant.leanings([questions.is_correct(normalize(own)) for own in new], self._pulse)
            self._is_correct |= {wording: leaning >= _CORRECT for wording, leaning in zip(new, leanings, strict=True)}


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
