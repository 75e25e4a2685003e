"""How much a text would lose with each of its sentences, and which of them cannot stand without the one before."""

import re
from collections import Counter
from collections.abc import Sequence

from keywright.rules.inflection import content_lemmas
from keywright.rules.meaning import facts_in

_COURTESY = re.compile(
    r"\b(?:thank|apologi[sz]e|sorry for|appreciate|look(?:ing)? forward|hope (?:you|this|to see)"
    r"|any (?:more |further )?questions|hesitate|let (?:me|us) know if|see you)",
    re.IGNORECASE,
)
_DEMAND = re.compile(r"\b(?:please|must|need to|do not|don['’]t|never|should|deadline)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\W*(?:(?P<pronoun>he|she|they|his|her|their|its|it(?! is \w+ (?:to|that)\b))\b"
    r"|(?:this(?! (?:week|month|year|morning|afternoon|evening|(?-i:[A-Z])))|that|these|those(?! who)|such|both|but"
    r"|however|instead|otherwise|so|then|if (?:so|not)|as a result|after that|the (?:other|rest|same))\b)",
    re.IGNORECASE,
)
_FACT_WORTH = {"number": 2, "time": 2, "name": 1.5, "negation": 2}  # any other kind is worth a half


def importances(sentences: Sequence[str]) -> list[float]:
    """From 0. The opening, facts, demands, and words that later sentences take up all count; courtesy does not."""
    lemmas = [set(content_lemmas(sentence)) for sentence in sentences]
    uses = Counter(lemma for own in lemmas for lemma in own)
    seen: set[object] = set()
    found: list[float] = []
    for sentence, own in zip(sentences, lemmas, strict=True):
        facts = [fact for fact in facts_in(sentence) if fact.value is None or fact.value not in seen]
        worth = sum(_FACT_WORTH.get(fact.kind, 0.5) for fact in facts) + sum(uses[lemma] > 1 for lemma in own - seen)
        if _COURTESY.search(sentence):
            found.append(worth / 2)
        else:
            is_opening = not any(earlier > 1 for earlier in found)
            found.append(worth + 1 + 3 * bool(_DEMAND.search(sentence)) + 12 * is_opening)
        seen |= own | {fact.value for fact in facts}
    return found


def leans_on(sentence: str, previous: str) -> bool:
    """As "This means" does, and "She" unless both begin so."""
    own, other = _POINTS_BACK.match(sentence), _POINTS_BACK.match(previous)
    return bool(own) and not (own and other and own["pronoun"] and own["pronoun"] == other["pronoun"])
