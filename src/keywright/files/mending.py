"""Undoing what typesetting does to words."""

import re
import unicodedata

from keywright.keywords.lexicon import GENERAL_WORDS, NUMBER_WORDS
from keywright.rules.inflection import analyse
from keywright.rules.stopwords import STOP_WORDS

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Tag characters can spell a whole hidden message; they are visible only as part of a flag.
_INVISIBLE = re.compile(
    "\xad(?: ?\n)?|[\u200b\u2060\ufeff]|(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0000-\U000e007f]+"
)
_SPLIT_WORD = re.compile(r"\b([^\W\d_]++)[-‐] ?\n[ \t]*+([^\W\d_]++)")
# "COVID-19" and "10-minute", but not "10- and 20-minute" or a list's next number
_SPLIT_AT_NUMBER = re.compile(r"(?:(?<=\d[-‐])|(?<=\w[-‐])(?=\s{1,9}\d)) ?\n[ \t]*+(?!(?:and|or|to|\d\d?\)) )(?=\w)")
_WORD = re.compile(r"[^\W\d_]+")
_PAIR = re.compile(r"\b([^\W\d_]++)-(?=([^\W\d_]++))")


def mend(text: str) -> str:
    """Spell out ligatures, drop invisible characters, and join the words that were split at the ends of lines."""
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), _INVISIBLE.sub("", text))
    text = _SPLIT_AT_NUMBER.sub("", text)
    if not (splits := _SPLIT_WORD.findall(text)):
        return text
    words, pairs = set(_WORD.findall(text.lower())), set(_PAIR.findall(text.lower()))

    # People and most word processors break a line only at a hyphen that belongs there. A typesetter splits any word.
    is_typeset = any(_is_one_word(head.lower(), tail.lower()) for head, tail in splits)

    def rejoin(split: re.Match[str]) -> str:
        head, tail = split[1].lower(), split[2].lower()
        if (head, tail) in pairs or (split[2].istitle() and not split[1].isupper()):
            joint = "-"
        elif head + tail in words:
            joint = ""
        elif is_english(head + tail):  # but "re-signed" is not "resigned"
            joint = "-" * (head == "re" and not is_typeset)
        elif split[2] in ("and", "or", "to") and text[split.end() : split.end() + 1] == " ":  # "pre- and post-war"
            joint = "- "
        else:  # "well-known", but "Wash-ington"
            joint = "-" * (is_english(head) and is_english(tail))
        return split[1] + joint + split[2]

    return _SPLIT_WORD.sub(rejoin, text)


def _is_one_word(head: str, tail: str) -> bool:
    """Whether nobody would write these two parts with a hyphen."""
    return is_english(head + tail) and not (head == "re" and is_english(tail))


def is_english(word: str) -> bool:
    return word in STOP_WORDS or word in GENERAL_WORDS or word in NUMBER_WORDS or bool(analyse(word)[1])
