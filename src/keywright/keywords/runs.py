"""RAKE's candidates, spelled as the text spells them: runs of words between stop words and punctuation."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from keywright.keywords.lexicon import STOP_WORD_NAMES
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import ends_sentence, fold_characters, lower_case, split_sentences

_LONGEST_WORD = 60  # characters

_ENDS = r"(?!\w|'(?![sS]\b)\w)"  # nothing more of a word follows, or only a possessive
# "AT&T", "Procter & Gamble", "5,000", "U.S.", "C++", "Node.js", "well-known" and "O'Brien" are each one word.
_WORD = re.compile(
    rf"(?:[A-Za-z]\.){{2,9}}+{_ENDS}|"
    rf"(?:[A-Z][^\W_]{{0,30}}+ & (?=[A-Z]))?"
    rf"[^\W_]+(?:(?:[&'_-]|\.(?=[a-z])|(?<=\d)[.,:](?=\d))[^\W_]+)*(?:(?:\+\+|#){_ENDS})?"
)
_ADDRESS = re.compile(r"(?<!\S)(?=\S*(?:://|\w@\w))\S+|\bwww\.\S+")
_SYMBOL = re.compile(r"[^\x00-\x7f\w]")
_APOSTROPHE_FREE = re.compile("[^‘’ʼ]+")  # the text's own apostrophes are kept
_WRAPPED_LINE = re.compile(r"\n(?=[^\S\n]*[a-z])")
_POSSESSIVE = re.compile(r"'[sS]$")
_CONTRACTION = re.compile(r"(?:n't|'d|'ll|'re|'ve|'m)$")
_ABBREVIATED = frozenset({"a.m.", "p.m.", "e.g.", "i.e."})
_BEFORE_NOUNS = frozenset("a an the my your his her its our their some any each no of in on at for with from".split())  # noqa: SIM905
_SUBJECTS = frozenset("i you he she it we they the this that there".split())  # noqa: SIM905


class Use(NamedTuple):
    spelling: str
    forced_capital: bool  # any word would have a capital here: it opens a sentence, or is in a heading


class Run(NamedTuple):
    uses: list[Use]
    ends_in_noun: bool  # it follows a word such as "the"


def find_runs(text: str) -> Iterator[Run]:
    text = _WRAPPED_LINE.sub(" ", _APOSTROPHE_FREE.sub(lambda run: fold_characters(run.group()), text))
    for sentence in split_sentences(text):
        yield from _sentence_runs(_ADDRESS.sub("/", " ".join(sentence.split())))


def _sentence_runs(sentence: str) -> list[Run]:
    plain = _SYMBOL.sub(_mark_as_letter, fold_characters(sentence))  # as long as `sentence`
    matches = list(_WORD.finditer(plain))
    words = [_POSSESSIVE.sub("", match.group()) for match in matches]
    is_heading = _is_heading(plain, words)
    runs: list[Run] = []
    run_end, expects_noun = None, False
    for number, (match, word) in enumerate(zip(matches, words, strict=True)):
        start, lower = match.start(), lower_case(word)
        opens = number == 0 or plain[start - 1] in "\"“'" or plain[start - 2 : start] == ": "
        asks = opens and number + 1 < len(words) and lower_case(words[number + 1]) in _SUBJECTS  # "Will you...?"
        is_name = word in STOP_WORD_NAMES and not (is_heading or (asks and word.istitle()))
        if is_name or (sentence[start].isalnum() and not _is_break(lower)):  # an emoji may end in a mark
            if run_end is None or plain[run_end:start] != " ":
                runs.append(Run([], expects_noun))
            runs[-1].uses.append(Use(sentence[start : start + len(word)], not is_name and (opens or is_heading)))
            run_end = start + len(word)
        expects_noun = lower in _BEFORE_NOUNS or word != match.group()
    return runs


def _mark_as_letter(symbol: re.Match[str]) -> str:
    """`\\w` leaves out combining marks, and so would cut Hindi or Thai words at their vowels."""
    return "あ" if unicodedata.category(symbol.group()).startswith("M") else symbol.group()


def _is_heading(sentence: str, words: list[str]) -> bool:
    if len(words) < 2:
        return False
    capitalized = all(not word.islower() or word in STOP_WORDS for word in words)
    return sentence.isupper() or (capitalized and not ends_sentence(sentence))


def _is_break(lower: str) -> bool:
    return (
        lower in STOP_WORDS or lower in _ABBREVIATED or len(lower) > _LONGEST_WORD or bool(_CONTRACTION.search(lower))
    )
