"""Whether a sentence keeps to a list of facts, and which of them it tells, as far as its words show."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from keywright.keywords.facts import (
    NEGATION,
    is_limit,
    is_notice,
    marks,
    named_facts,
    share_told,
    stated_facts,
    unstated_prompt,
    without_label,
)
from keywright.keywords.qualities import is_quality, new_words, stems
from keywright.rules.importance import COURTESY
from keywright.rules.inflection import analyse
from keywright.rules.matching import letter_runs
from keywright.rules.planning import Plan
from keywright.rules.text import ends_sentence

_TOLD = 0.6  # the share of a fact's words, apart from its figures, that tells it
_MOST = {"max", "maxim"}  # stems, for which "up to" will do
_LEAD_INS = {"pleas", "note"}  # stems too
_CLAUSE_BREAK = re.compile(r"[,;:] | (?:and|but|so) ")
_REASON = re.compile(r"\b(?:so|because|since|making (?:it|them)|which makes|ensur(?:ing|es)|thanks to)\b", re.I)
_PURPOSE = re.compile(r"\bfor ((?:(?!and\b|but\b)[\w'’-]+ ?)+)")
_NEED = re.compile(r"\b(?:need|requir|necessar)", re.IGNORECASE)
_DUTY = re.compile(r"\b(?:must|ha(?:ve|s) to|required?)\b", re.IGNORECASE)
_DEADLINE = re.compile(r"\b(from|by|until|before|after) ((?:[A-Z]\w+ )*\d+(?: [A-Z]\w+)?)")
_SMALL_WORDS = "(?: (?:a|an|the|is|are|be|will|of|on|at|for|in|your|our))*"
_OWN_SIZE = re.compile(r"\b(weigh|measure|stand)s?(?: an?)? (?:up to|at most|max)", re.IGNORECASE)
PRONOUN = re.compile(r"(?:It|They)\b")
_MADE_OF = re.compile(r"\b(?:made|crafted) (?:of|from|with)\b")


class Fact(NamedTuple):
    text: str
    stems: set[str]
    marks: set[object]

    def share_in(self, said: set[str]) -> float:
        return len(self.stems & said) / len(self.stems) if self.stems else 1


class FactWords:
    def __init__(self, plan: Plan) -> None:
        request, keywords = plan.request, " ; ".join(plan.rules.spellings)
        source = stated_facts(request) or ""
        self.name, texts = named_facts(source)
        self.facts = [Fact(own, _words_of(own), marks(own)) for own in texts]
        self.subject = set(stems(f"{self.name or ''} {keywords}"))
        self._given = {*stems(f"{keywords} {unstated_prompt(request)} {source}"), *_MOST}
        self._has_reasons = bool(_REASON.search(source))
        self.is_notice = is_notice(source)
        self._event = Fact("", set(stems(self.name or "".join(texts[:1]))), set())
        self._deadlines = {(when, word) for word, when in _DEADLINE.findall(source)}
        self._free_marks = marks(f"{self.name or ''} ; {keywords}")

    def new_words(self, sentence: str) -> set[str]:
        """Those that may claim something. A number is left to `marks`."""
        return {word for word in new_words(sentence, self._given) if not (word.isdigit() or marks(word))}

    def claims_more(self, sentence: str) -> bool:
        """It may bring in one verb, to make a sentence of a fact, but no thing, quality, purpose or reason."""
        new = self.new_words(sentence)
        purposes = [
            stems(own) for own in _PURPOSE.findall(sentence) if " " in own.strip() and not COURTESY.search(sentence)
        ]
        return (
            len(new) > 1
            or any(analyse(word)[1] != ("VERB",) for word in new)
            or any(own and self._given.isdisjoint(own) for own in purposes)
            or bool(_REASON.search(sentence) and not self._has_reasons)
        )

    def idle(self, sentences: Sequence[str]) -> Iterator[str]:
        """Those that are no courtesy, and bring no word of a fact or a keyword that the ones before them lack."""
        unsaid = {*self.subject}.union(*(fact.stems | (fact.marks - {"not"}) for fact in self.facts))
        for sentence in sentences:
            own = {*stems(sentence), *marks(sentence)}
            if unsaid.isdisjoint(own) and not COURTESY.search(sentence):
                yield sentence
            unsaid -= own

    def told_by(self, text: str) -> list[Fact]:
        said, own = set(stems(text)), marks(text)
        told = (fact for fact in self.facts if share_told(fact.text, fact.stems, said) >= _TOLD and fact.marks <= own)
        return [fact for fact in told if not (self.is_notice and ends_sentence(fact.text)) or _quotes(text, fact)]

    def bends(self, sentence: str) -> bool:
        """Whether it adds to the facts, loses or moves a number or a limit, or makes one fact a part of another."""
        said, own = set(stems(sentence)), marks(sentence)
        near = [fact for fact in self.facts if fact.stems & said or not fact.stems]
        if self.claims_more(sentence) or not own <= self._free_marks.union(*(fact.marks for fact in near)):
            return True
        told = self.told_by(sentence)
        accounted = self._free_marks.union(*(fact.marks for fact in told))
        words = self.subject.union(*(fact.stems for fact in told))
        for fact in (fact for fact in near if fact not in told):
            limits = {mark for mark in fact.marks if isinstance(mark, str)}
            if limits - own and fact.share_in(said) >= 0.5 and fact.stems & said - words:
                return True
            if not ends_sentence(fact.text) and (fact.marks - limits) & own - accounted:
                return True  # "280 g of plums", for a "280 g jar"
        if self.is_notice and (self._interprets(sentence) or self._mingles(sentence, told)):
            return True
        if any(_takes_order_for_quality(sentence, fact) or _takes_load_for_size(sentence, fact) for fact in told):
            return True
        is_reordered = any("not" in own.marks and ends_sentence(own.text) and _reorders(sentence, own) for own in told)
        return is_reordered or any(map(self._crosses_facts, _CLAUSE_BREAK.split(sentence)))

    def _interprets(self, sentence: str) -> bool:
        """A notice keeps its rules and sentences as worded: a small model takes "no nuts" for "we do not have nuts"."""
        said = set(stems(sentence))
        touched = [fact for fact in self.facts if fact.share_in(said) >= _TOLD]
        moved = {when for word, when in _DEADLINE.findall(sentence) if (when, word) not in self._deadlines}
        is_whole = any(ends_sentence(fact.text) for fact in touched)  # and so needs no verb of the model's
        return (
            not moved.isdisjoint(dict(self._deadlines))
            or (is_whole and not said <= self._given | _LEAD_INS)
            or not all(_quotes(sentence, own) for own in touched if is_limit(own.text) or ends_sentence(own.text))
        )

    def _mingles(self, sentence: str, told: list[Fact]) -> bool:
        """A notice's facts have subjects of their own, so only the sentence that names the event may tell several."""
        said = set(stems(sentence))
        borrowed = said.difference(self._event.stems, *(fact.stems for fact in told))
        is_crowded = len(told) > 1 and self._event.share_in(said) < _TOLD
        return is_crowded or bool(PRONOUN.match(sentence)) or any(borrowed & fact.stems for fact in self.facts)

    def _crosses_facts(self, clause: str) -> bool:
        if self._lends_a_word(clause):
            return True
        if _DUTY.search(clause) and not any(
            is_limit(fact.text) and fact.stems & set(stems(clause)) for fact in self.facts
        ):
            return True  # "you must book online", for "book online"
        if negation := NEGATION.search(clause):
            said = set(stems(clause))
            denied = [fact for fact in self.facts if "not" in fact.marks and fact.stems & said]
            words = self.subject.union(*(fact.stems for fact in denied))
            others = (fact for fact in self.told_by(clause[negation.end() :]) if fact.stems - words)
            if not (denied or "not" in self._free_marks) or any(others):
                return True
            if _NEED.search(clause) and not any(_NEED.search(fact.text) for fact in denied):
                return True  # "no mount is needed", for "no mount"
        # As in "glass marbles made of recycled plastic", of a toy that has the one and is made of the other.
        sides = [self._features(side) for side in _MADE_OF.split(clause, maxsplit=1)]
        return len(sides) == 2 and all(sides) and not clause.startswith(("The ", "This ", "These ", "Our "))

    def _lends_a_word(self, clause: str) -> bool:
        """Whether a word has left its fact to describe another, as "steel nib, fine" does in "a fine resin barrel"."""
        words = letter_runs(clause)
        owners = [self._facts_with(word) for word in words]
        return any(
            is_quality(word)
            and len(own) == 1
            and after
            and own[0] not in before + after
            and len(own[0].stems - self.subject) > 1
            for word, before, own, after in zip(words, [[], *owners], owners, owners[1:], strict=False)
        )

    def _facts_with(self, word: str) -> list[Fact]:
        own = set(stems(word)) - self.subject
        return [fact for fact in self.facts if own & fact.stems and not ends_sentence(fact.text)]

    def _features(self, words: str) -> list[Fact]:
        facts = (fact for fact in self.told_by(words) if not (is_limit(fact.text) or ends_sentence(fact.text)))
        return [fact for fact in facts if len(fact.stems - self.subject) > 1]


