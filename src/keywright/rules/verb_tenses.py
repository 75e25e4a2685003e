"""A word's tense, where its form and the words before it in its clause leave no doubt. Otherwise it has none."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile

from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary
from keywright.rules.inflection import analyse
from keywright.rules.languages import frequencies, grammar_of, stop_words
from keywright.rules.lemmas import dictionary, is_infinitive, is_ordinary
from keywright.rules.stopwords import STOP_WORDS

PAST, PRESENT = "past", "present"

_PAST = re.compile(r"(?:was|were|had|did)(?:n't)?")
_PRESENT = re.compile(r"(?:is|are|has|does)(?:n't)?|don't|haven't|\w+'(?:m|re)|(?:it|he|she|that|there)'s")
_ADVERB = re.compile(r"[a-z]{3,}(?<!fami)ly|also|always|never|then|just|still|often|soon|now|even|all|both|once")
_AUXILIARY = re.compile(r"(?:d(?:o|oes|id)|ha(?:ve|s|d|ving)|am|is|are|was|were|[cw]ould|should|must)(?:n't)?|can|will")
_JOINER = re.compile(r"and|but|so|when|while|because|although|if|until|that|day|morning|night|today|yesterday")
_DETERMINER = re.compile(r"the|an?|my|your|his|her|its|our|their|\w+'s")
_PRESENT_HELPERS = ("am", "have", "do", "can", "will")
_MODALS = ("could", "would", "should", "might", "must", "ought")  # at home in either tense
_RARER_AS_VERB = 8  # times; "amiga" is filed under "amigar", which nobody says


def english_tense(word: str, before: list[str]) -> str | None:
    lower = word.lower()
    before = [own for own in before if not _ADVERB.fullmatch(own.lower()) or (own.istitle() and _is_name(own))]
    last = before[-1].lower() if before else ""
    if _PAST.fullmatch(lower):
        return None if lower == "had" and re.fullmatch(r"ha\w+(?:'t)?|\w+'(?:s|ve|d)", last) else PAST
    if _PRESENT.fullmatch(lower):
        return PRESENT
    if not (before and word.islower()) or word in _MODALS:
        return None
    tags, parts = _tags(word), analyse(word)[1]
    if parts == ("VERB",) and tags == {"VBD"} and not word.endswith("ed"):  # "went"
        return PAST
    if parts == ("VERB",) and tags == {"VBZ"} and not _DETERMINER.fullmatch(last) and last not in ("of", "two"):
        return PRESENT
    match _english_subject(before):
        case "plural" if word in _PRESENT_HELPERS or ("VBP" in tags and "VBD" not in tags and word not in STOP_WORDS):
            return PRESENT
        case "singular" if "VBZ" in tags or word in ("can", "will"):
            return PRESENT
        case "singular" if "VBD" in tags and (last in ("he", "she") or len(before) == 1):  # "she put"
            return PAST
        case "plural" | "singular" | "noun" if "VBD" in tags and "VBP" not in tags:
            return PAST
    return None


def _english_subject(before: list[str]) -> str | None:
    """What the words before a verb are, if they are sure to be its subject."""
    *earlier, last = (word.lower() for word in before)
    if earlier and _AUXILIARY.fullmatch(earlier[-1]):  # "did they walk"
        return None
    opens_clause = not earlier or bool(_JOINER.fullmatch(earlier[-1]))
    if last in ("i", "we", "they") or (last == "you" and opens_clause):
        return "plural"
    if last in ("he", "she") or (opens_clause and (last == "it" or _is_name(before[-1]))):
        return "singular"
    opens_sentence = len(earlier) <= 1 and before[0].istitle() and all(map(_DETERMINER.fullmatch, earlier))
    return "noun" if opens_sentence and "NOUN" in analyse(last)[1] and "ADJ" not in analyse(last)[1] else None


def _is_name(word: str) -> bool:
    return word.istitle() and word.isalpha() and (word in DICTIONARY_NAMES or not in_dictionary(word.lower()))


@lru_cache(maxsize=50_000)
def _tags(word: str) -> set[str]:
    """The Penn tags that it can have as a verb."""
    from lemminflect import getAllInflections, getAllLemmas

    tables = (getAllInflections(lemma, "VERB") for lemma in getAllLemmas(word, "VERB").get("VERB", ()))
    return {tag for table in tables for tag, forms in table.items() if word in forms}


def romance_tense(word: str, before: list[str], language: str) -> str | None:
    """By the patterns in the language's `Grammar.tenses`."""

    def is_a(kind: str, text: str) -> bool:
        return re.fullmatch(grammar_of(language).tenses[kind], text.lower()) is not None

    lower, last, before = word.lower(), "".join(before[-1:]), [own for own in before if not is_a("adverb", own)]
    verb = dictionary(language).get(lower, lower)
    is_verb = is_infinitive(verb, language)
    if is_a("adverb", word) or is_a("neither", " ".join([*before[-2:], word])):
        return None
    if before and is_a("auxiliary", before[-1]):
        if not is_a("participle", word):  # "il est content"
            return PRESENT if is_a("also_plain_verb", before[-1]) else None
        is_participle = is_verb or is_a("sure_participle", word)
        return PAST if is_participle and is_a("perfect", " ".join([*before[-2:], verb])) else None
    if is_a("auxiliary", word) or is_a("before_noun", last):
        return None
    if is_a("past_word", word) or is_a("present_word", word):
        return PAST if is_a("past_word", word) else PRESENT
    follows_subject = bool(before) and (
        is_a("before_verb", before[-1])
        or (len(before) == 1 and before[0].istitle() and not is_ordinary(before[0], language))
    )
    if follows_subject and not is_verb and lower not in stop_words(language) and not is_a("before_noun", word):
        # "Ana compra", though "compra" is filed as a noun.
        is_verb = is_infinitive(verb := lower + "r", language) or is_infinitive(verb := _unaccented(verb), language)
    uses = frequencies(language)
    if not is_verb or not (follows_subject or uses.get(lower, 0) < _RARER_AS_VERB * uses.get(verb, 0)):
        return None
    stem = takewhile(lambda pair: pair[0] == pair[1], zip(_unaccented(lower), _unaccented(verb[:-2]), strict=False))
    ending = lower[len(list(stem)) :]
    if is_a("past_ending", ending):
        return PAST
    may_be_noun = is_a("article", before[-1]) if before else word.istitle()
    may_be_adjective = not follows_subject and f"{lower.removesuffix('s')}mente" in dictionary(language)
    return PRESENT if is_a("present_ending", ending) and not (may_be_noun or may_be_adjective) else None


def _unaccented(word: str) -> str:
    return "".join(unicodedata.normalize("NFD", letter)[0] for letter in word)
