"""A small model's way with facts: drafts are stopped as soon as they claim more, and code picks among the rest."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from keywright.keywords.bullets import plain_bullets
from keywright.keywords.fact_words import PRONOUN, Fact, FactWords
from keywright.keywords.facts import as_sentence, each_fact, is_limit, noted_facts, stated_facts, without_label
from keywright.keywords.headlines import is_headline, last_resorts, plain_headlines
from keywright.keywords.qualities import stems
from keywright.prompts.telling import telling
from keywright.rules.guard import Guard
from keywright.rules.items import form_of, set_out
from keywright.rules.languages import ENGLISH
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.matching import letter_runs
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.text import capitalize, count_words, ends_sentence, split_sentences
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.jobs import Job
from keywright.writing.listing import taken_items
from keywright.writing.responder import LocalResponder, Pulse
from keywright.writing.settings import Settings
from keywright.writing.style import is_prose

_ROUNDS = 3
_SENTENCE_WORDS, _HEADLINE_CHARACTERS = 11, 40
# Costs. That of a repeated word is 1.
_LONE_PAIR, _UNTOLD_FACT, _UNTOLD_LIMIT, _STOCK_LINE = 2, 10, 40, 8
_GOOD = 20  # for a text to be taken without another round
# For a text whose facts fall short of its length. A model's own closing lines invent promises.
_CLOSINGS = (
    "Get in touch with any questions.",
    "If you have any questions, please get in touch.",
    "If you have any questions, or would like to know more, please get in touch with us.",
)
_A_BEFORE_A_VOWEL = re.compile(r"\b[Aa](?= [$£€]?(?:8|1[18]\b))")  # a model writes "a" before it sees the figure

Offer = tuple[float, list[str]]  # a cost, and a text or the items of a list


def can_compose(request: Request) -> bool:
    """The words that claim nothing are English, and half a sentence leaves a model no free start."""
    is_free = request.language_code == ENGLISH and (not request.begin or ends_sentence(request.begin.strip()))
    return is_free and request.task == "text" and bool(each_fact(stated_facts(request) or ""))


@dataclass
class Composer:
    """Serves one draft. Only what is about to be returned is tested."""

    plan: Plan
    responder: LocalResponder
    tester: Tester
    settings: Settings
    rng: np.random.Generator
    pulse: Pulse
    _drafts: list[list[str]] = field(default_factory=list)  # each as its sentences or lines
    _false: set[str] = field(default_factory=set)

    def text(self, given: Collection[str]) -> Job[str | None]:
        """One that meets every rule and is not among those `given`."""
        if self._unit != "sentence":
            found = yield from self._best(lambda: 3 if self._unit == "headline" else 1, lambda: self._lines(given))
        else:
            found = yield from self._best(self._sentence_count, lambda: self._texts(given))
        return found[0] if found else None

    def items(self, earlier: Collection[str]) -> Job[list[str]]:
        """As many of a list's as were found."""
        request = self.plan.request
        if not self._is_mixed:
            plain = plain_bullets(self._words, request.item_count, [keyword.text for keyword in request.keywords])
            if self._fills_list(plain, earlier):
                return plain
            return (yield from self._best(lambda: request.item_count, lambda: self._lists(earlier)))
        return (yield from self._best(lambda: min(request.item_count, 8), lambda: self._mixed_list(earlier)))

    def _best(self, count: Callable[[], int], offers: Callable[[], Iterator[Offer]]) -> Job[list[str]]:
        for round_ in range(1, _ROUNDS + 1):
            yield from self._draft(count(), round_)
            while (best := min(offers(), default=None)) and (best[0] <= _GOOD * round_ or round_ == _ROUNDS):
                sentences = [own for text in best[1] for own in split_sentences(text)]
                scores = yield from self.tester.scores(sentences)
                if not (false := {own for own, score in zip(sentences, scores, strict=True) if score < SUPPORTED}):
                    return best[1]
                if false <= self._false:  # it is no sentence of a draft, and so cannot be left out
                    return []
                self._false |= false
        return []

    def _draft(self, count: int, round_: int) -> Job[None]:
        request, is_list = self.plan.request, self._unit != "sentence"
        settings = replace(self.settings, temperature=self.settings.temperature * (1 + round_ / 5))
        most_tokens = 20 * count + 40 if is_list else 3 * self.plan.lengths[1] + 40
        asked = [telling(request, self._unit, count)]
        (replies,) = yield from self.responder.replies(
            asked,
            settings.beams,
            most_tokens,
            settings,
            self.rng,
            self.pulse,
            None if self._is_mixed else self._may_go_on,
        )
        for reply in dict.fromkeys(_A_BEFORE_A_VOWEL.sub(r"\g<0>n", own) for own in replies):
            lines = [line.strip("-•* ").removesuffix(".") for line in reply.splitlines() if line.strip()]
            self._drafts.append(lines if is_list else split_sentences(" ".join(reply.split())))

    def _may_go_on(self, text: str, is_ended: bool) -> bool:
        last = "".join(split_sentences(text.rpartition("\n")[2].lstrip("-• "))[-1:])
        is_doubled = any(
            last.lower().count(own.text.lower()) > 1 for own in self.plan.request.keywords[:1]
        )  # "The Dune pan is a pan"
        if is_doubled or self._words.claims_more(last) or (is_ended and not self._is_sound(last)):
            return False
        if self.plan.rules.avoided_spans(last):
            return False
        if self._unit != "sentence":
            return True
        # Sentences may be dropped from a text that is long enough, so only its opening has to keep the rules.
        text = f"{self.plan.request.begin or ''} {text}"
        return count_words(text) >= self.plan.lengths[0] * 0.7 or self._guard.after(text) is not None

    def _sentence_count(self) -> int:
        """To reach the length, at the rate of the drafts so far, and to cram no sentence with facts."""
        sentences = [own for draft in self._drafts for own in draft]
        size = count_words(" ".join(sentences)) / len(sentences) if sentences else _SENTENCE_WORDS
        shortest, longest = self.plan.lengths
        share, size_told = (1, size / 2) if self._words.is_notice else (2 / 3, size)  # a notice's tell one fact each
        roomy = min(math.ceil(share * len(self._words.facts)), int(longest / max(size_told, 1)))
        return max(round((3 * shortest + longest) / 4 / max(size, 1)), roomy, 1)

    def _texts(self, given: Collection[str]) -> Iterator[Offer]:
        """Each draft, less any sentence that cannot stay, and with any limit or part of a notice that it left out."""
        opening = [Slot("", {begin.strip(): 0})] if (begin := self.plan.request.begin) else []
        closing = Slot(" ", {"": 0} | {own: _STOCK_LINE + at for at, own in enumerate(_CLOSINGS)})
        plain = noted_facts(self.plan.request)
        for draft in [*self._drafts, *[plain] * self._words.is_notice]:
            kept = [own for own in draft if is_prose(own) and self._may_stay(own, draft is plain)]
            if not kept or kept[0] != draft[0]:
                continue
            idle = set(self._words.idle(kept))
            slots = [Slot(" ", {kept[0]: 0})]
            slots += [
                Slot(" ", {own: 2 * _STOCK_LINE, "": 0} if own in idle else {own: 0, "": _STOCK_LINE})
                for own in kept[1:]
            ]
            told = self._words.told_by(" ".join(kept))
            notes = [self._as_noted(fact.text) for fact in self._words.facts if self._is_due(fact) and fact not in told]
            limits = [
                Slot(" ", {own: 0, "": _UNTOLD_LIMIT}) for own in notes if self._may_stay(own, not PRONOUN.match(own))
            ]
            for at in {len(slots), max(len(slots) - 1, 1)} if limits or self._ends_on_a_keyword else {len(slots)}:
                order = [*opening, *slots[:at], *limits, *slots[at:]]
                if self._words.is_notice:  # its sentences stand alone, and so can move
                    order[len(opening) + 1 :] = sorted(order[len(opening) + 1 :], key=self._holds_late_keyword)
                order.insert(len(order) - (self._ends_on_a_keyword and len(slots) > at), closing)
                for text, _ in cheapest(self.plan, order, len(given) + 2, self.pulse):
                    sentences = split_sentences(text)
                    lost = len(draft) - sum(own in text or own in idle for own in kept)
                    stock = lost + sum(2 if own in idle else own not in kept for own in sentences)
                    stock += any(own in _CLOSINGS for own in sentences[:-1]) + 4 * (draft is plain)
                    if text not in given:
                        yield self._cost(sentences) + _STOCK_LINE * stock, [text]

    def _lines(self, given: Collection[str]) -> Iterator[Offer]:
        """For a lone bullet or headline. Failing all else, it is its first fact."""
        stop, plain = "." * (self._unit == "bullet"), capitalize(without_label(self._words.facts[0].text))
        for line in [*(line for draft in self._drafts for line in draft), plain.removesuffix(".")]:
            text = line + stop * (not ends_sentence(line))
            if text not in given and self._is_sound(text) and self.plan.check(text).satisfied:
                yield self._cost([text]) + _STOCK_LINE * (line == plain), [text]

    def _lists(self, earlier: Collection[str]) -> Iterator[Offer]:
        """Bullets are read together, and so come from one draft."""
        for draft in self._drafts:
            if (
                all(map(self._is_sound, draft))
                and not any(self._words.idle(draft))
                and self._fills_list(draft, earlier)
            ):
                yield self._cost(draft), draft

    def _fills_list(self, lines: list[str], earlier: Collection[str]) -> bool:
        is_new = lines[0] not in earlier and len(lines) == len(self.plan.parts)
        return is_new and self.plan.check(set_out(self.plan.frame, lines)).satisfied

    def _mixed_list(self, earlier: Collection[str]) -> Iterator[Offer]:
        """Each line is the one that is least like those before it."""
        votes = Counter(line for draft in self._drafts for line in set(draft))
        votes.update(plain_headlines(self._words) if self._unit == "headline" else ())
        most = (self.plan.request.each and self.plan.request.max_chars) or math.inf
        lines = sorted(line for line in votes if len(line) <= most and self._is_sound(line))
        words, ranked = {line: set(stems(line)) for line in lines}, list[str]()

        def cost(line: str) -> float:
            likeness = max((len(words[line] & words[own]) / len(words[line] | words[own]) for own in ranked), default=0)
            is_scrappy = count_words(line) < 3 or "," in line
            return 6 * likeness + 2 * (len(self._words.new_words(line)) + is_scrappy) - min(votes[line], 2)

        while lines := [line for line in lines if words[line] and words[line] not in map(words.get, ranked)]:
            ranked.append(min(lines, key=cost))
        items = taken_items(self.plan, ranked, earlier)
        missing = items.count(None)
        if missing and self._unit == "headline":
            others = last_resorts(self._words, [keyword.text for keyword in self.plan.request.keywords])
            items = taken_items(self.plan, [*ranked, *filter(self._is_sound, others)], earlier)
        yield _UNTOLD_FACT * missing + _UNTOLD_LIMIT * items.count(None), list(filter(None, items))

    def _is_sound(self, sentence: str) -> bool:
        is_listed = self._unit == "headline" and self.plan.request.items
        is_true = is_headline(self._words, sentence) if is_listed else not self._words.bends(sentence)
        return is_true and self._false.isdisjoint(split_sentences(sentence))

    def _may_stay(self, sentence: str, is_as_given: bool) -> bool:
        """A fact's own words are true where they stood, but "It opens at 7" may not be once it has moved."""
        return sentence not in self._false if is_as_given else self._is_sound(sentence)

    def _is_due(self, fact: Fact) -> bool:
        return is_limit(fact.text) or self._words.is_notice

    def _as_noted(self, fact: str) -> str:
        return as_sentence(fact if self._words.is_notice or ends_sentence(fact) else f"Please note: {fact}")

    def _cost(self, sentences: list[str]) -> int:
        """A slip of grammar or fact is seldom made twice, so two words that only one draft joins are suspect."""
        words, text = self._words, " ".join(sentences)
        uses = Counter(pair for draft in self._drafts for pair in _word_pairs(draft))
        lone = [
            pair for pair in _word_pairs(sentences) - _word_pairs(own.text for own in words.facts) if uses[pair] == 1
        ]
        told, said = words.told_by(text), [stem for stem in stems(text) if stem not in words.subject]
        untold = (_UNTOLD_LIMIT if self._is_due(fact) else _UNTOLD_FACT for fact in words.facts if fact not in told)
        is_brief = self.plan.request.headline or (self.plan.request.max_chars and len(sentences) == 1)
        return _LONE_PAIR * len(lone) + len(said) - len(set(said)) + sum(untold) // (1 + 9 * bool(is_brief))

    @cached_property
    def _unit(self) -> str:
        request = self.plan.request
        is_line = bool(request.form or request.items) and form_of(request) != "paragraphs"
        is_short = request.each and (request.max_chars or math.inf) <= _HEADLINE_CHARACTERS
        is_ad = request.items and form_of(request) == "lines" and (is_short or "headline" in (request.prompt or ""))
        return "headline" if request.headline or is_ad else "bullet" if is_line else "sentence"

    @property
    def _is_mixed(self) -> bool:
        """Whether each line stands alone, and so may come from any draft."""
        return self._unit == "headline" or self.plan.request.each

    @property
    def _ends_on_a_keyword(self) -> bool:
        """If so, a stock line may have to come before the last sentence."""
        return bool(self._late_keywords)

    def _holds_late_keyword(self, slot: Slot) -> bool:
        return any(keyword.lower() in own.lower() for keyword in self._late_keywords for own in slot.costs)

    @cached_property
    def _late_keywords(self) -> list[str]:
        return [own.text for own in self.plan.request.keywords if own.position and own.position[0] >= 50]

    @cached_property
    def _words(self) -> FactWords:
        return FactWords(self.plan)

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self.plan.layout, self.plan.lengths)


def _word_pairs(sentences: Iterable[str]) -> set[tuple[str, str]]:
    return {pair for sentence in sentences for pair in pairwise(letter_runs(sentence))}
