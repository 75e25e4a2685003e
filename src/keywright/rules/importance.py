"""How much a text would lose with each of its sentences, and which of them cannot stand without the one before."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from keywright.rules.changes import sentence_differences, word_differences
from keywright.rules.inflection import analyse, content_lemmas
from keywright.rules.meaning import facts_in
from keywright.rules.source import QUOTATION

COURTESY = re.compile(
    r"\b(?:thank|apologi[sz]e|sorry for|appreciate|look(?:ing)? forward|hope (?:you|this|to see)"
    r"|any (?:more |further )?questions|hesitate|let (?:me|us) know if|see you)",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(?:please|must|need to|do not|don['’]t|never|should|deadline|we (?:\w+ )?(?:ask|advis)\w*|are asked)\b|\?$",
    re.IGNORECASE,
)
_WAIVER = re.compile(r"\b(?:do not|don['’]t|no) (?:need|have) to\b", re.IGNORECASE)
_ORDER = re.compile(r"(?:\w+, )?(\w+) (?:it|them|us|the|an?|your)\b")
_CHANGE = re.compile(r"\bfrom [$£€]?\d\S* to [$£€]?\d|\b(?:cancel|postpon|reschedul)\w*")
_CAVEAT = re.compile(
    r"^(?:However|But)\b|\b(?:except|unless|den(?:y|ies|ied)|caution(?:s|ed)|warn(?:s|ed)|not apply"
    r"|subject to|depends? on|provided that|on condition)\b"
)
_POINTS_BACK = re.compile(
    r"\W*(?:(?:during|for|in|at|after|before|until|by|because of|despite) )?"
    r"(?:(?:(?:I|we) \w+ (?:that )?)?(?P<pronoun>he|she|they|his|her|their|its|it(?! is \w+ (?:to|that)\b))\b"
    r"|(?:this(?! (?:week|month|year|morning|afternoon|evening|(?-i:[A-Z])))|that|these|those(?! who)|such|both|but"
    r"|however|instead|otherwise|so|then|if (?:so|not)|as a result|the (?:other|rest|same))\b)",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(
    r"\b(?:therefore|both(?=[,.]| (?:are|were|will|can|on|in|at|for|is)\b)|(?:un|not (?:be )?)affected"
    r"|(?:as a result|th(?:is|at))[.?]|such (?!(?:as|that|an?)\b)|(?:minute|hour|day|week|month|year)s? later\b"
    r"|[Tt]he (?:next|following|same) (?:morning|day|week|month|year)\b|(?<!and )(?<!but )(?<!, )(?<!the )then )"
)
_OBJECT_PRONOUN = re.compile(r"(?:(?!(?:the|an?|y?our|my|this) )[\w'’]+ ){2,7}(?:it|them)\b(?! is| was)", re.IGNORECASE)
_KNOWN_THING = re.compile(r"\b(?:[Tt]h(?:e|is|ese|ose)|Mrs?|Ms|Dr)\.? \w+")
_BARE_MENTION = re.compile(
    r"\b(?:[Tt]h(?:e|is|ese)|[Ss]uch) (?:two |three |four |five |following )?([a-z]{3,})(?:['’]s)?"
    r"(?=[,.]| (?:[a-z]+ed|is|are|was|were|will|would|could|has|have|had|said|comes?|after|and)\b)"
)
_SET_APART = re.compile(r"\(|[,;](?: \S+){3}|(?:\S+ ){2,}\S+,$")
_FACT_WORTH = {"number": 2, "time": 2, "name": 1.5, "negation": 2}  # any other kind is worth a half


def importances(sentences: Sequence[str]) -> list[float]:
    """From 0. The opening, facts, demands, caveats, changes and words that recur count; courtesy does not."""
    lemmas = [set(content_lemmas(sentence)) for sentence in sentences]
    uses = Counter(lemma for own in lemmas for lemma in own)
    seen: set[object] = set()
    found: list[float] = []
    for sentence, own in zip(sentences, lemmas, strict=True):
        facts = [fact for fact in facts_in(QUOTATION.sub("", sentence)) if fact.value is None or fact.value not in seen]
        worth = sum(_FACT_WORTH.get(fact.kind, 0.5) for fact in facts) + sum(uses[lemma] > 1 for lemma in own - seen)
        if COURTESY.search(sentence) and not any(fact.kind in ("number", "address") for fact in facts):
            found.append(worth / 4)
        else:
            is_opening = not any(earlier >= 1 for earlier in found)
            found.append(worth + 1 + 9 * _is_pressing(sentence) + 30 * is_opening)
        seen |= own | {fact.value for fact in facts}
    return found


def dropped_statements(text: str, fitted: str) -> list[str]:
    """The sentences, clauses and asides that are gone, but for courtesies. Requests, caveats and changes come first."""
    found = []
    for sentence in sentence_differences(text, fitted):
        for old, new in word_differences(text, fitted, sentence):
            words = " ".join(text[slice(*old)].split())
            if new[0] == new[1] and (old == sentence.old or _SET_APART.match(words)) and not COURTESY.search(words):
                found.append(words.strip(",; "))
    return sorted(found, key=lambda words: not _is_pressing(words))


def _is_pressing(sentence: str) -> bool:
    return any(own.search(_WAIVER.sub("", sentence)) for own in (_DEMAND, _CAVEAT, _CHANGE)) or _is_an_order(sentence)


def _is_an_order(sentence: str) -> bool:
    verb = _ORDER.match(sentence)
    return verb is not None and analyse(word := verb[1].lower())[0] == word and "VERB" in analyse(word)[1]


def leanings(sentences: Sequence[str]) -> Iterator[float]:
    """How much each needs the one before it.

    "This means" cannot do without, nor "She" unless both begin so. These count 1: a quotation; "I have read it";
    "the form", if the sentence before brought in a form; and an opening "The part", if no part has been mentioned.
    """
    seen, brought, previous = set[str](), set[str](), ""
    for sentence in sentences:
        own, other = _POINTS_BACK.match(sentence), _POINTS_BACK.match(previous)
        points_back = own and not (other and own["pronoun"] and own["pronoun"] == other["pronoun"])
        is_bound = points_back or _LOOKS_BACK.search(sentence)
        is_idle = COURTESY.search(previous) and " the " not in previous  # and so names nothing to point to
        is_remark = QUOTATION.match(sentence) and not QUOTATION.match(previous)
        known = content_lemmas(" ".join(_KNOWN_THING.findall(sentence)))
        is_implied = sentence.startswith("The ") and not sentence[4].isupper() and seen.isdisjoint(known[:1])
        leans = is_remark or is_implied or brought.intersection(known) or _OBJECT_PRONOUN.match(sentence)
        yield 0 if is_idle else math.inf if is_bound else float(bool(leans))
        brought, previous = set(content_lemmas(sentence)) - seen, sentence
        seen |= brought


def unknown_mentions(sentence: str, earlier: str) -> int:
    """How often it says "the film" or "the five men", where the earlier text has brought in no film and no men."""
    known = set(content_lemmas(earlier))
    mentions = _BARE_MENTION.finditer(sentence)
    return sum(known.isdisjoint(content_lemmas(own[1])) and own[1] not in sentence[: own.start()] for own in mentions)
