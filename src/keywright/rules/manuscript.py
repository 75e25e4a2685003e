"""A person's text on its way to meeting the rules: each sentence, the wordings offered for it, and what each costs.

A cost is counted in words changed. A word that is new to the sentence costs more, since it may say what is not so.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import NamedTuple

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules import trimming
from keywright.rules.changes import word_differences
from keywright.rules.gaps import advice
from keywright.rules.importance import dropped_statements, importances, leanings
from keywright.rules.inflection import content_lemmas
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.matching import letter_runs
from keywright.rules.meaning import dropped_facts, loses_a_limit
from keywright.rules.planning import Plan
from keywright.rules.regions import kept_regions, regions_in
from keywright.rules.sentence import sentences_of
from keywright.rules.text import count_words, ends_sentence, normalize

_TOUCH = 2  # for changing a sentence at all
_NEW_WORD, _LOST_WORD = 3, 2  # of those that carry meaning
_DROPPED_COURTESY, _DROPPED_WORD, _DROPPED_IMPORTANCE = 2, 5, 6
_ORPHANED = 80  # for a sentence that is left without the one that it builds on
_DOUBT = 3  # for each unit of log odds by which a proofreader falls short of being sure
_FEW_VOTES = 20  # divided by the number of replies that agree on a wording
_MOST_NAMED = 30  # dropped facts


class Wording(NamedTuple):
    sentence: int
    written: str  # with the sentence's markup
    plain: str
    replaces: str  # likewise plain
    keeps_facts: bool  # or else it is meant to say something else
    is_cut: bool  # only shorter, and not there to avoid a word or to bring one in
    is_agreed: bool  # by several replies, which says more for its sense than a proofreader can


class Manuscript:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.text = plan, plan.request.text or ""
        regions = [*plan.regions, *regions_in(self.text), *kept_regions(self.text, plan.request.keep)]
        self.sentences = sentences = sentences_of(self.text, regions, plan.rules)
        starts = [0, *(own.end for own in sentences)]
        self.slots = [
            Slot(self.text[start : own.start], {} if own.avoided else {own.written: 0}, _ORPHANED * leans)
            for start, own, leans in zip(starts, sentences, leanings([own.plain for own in sentences]), strict=False)
        ]
        self.false: set[int] = set()  # the sentences that their source does not support, whose facts may change
        self.revisions = 0  # of the wordings and their costs, by proofreading
        self._unread: list[Wording] = []
        self._tried: set[tuple[int, str]] = set()
        self._objections = Counter[str]()

    def refuse_locked_words(self) -> None:
        for words, lock in (found for sentence in self.sentences for found in sentence.locked_words()):
            fix = "or set allow_new (--allow-new)" if lock.kind == "quotation" else "or change it yourself"
            place = "code" if lock.kind == "code" else f"a {lock.kind}"
            raise ImpossibleRequestError(
                f'impossible: the avoided "{words}" stands in {place}, which a fit does not alter; allow it, {fix}'
            )

    def doubt(self, numbers: Collection[int]) -> None:
        """Those that fail a test against the source, besides those that break the Source rule."""
        source = self.plan.rules.source
        for number, sentence in enumerate(self.sentences):
            if number in numbers or (source and any(source.flaws(normalize(sentence.plain)))):
                self.false.add(number)
                self.slots[number].costs.pop(sentence.written, None)

    def sentence_at(self, offset: int) -> int:
        if (number := next((at for at, own in enumerate(self.sentences) if 0 <= offset <= own.end), None)) is None:
            raise InputError(
                f"the text has no sentence at character {offset}; give a fit's text, and an offset within it"
            )
        return number

    def offer(
        self, number: int, wording: str, cost: int | None = None, may_lose_facts: bool = False, votes: int = 0
    ) -> None:
        """Take up a wording, unless it harms the sentence's form or meaning. One with a `cost` is not proofread."""
        sentence, rules, costs = self.sentences[number], self.plan.rules, self.slots[number].costs
        wording = sentence.ended_alike(" ".join(wording.split()))
        keeps_facts = not (may_lose_facts or rules.request.allow_new or number in self.false)
        if (number, wording) in self._tried or rules.avoided_spans(normalize(wording)):
            return
        self._tried.add((number, wording))
        neighbours = (own.plain for own in self.sentences[max(number - 1, 0) : number + 2])
        if any((_runs(wording) - _runs(sentence.plain)) & _runs(own) for own in neighbours):
            return  # a model may take the next sentence along, which would then stand twice
        if objection := sentence.objection(wording, keeps_facts):
            if cost is None and not may_lose_facts:  # a model's wording, and not an edit made here
                self._objections[objection] += 1
        elif (written := sentence.rewritten(wording)) != sentence.written and written not in costs:
            changed = _words_changed(sentence.plain, wording) + (_FEW_VOTES // votes if votes else 0)
            costs[written] = _TOUCH + changed + self._cost_in_meaning(sentence.plain, wording) if cost is None else cost
            if cost is None and not sentence.line:
                keywords = [set(rules.keyword_finder.find(normalize(own))) for own in (sentence.plain, wording)]
                is_cut = count_words(wording) < count_words(sentence.plain) and keywords[1] <= keywords[0]
                is_cut &= not sentence.avoided
                self._unread.append(Wording(number, written, wording, sentence.plain, keeps_facts, is_cut, votes > 0))

    def with_small_words(self, number: int, wording: str) -> str:
        """A small model's wording, with the little words put back that it dropped to save space."""
        sentence, request = self.sentences[number], self.plan.request
        is_free = request.allow_new or request.headline or sentence.avoided or number in self.false
        return wording if is_free else sentence.with_small_words(sentence.ended_alike(" ".join(wording.split())))

    def texts(self, most: int, pulse: Callable[[], None] = lambda: None) -> list[str]:
        """That meet every rule with the wordings so far, the least changed first."""
        return [self._with_margins(text) for text, _ in cheapest(self.plan, self.slots, most, pulse)]

    def varied_texts(self, most: int, pulse: Callable[[], None]) -> list[str]:
        """That meet every rule, the least changed first. Each change costs more once a text has made it."""
        slots, found = [slot._replace(costs=dict(slot.costs)) for slot in self.slots], dict[str, None]()
        for _ in range(2 * most):
            if len(found) == most or not (best := cheapest(self.plan, slots, 1, pulse)):
                break
            text, _ = best[0]
            found[self._with_margins(text)] = None
            for slot in slots:
                used = max((own for own in slot.costs if own in text), key=len)
                slot.costs[used] += slot.costs[used] // 2
        return list(found)

    def offer_small_edits(self) -> None:
        """Those that cannot change the meaning: an empty word taken out, another mark, the request's own opening."""
        request = self.plan.request
        for number, sentence in enumerate(self.sentences):
            if number in self.false:
                continue
            plain = sentence.plain
            for span in sentence.avoided:
                plain = trimming.without_mark(plain, sentence.plain[slice(*span)])
            for wording in dict.fromkeys([plain, *trimming.without_empty_words(plain)]):
                if wording != sentence.plain or request.headline:
                    self.offer(number, wording, 1 + count_words(sentence.plain) - count_words(wording))
            if number == 0 and request.begin and ends_sentence(opening := request.begin.strip()):
                costs = self.slots[0].costs
                costs |= {f"{opening} {wording}": cost + 1 for wording, cost in costs.items()}

    def offer_bare_deletions(self) -> None:
        """An avoided word of praise taken out, for want of another in its place."""
        for number, sentence in enumerate(self.sentences):
            wording = sentence.plain
            for span in sorted(sentence.avoided, reverse=True) if number not in self.false else ():
                wording = trimming.without_praise(wording, *span) or wording
            if wording != sentence.plain:
                self.offer(number, wording, 2 * (_TOUCH + _NEW_WORD + _LOST_WORD))

    def offer_drops(self) -> None:
        """Of a false sentence and, only if the length demands it, of asides, last clauses and other sentences."""
        request, verdict = self.plan.request, self.plan.check(self.text)
        owed = sum(1 + count_words(keyword.text) for keyword in verdict.keywords if keyword.word is None)
        is_long = bool(request.words or request.headline) and verdict.words + owed > self.plan.lengths[1]
        is_long |= len(self.text) + 6 * owed > (request.max_chars or math.inf)
        prose = [number for number, sentence in enumerate(self.sentences) if not sentence.line]
        for number, importance in zip(prose, importances([self.sentences[at].plain for at in prose]), strict=True):
            sentence, costs = self.sentences[number], self.slots[number].costs
            # One with no wording yet would be dropped for its avoided word, however much it matters.
            if sentence.may_be_dropped and (number in self.false or (is_long and costs)):
                costs[""] = _cost_of_dropping(sentence.plain, importance)
            if is_long and sentence.written in costs and (halves := trimming.last_clause_apart(sentence.plain)):
                cost = _cost_of_dropping(halves[1], importances(halves)[1])
                self.offer(number, halves[0], cost, may_lose_facts=True)
            for wording in trimming.without_asides(sentence.plain) if is_long and sentence.written in costs else ():
                if not loses_a_limit(sentence.plain, wording):
                    self.offer(number, wording, may_lose_facts=True)

    def excess(self) -> int:
        """The words by which the shortest wordings so far are too many."""
        fewest = (
            min(map(count_words, slot.costs or [own.written]))
            for slot, own in zip(self.slots, self.sentences, strict=True)
        )
        return sum(fewest) - self.plan.lengths[1]

    def with_each_wording(self, number: int) -> list[str]:
        """The text with only this sentence changed, in each way that meets the rules."""
        own = self.sentences[number]
        texts = (self.text[: own.start] + wording + self.text[own.end :] for wording in self.slots[number].costs)
        return [text for text in texts if text != self.text and self.plan.check(text).satisfied]

    def unread_in(self, texts: Sequence[str]) -> list[Wording]:
        """Their wordings that are yet to be proofread. Each is given once."""
        found = [wording for wording in self._unread if any(wording.written in text for text in texts)]
        self._unread = [wording for wording in self._unread if wording not in found]
        return found

    def charge(self, wordings: list[Wording], doubts: list[float]) -> None:
        for wording, doubt in zip(wordings, doubts, strict=True):
            if (extra := round(_DOUBT * doubt)) > 0:
                self.slots[wording.sentence].costs[wording.written] += extra
                self.revisions += 1

    def strike(self, wordings: list[Wording], verdicts: list[bool], objection: str) -> list[Wording]:
        """Those for which the verdict is true. The others are returned."""
        for wording in compress(wordings, verdicts):
            self.slots[wording.sentence].costs.pop(wording.written, None)
            self._objections[objection] += 1
            self.revisions += 1
        return [wording for wording, is_struck in zip(wordings, verdicts, strict=True) if not is_struck]

    def advice(self) -> list[str]:
        doubts = [f"the source does not support sentence {number + 1}" for number in sorted(self.false)]
        return advice(self.plan, self.plan.check(self.text)) + doubts

    def cautions(self) -> list[str]:
        return [f"no wording may {objection}" for objection, _ in self._objections.most_common(5)]

    def failure(self, can_reword: bool) -> str:
        """What is unmet, what stands in the way, and what to do."""
        excess, lines = self.excess(), dict.fromkeys(own.line for own in self.sentences if own.line)
        has_prose = any(own.is_prose for own in self.sentences)
        reasons = [f"most of the wordings tried {objection}" for objection, _ in self._objections.most_common(1)]
        if excess > 0:
            reasons = [f"{self.plan.lengths[1] + excess} words are left after every cut that is allowed"]
        if lines and (excess > 0 or not has_prose):
            reasons.append(f"no {' or '.join(lines)} is reworded or dropped")
        if not can_reword:
            reasons.append("this model takes no instructions, and so cannot reword")
        return (
            f"the text cannot be fitted with its form and meaning kept ({'; '.join(self.advice()) or 'in a new way'})"
            f"{': ' * bool(reasons)}{'; '.join(reasons)}. Loosen the rules, edit the text, choose a stronger model, "
            "or, if its facts may change, as in a story, set allow_new (--allow-new)"
        )

    def notes(self, fitted: str) -> tuple[str, ...]:
        lost = [f'"{own}"' for own in dropped_statements(self.text, fitted)]
        lost += [fact for fact in dropped_facts(self.text, fitted) if not any(fact in own for own in lost)]
        more = f"; and {len(lost) - _MOST_NAMED} more" * (len(lost) > _MOST_NAMED)
        return (f"these facts were dropped: {'; '.join(lost[:_MOST_NAMED])}{more}",) if lost else ()

    def _with_margins(self, text: str) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())] + text + self.text[len(self.text.rstrip()) :]

    def _cost_in_meaning(self, sentence: str, wording: str) -> int:
        old, new, given = (set(content_lemmas(own)) for own in (sentence, wording, " ".join(self.plan.rules.spellings)))
        return _NEW_WORD * len(new - old - given) + _LOST_WORD * len(old - new)


def _cost_of_dropping(words: str, importance: float) -> int:
    rate = _DROPPED_WORD if importance >= 1 else _DROPPED_COURTESY
    return round(rate * count_words(words) + _DROPPED_IMPORTANCE * importance)


def _words_changed(sentence: str, wording: str) -> int:
    differences = word_differences(sentence, wording)
    return sum(max(count_words(sentence[slice(*old)]), count_words(wording[slice(*new)])) for old, new in differences)


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = letter_runs(text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
