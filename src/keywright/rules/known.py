"""The Known rule: a text uses only the words that its readers know, the keywords, and names."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from keywright.errors import InputError
from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary, opens_sentence
from keywright.rules.inflection import word_family
from keywright.rules.languages import ENGLISH, frequencies, grammar_of, stop_words
from keywright.rules.lemmas import dictionary
from keywright.rules.levels import WORD, bare
from keywright.rules.request import Request
from keywright.rules.text import ends_in_title, lower_case, normalize
from keywright.rules.wording import Flaw

FEWEST_TO_WRITE = 30  # a first list of sight words has about 40

# No sentence can do without some of these, and a list of vocabulary has none.
_GRAMMAR_WORDS = """
a an the this that these those some any no all not i you he she it we they me him her us them my your his its our their
be have do can will and but or so if because when then there here what who where why how to of in on at for from with by
up down out into very too
"""
_NEGATIVE_VERBS = "is are was were do does did has have had could would should must"
_NEGATIVES = {f"{verb}n't": verb for verb in _NEGATIVE_VERBS.split()} | {
    "can't": "can",
    "cannot": "can",
    "won't": "will",
}


class KnownWords:
    """A class's list, with every inflection. One that lacks the commonest grammar words is given them all."""

    def __init__(self, entries: tuple[str, ...], language: str) -> None:
        entries = tuple(lower_case(normalize(entry)) for entry in entries)
        self.listed = _words_in(entries, language)
        if language == ENGLISH:
            commonest, grammar = ["the", "is"], _GRAMMAR_WORDS.split()
        else:
            grammar = sorted(stop_words(language), key=lambda word: -frequencies(language, "small")[word])
            commonest = grammar[:3]
        alone = _forms((entry for entry in entries if " " not in entry), language)  # "in the end" teaches no "the"
        self.added: list[str] = (
            [] if alone.issuperset(commonest) else [word for word in grammar if word not in self.listed]
        )
        self.offered = [*self.added, *self.listed]
        self.forms = _forms(self.offered, language)
        if "not" in self.forms:
            self.forms |= {negative for negative, verb in _NEGATIVES.items() if verb in self.forms}


known_words = lru_cache(maxsize=4)(KnownWords)  # a set of stories, or a form being filled in, has one list


class KnownRule:
    def __init__(self, request: Request, keywords: Iterable[str]) -> None:
        self._language = language = request.language_code
        self.words = known_words(request.known, language)
        self._allowed = self.words.forms | _forms(_words_in(keywords, language), language)
        own = normalize(". ".join(filter(None, (request.prompt, request.begin, request.source, request.text))))
        inner = (match[0] for match in WORD.finditer(own) if not opens_sentence(own, match.start()))
        named = (word for word in inner if word[0].isupper())
        self._names = set() if grammar_of(language).capital_nouns else set(map(bare, (*named, *DICTIONARY_NAMES)))
        self._in_order = sorted(self._allowed | self._names)

    def refuse_too_few(self) -> None:
        """Any list will do to check a text by, but not to write one with."""
        if (count := len(self.words.listed)) < FEWEST_TO_WRITE:
            raise InputError(
                f"the list of known words has only {count}, and a text needs at least {FEWEST_TO_WRITE}; "
                "list all that the class knows, or make these the keywords and choose a level such as A1"
            )

    def flaws(self, text: str, since: int = 0) -> Iterator[Flaw]:
        for match in WORD.finditer(text, since):
            word, start = _without_elision(match[0], self._language), match.start()
            if bare(word) not in self._allowed and not self._is_name(word, text[max(start - 12, 0) : start]):
                yield Flaw("word", match.end() - len(word), match.end())

    def may_mend(self, text: str, flaw: Flaw) -> bool:
        begun = lower_case(text[flaw.start :])
        at = bisect_left(self._in_order, begun)
        is_elided = self._language != ENGLISH and len(begun) < 4 and text[flaw.end :] in ("", "'")
        return is_elided or any(word.startswith(begun) for word in self._in_order[at : at + 1])

    def describe(self, text: str, flaw: Flaw) -> str:
        return f'"{flaw.excerpt(text)}" is not a known word'

    def unknown(self, text: str) -> list[str]:
        return list(dict.fromkeys(lower_case(flaw.excerpt(text)) for flaw in self.flaws(text)))

    def _is_name(self, word: str, before: str) -> bool:
        """A capital alone makes no name of an ordinary word, or a model denied "garden" would write "Garden"."""
        if not word[0].isupper():
            return False
        lower = bare(word)
        if lower in self._names or ends_in_title(before.rstrip()):
            return True
        lists_names = self._language != ENGLISH and not grammar_of(self._language).capital_nouns
        if lists_names and dictionary(self._language).get(word) == word:  # "Pierre" is more than "pierre"
            return True
        return not (in_dictionary(lower, self._language) or lower in _NEGATIVES)


def _words_in(phrases: Iterable[str], language: str) -> list[str]:
    words = (word for phrase in phrases for word in WORD.findall(phrase))
    return list(dict.fromkeys(bare(_without_elision(word, language)) for word in words))


def _forms(words: Iterable[str], language: str) -> set[str]:
    return {form for word in words for form in word_family(word, language)}


def _without_elision(word: str, language: str) -> str:
    """Of "l'orage", only "orage" has to be known."""
    return word if language == ENGLISH else word.rpartition("'")[2]
