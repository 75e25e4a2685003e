"""What a sentence states that a rewording must not alter, found by its words alone.

The lists are English, but for the negations.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from keywright.rules.capitals import DICTIONARY_NAMES, opens_sentence
from keywright.rules.changes import untyped
from keywright.rules.inflection import content_lemmas
from keywright.rules.matching import letter_runs
from keywright.rules.names import CAPITALIZED, is_ordinary
from keywright.rules.numerals import stated_numbers
from keywright.rules.regions import WEB_ADDRESS
from keywright.rules.source import QUOTATION
from keywright.rules.text import lower_case, normalize, split_sentences

# The words on one line may stand for each other.
_BOUNDS = """
more than|over|above|upwards of|in excess of|greater than
at least|no fewer than|no less than|a minimum of|minimum
less than|fewer than|under|below
up to|at most|no more than|as many as|as much as|a maximum of|maximum
about|around|roughly|approximately|approx\\.?|some|an estimated|circa|nearly|almost|close to
"""
_HEDGES = """
may(?! (?:already )?know)|might|could(?! not| you)|perhaps|possibl[ey]|maybe|potential(?:ly)?
expect(?:s|ed)?|(?:un)?likely|probabl[ey]|forecasts?|predict(?:s|ed)?|project(?:ed)|estimate[sd]?
plan(?:s|ned|ning)?(?= to)|intend(?:s|ed)?|aim(?:s|ed)?(?= to)|hope[sd]?|propose[sd]?|consider(?:s|ing)
(?:(?<=is |re |as )due|set)(?= to (?!the |a |[a-z]+ing\\b))
alleged(?:ly)?|reported(?:ly| to)|suspected|accused|claim(?:s|ed)(?= to| that)|supposedly
believe[sd]?|thinks?|thought|seem(?:s|ed)?|appear(?:s|ed)?(?= to)|apparently|suggest(?:s|ed)?
fear(?:s|ed)?|worr(?:y|ies|ied)
"""
_QUALIFIERS = """
should|ought
must|required?|(?:needs?|ha(?:ve|s|d))(?= to)
would(?! (?:like|advise|recommend|suggest|ask|appreciate|be (?:grateful|happy|glad)))
if|provided(?= that| you| they)|as long as|whether|depending on|subject to|permitting
unless|except|apart from
only
until|till
before
after
usually|often|normally|generally|typically
sometimes|occasionally
rarely|seldom|hardly|barely
nearly|almost
most(?= of| \\w+s\\b)|mostly
(?:less|fewer)(?! than)
voluntar(?:y|ily)|optional
temporar(?:y|ily)|provisional(?:ly)?
some
all|every|each
said|says?|according to|told|(?:add|argu|caution|insist|warn)(?:s|es|ed)(?= that)
deni(?:es|ed)|deny
"""
_LIMITS = ("negation", "hedge", "qualifier")
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|nowhere|neither|nor|without|cannot|unable|unlikely)\b|n't\b"
    r"|\b(?:nunca|nada|nadie|ning[uú]n[oa]?|tampoco|sin|pas|jamais|rien|aucune?|sans|nichts?|nie|kein(?:e[mnrs]?)?|ohne"
    r"|non|niente|nessun[oa]?|senza|não|nem|sem)\b(?!-)"
)
_DUTY, _CHANCE = re.compile(r"\b(?:must|should)\b"), re.compile(r"\b(?:may|might|could)\b")
_CLAUSE_END = re.compile(r"[;:]|, (?:and|so)\b|\bbut\b|\band (?=(?:i|we|you|he|she|it|they|will)\b)")
_TIME = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|noon|midnight|half|twice|(?:next|last)(?= [a-z]*day| week| month| year)"
    r"|an? (?:minute|hour|day|week|month|year)(?= (?:late|later|early|earlier|ago|before|after)\b))\b"
)
_FUTURE = re.compile(r"\b(?:will|won't|shall|(?:is|are|am) (?:to|\w+ing)|must|need|should|may|please)\b|'ll\b")
CAUSE = re.compile(r", (?:so|as|since)\b|\b(?:so that|because|due to|therefore|as a result|thanks to|causing)\b")
_DATELINE = re.compile(r"^[\w ,.'-]{0,40}\((?:[A-Z]{2,}|Reuters)\)[\s—–-]*|^[A-Z]{3,}[\w ,.]{0,30} (?:--|—|–) ")
_SIGN = re.compile(r"(?:(?<!\w)[-−])?[$£€¥]?$")
_UNIT = re.compile(
    r"[²³¹⁰-⁹]*(?:[ -]?(?:%|°[cf]?|(?:per ?cent|[ap]\.?m|[mk]?g|[mck]m|ml|l|lbs?|oz|ft|mph|p|litre|liter"
    r"|metre|meter|mile|second|minute|hour|day|week|month|year|pound|dollar|euro)(?=s?\b)))?"
)
_UNIT_NAMES = {"percent": "%", "per cent": "%", "liter": "litre", "meter": "metre"}
_SPAN_OF_TIME = re.compile(r"(?<!for )\bover \S+ (?:hour|day|week|month|year)")  # "over two years" is often "during"
_VAGUE = re.compile(r"\b(?:can|would|should|if|said|says?|wants?|according to)\b")  # enough of a hedge in a retelling


def _classes(lines: str, after: str = r"\b") -> re.Pattern[str]:
    """A match's `lastindex` tells its line."""
    return re.compile(rf"\b(?:{'|'.join(f'({line})' for line in lines.strip().splitlines())}){after}")