def _words_of(fact: str) -> set[str]:
    own = set(stems(without_label(fact))) - _MOST
    return {stem for stem in own if not stem.isdigit()} or own


def _quotes(text: str, fact: Fact) -> bool:
    """Whether it has the fact's words in their order, with at most some small ones between."""
    return bool(re.search(f"{_SMALL_WORDS} ".join(letter_runs(fact.text)), " ".join(letter_runs(text))))


def _takes_order_for_quality(sentence: str, fact: Fact) -> bool:
    """As "It keeps in the fridge" does "keep in the fridge"."""
    verb, *rest = letter_runs(fact.text) or [""]
    return "VERB" in analyse(verb)[1] and bool(rest) and f"{verb}s {rest[0]}" in " ".join(letter_runs(sentence))


def _takes_load_for_size(sentence: str, fact: Fact) -> bool:
    """As "The hook weighs up to 5 kg" does "max 5 kg". An upper limit is mostly on what a thing can take."""
    verbs = _OWN_SIZE.findall(sentence) if "at most" in fact.marks else []
    return any(not re.search(rf"\b{verb}(?:s|ing)?\b", fact.text, re.IGNORECASE) for verb in verbs)


def _reorders(sentence: str, fact: Fact) -> bool:
    """As "Orders made after noon cannot be changed" does "Orders cannot be changed after noon"."""
    said, own = stems(sentence), stems(fact.text)
    places = [said.index(stem) for stem in dict.fromkeys(own) if stem in said]
    return places != sorted(places)
