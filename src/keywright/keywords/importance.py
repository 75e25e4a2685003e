"""A text's words, ranked by how much the text is about each.

Candidates are RAKE's: runs of words between stop words and punctuation. A word scores by how often it is used in any
inflection, by the length of its runs (RAKE's degree), and by its kind: a thing says more than "went" or "really".
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import lower_case, normalize, split_sentences

# "AT&T", "5,000", "3.5", "U.S.", "C++", "well-known" and "O'Brien" are each one word.
_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W_]+(?:(?:[&'-]|(?<=\d)[.,:](?=\d))[^\W_]+)*(?:\+\+|#)?")
_CLITIC = re.compile(r"'(?:s|d|ll|re|ve|m)$", re.IGNORECASE)
_GENERAL = """
able actually ago almost already also always another anymore anything around ask away back bad become begin best better
big bit call can't cannot come could day decide dr eager else end enough even eventually ever every everyone everything
feel felt finally find first get give go good great happen happy hour however instead keep kind know last late
later leave let like little long look lot love luckily make many may might minute moment month morning mr mrs ms
much must need never new next nice night nothing notice often old one people put quickly realize really right
said say see seem several since someone something soon start still suddenly sure take tell thing think though three time
today together try turn two unfortunately upon us use want way week well went whole without would year yesterday yet
"""
_GENERAL_WORDS = frozenset(_GENERAL.split())
_KIND_WEIGHTS = {"NOUN": 1.0, "VERB": 0.7, "ADJ": 0.6, "ADV": 0.3}
_NAME_WEIGHT = 0.55  # a hero is named in every sentence, whatever the story is about
_NUMBER_WEIGHT = 0.4
_GENERAL_WEIGHT = 0.2
_DEGREE_WEIGHT = 0.1
_LETTER_WEIGHT = 0.04  # longer words are rarer
_LONG_WORD = 10


@dataclass(frozen=True)
class _Use:
    spelling: str
    run_length: int
    opens_sentence: bool


def ranked_words(text: str) -> list[str]:
    """Each content word once, as the text spells it, the most important first. Ties go to the earlier."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    for use in _uses(text):
        uses[_analyse(lower_case(use.spelling))[0]].append(use)
    scores = {_spelling(group): _score(lemma, group) for lemma, group in uses.items()}
    return sorted(scores, key=lambda word: -scores[word])


def _uses(text: str) -> Iterator[_Use]:
    for sentence in map(normalize, split_sentences(text)):
        runs: list[list[tuple[str, bool]]] = []
        run_end = None
        for number, match in enumerate(_WORD.finditer(sentence)):
            word = _CLITIC.sub("", match.group())
            is_acronym = len(word) > 1 and word.isupper() and not sentence.isupper()
            if lower_case(word) in STOP_WORDS and not is_acronym:
                continue
            if run_end is None or sentence[run_end : match.start()] != " ":
                runs.append([])
            opens = number == 0 or sentence[match.start() - 1] in '"“'
            runs[-1].append((word, opens))
            run_end = match.end()
        yield from (_Use(word, len(run), opens) for run in runs for word, opens in run)


def _spelling(uses: list[_Use]) -> str:
    """The first spelling whose capital, if it has one, is its own."""
    for use in uses:
        if not use.opens_sentence:
            return use.spelling
    word = uses[0].spelling
    lower = lower_case(word)
    # "Chip" and "Mark" are in the dictionary, but only a name opens several sentences and no more.
    is_ordinary = lower in _GENERAL_WORDS or (_analyse(lower)[1] and len(uses) == 1 and not _may_be_name(lower))
    return lower if word.istitle() and is_ordinary else word


def _may_be_name(word: str) -> bool:
    lemma, kinds = _analyse(word)
    return lemma == word and "NOUN" in kinds


def _score(lemma: str, uses: list[_Use]) -> float:
    word = _spelling(uses)
    lower = lower_case(word)
    kinds = _analyse(lower)[1]
    if not _GENERAL_WORDS.isdisjoint((lemma, lower)):
        kind = _GENERAL_WEIGHT
    elif not any(map(str.isalpha, word)):
        kind = _NUMBER_WEIGHT
    elif word.istitle():
        kind = _NAME_WEIGHT
    else:
        kind = max((_KIND_WEIGHTS.get(name, _GENERAL_WEIGHT) for name in kinds), default=1.0)
    degree = min(sum(use.run_length for use in uses) / len(uses), 3)
    return (
        kind * (1 + math.log(len(uses))) * (1 + _DEGREE_WEIGHT * degree + _LETTER_WEIGHT * min(len(word), _LONG_WORD))
    )


@lru_cache(maxsize=50_000)
def _analyse(word: str) -> tuple[str, tuple[str, ...]]:
    """A lower-case word's lemma, and the parts of speech that it can be."""
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word)
    return min((forms[0] for forms in lemmas.values()), key=len, default=word), tuple(lemmas)