_BOUND, _HEDGE, _QUALIFIER = _classes(_BOUNDS, r" [$£€¥]?$"), _classes(_HEDGES), _classes(_QUALIFIERS)


class Fact(NamedTuple):
    kind: str  # number, name, quotation, address, time, negation, hedge, qualifier or reasoning
    value: object  # the same for any way of saying it
    words: str
    bound: int | None = None  # of a number: which kind, as "about" or "more than"


@lru_cache(maxsize=4096)
def facts_in(sentence: str) -> tuple[Fact, ...]:
    """Those of each kind are in the order in which they stand."""
    text = untyped(normalize(sentence))
    addresses = [Fact("address", address, address) for address in WEB_ADDRESS.findall(text)]
    text = WEB_ADDRESS.sub("url", text)
    quoted = (match["double"] or match["single"] or "" for match in QUOTATION.finditer(text))
    lower = _lower(text)
    return (
        *addresses,
        *_numbers(text),
        *_names(text),
        *(Fact("quotation", words.strip(" .,"), f'"{words.strip(" .,")}"') for words in quoted),
        *(Fact("time", word, word) for word in _TIME.findall(lower)),
        *(Fact("negation", None, word) for word in _NEGATION.findall(lower)),
        *(Fact("hedge", match.lastindex, match[0]) for match in _HEDGE.finditer(lower)),
        *(Fact("qualifier", match.lastindex, match[0]) for match in _QUALIFIER.finditer(lower)),
    )


def altered_fact(sentence: str, wording: str, given: Sequence[str] = ()) -> Fact | None:
    """The first that a wording loses, adds, or moves past another of its kind. It may add what `given` phrases hold."""
    old, new = _beside(sentence, wording), _beside(wording, sentence)
    allowed = {(fact.kind, fact.value) for phrase in given for fact in _beside(f"of {phrase}", "")}
    for fact in new:
        due = next((own for own in old if own.kind == fact.kind), None)
        if due and (due.value, due.bound) == (fact.value, fact.bound):
            old.remove(due)
        elif (fact.kind, fact.value) not in allowed:
            return due or fact
    before, after = _lower(untyped(sentence)), _lower(untyped(wording))
    return next(iter(old), None) or _shifted_sense(before, after) or _moved_limit(before, after)


def _moved_limit(sentence: str, wording: str) -> Fact | None:
    """A "not", "may" or "must" whose word now stands in a clause that has none."""
    for kind, pattern in (("negation", _NEGATION), ("qualifier", _DUTY), ("hedge", _CHANCE)):
        if not (pattern.search(sentence) and pattern.search(wording)):
            continue
        free = {own for clause in _CLAUSE_END.split(wording) if not pattern.search(clause) for own in _lemmas(clause)}
        for found in pattern.finditer(sentence):
            for word in _lemmas(_CLAUSE_END.split(sentence[found.end() :])[0])[:1]:
                if word in free and _lemmas(sentence).count(word) == 1:
                    return Fact(kind, None, found[0])
    return None


def _shifted_sense(sentence: str, wording: str) -> Fact | None:
    """A plan that is told as if it were so already, or a cause that a cut has put in."""
    if (future := re.search(r"\bwill\b", sentence)) and not _FUTURE.search(wording):
        return Fact("time", None, future[0])
    cause = CAUSE.search(wording) if len(wording) < len(sentence) and not CAUSE.search(sentence) else None
    return Fact("reasoning", None, cause[0].strip(", ")) if cause else None


def _beside(sentence: str, other: str) -> list[Fact]:
    """With a name for each of its words, but for one that opens either sentence and stands in both."""
    own_words, other_words = letter_runs(sentence), letter_runs(other)
    unclear = {*own_words[:1], *other_words[:1]} & set(own_words) & set(other_words)
    names = [fact for fact in facts_in(sentence) if fact.kind == "name"]
    is_name = {word for fact in facts_in(other) if fact.kind == "name" for word in letter_runs(fact.words)}
    words = [fact._replace(value=word) for fact in names for word in letter_runs(fact.words)]
    others = [fact for fact in facts_in(sentence) if fact.kind != "name"]
    return others + [fact for fact in words if fact.value in is_name or fact.value not in unclear]


def limits_a_fact(words: str) -> bool:
    """As "about", "not" and "could" do."""
    return any(fact.kind in _LIMITS or fact.bound for fact in facts_in(f"it {words} 1"))


def loses_a_limit(sentence: str, wording: str) -> bool:
    """A negation, a hedge or a qualifier, without which what is left may be untrue."""
    old, new = (sum(fact.kind in _LIMITS for fact in facts_in(text)) for text in (sentence, wording))
    return new < old


def dropped_facts(before: str, after: str) -> list[str]:
    """The numbers, names, quotations, addresses and times that a text has lost altogether."""
    old, new = ([fact for own in split_sentences(text) for fact in facts_in(own)] for text in (before, after))
    kept = {fact.value for fact in new}
    lost: list[str] = []
    for fact in old:
        if fact.kind not in _LIMITS and fact.value not in kept:
            lost += [] if fact.kind == "name" and fact.words in after else [fact.words]
    return [_with_thing(words, before) for words in sorted(dict.fromkeys(lost), key=before.find)]


def _with_thing(fact: str, text: str) -> str:
    """A number with what it counts."""
    found = re.search(rf"(?<!\S){re.escape(fact)}(?<=\d) ((?:per )?[a-z]+)", text)
    return found[0] if found and content_lemmas(found[1]) else fact


def undated(article: str) -> str:
    """Without the place and agency that open it, as "Oslo (AP) --" does."""
    return _DATELINE.sub("", article, count=1)


class SourceWords:
    """What a source's words alone can show of a sentence that is written from it."""

    def __init__(self, source: str) -> None:
        self._sentences = {_bare(own) for text in (source, undated(source)) for own in split_sentences(text)}

    def settles(self, sentence: str, passage: str) -> bool | None:
        """True for a whole sentence of the source, and False for one that overstates its nearest passage."""
        return True if _bare(sentence) in self._sentences else False if self._overstates(sentence, passage) else None

    def _overstates(self, sentence: str, passage: str) -> bool:
        """Whether it gives a number without its bound, or an event without its hedge."""
        passage, sentence = untyped(normalize(passage)), untyped(normalize(sentence))
        given = list(_numbers(_SPAN_OF_TIME.sub("", passage)))
        for number in _numbers(sentence):
            bounds = {own.bound for own in given if own.value == number.value}
            if bounds and not bounds & {number.bound, None}:
                return True
        if _HEDGE.search(lower := _lower(sentence)) or _VAGUE.search(lower):
            return False
        passage, stated = _lower(passage), set(_lemmas(lower))
        events = (_lemmas(passage[hedge.end() :].partition(",")[0])[:1] for hedge in _HEDGE.finditer(passage))
        return any(event in stated and _lemmas(passage).count(event) == 1 for own in events for event in own)


def _numbers(text: str) -> Iterator[Fact]:
    lower = _lower(text)
    for start, end, readings in stated_numbers(text):
        sign, unit = _SIGN.search(lower, max(start - 2, 0), start), _UNIT.match(lower, end)
        assert sign and unit  # both may be empty
        bound = _BOUND.search(lower, max(start - 20, 0), start)
        value = (max(readings), sign[0] + _UNIT_NAMES.get(name := unit[0].strip(" -").replace(".", ""), name))
        end = unit.end() + (text[unit.end() : unit.end() + 1] == "s")
        yield Fact("number", value, text[(bound or sign).start() : end], bound.lastindex if bound else None)


def _names(text: str) -> Iterator[Fact]:
    spans: list[tuple[int, int]] = []
    for word in CAPITALIZED.finditer(text):
        may_be_none = word[0].istitle() and word[0] not in DICTIONARY_NAMES and is_ordinary(word[0].lower())
        if word[0] != "I" and not (may_be_none and opens_sentence(text, word.start())):
            is_joined = spans and text[spans[-1][1] : word.start()] in (" ", "-")
            spans.append((spans.pop()[0] if is_joined else word.start(), word.end()))
    return (Fact("name", text[start:end], text[start:end]) for start, end in spans)


def _lower(text: str) -> str:
    """As long as the text, and without the month of May, which is no hedge."""
    return lower_case(re.sub(r"(?<= )May\b", "Mai", text))


def _lemmas(text: str) -> list[str]:
    """But for adverbs, which may stand between a hedge and its verb."""
    return content_lemmas(re.sub(r"\w+ly\b", "", text))


def _bare(sentence: str) -> str:
    return untyped(normalize(sentence)).replace('"', "").strip(" .!'").lower()
