"""Words and sentences as the rules count them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable

import regex

from keywright.rules.boundaries import CLOSERS, STOPS, TITLES, sentence_ends
from keywright.rules.stopwords import STOP_WORDS

INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # the soft hyphen and the zero-width spaces
LETTER = r"[\p{L}\p{N}\p{M}]"  # `is_letter`, for the `regex` package

_ALIKE = (
    dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys(INVISIBLE, "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
)
_ENDS_SENTENCE = re.compile(f"[{STOPS}][{re.escape(CLOSERS)}]*(?: »)?$")  # French sets a space within its marks
_TITLE = re.compile(rf"(?:^|[\s(\"“—])(?:{TITLES}|[A-HJ-Z])\.$")
LIST_MARK = r"[-–*+•◦▪‣⁃·] |\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] "
# A shorter line was ended on purpose.
_FULL_LINE = re.compile(rf"^(.{{30,}}+)\n(?=[^\S\n]*+(?!{LIST_MARK})([^\s-]))", re.MULTILINE)
_PILED_MARKS = regex.compile(r"(\p{M}{30})")  # no script has so many, and sorting a long pile takes quadratic time
# Short enough to search within, and never cut where folding would join characters.
_PIECE = regex.compile(rf"[^\s\x1c-\x1f]{{1,100}}[\p{{M}}\u1160-\u11ff{INVISIBLE}]{{0,100}}")


def fold_characters(text: str) -> str:
    """Make one of each kind of apostrophe, hyphen and accent, and undo ligatures, leaving the spacing alone."""
    if text.isascii():
        return text
    for character, plain in _ALIKE.items():
        text = text.replace(character, plain)
    return compose(text)


def compose(text: str) -> str:
    """NFC."""
    return "".join(unicodedata.normalize("NFC", part) for part in _PILED_MARKS.split(text))


def normalize(text: str) -> str:
    """The form in which texts and keywords are compared."""
    return " ".join(fold_characters(text).split())


def is_letter(character: str) -> bool:
    """A letter, a digit, or a mark that belongs to one."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def is_word(chunk: str) -> bool:
    return any(map(str.isalnum, chunk))


def count_words(text: str) -> int:
    return sum(map(is_word, text.replace("—", " ").split()))


def word_start(text: str, offset: int) -> int:
    """Where the run between spaces or em dashes that reaches this offset of normalized text begins."""
    space = text.rfind(" ", 0, offset) + 1
    return max(space, text.rfind("—", space, offset) + 1)


def word_index(text: str, offset: int) -> int:
    """The number, from 0, of the word at a character offset of normalized text."""
    return count_words(text[: word_start(text, offset)])


def word_indexes(text: str, offsets: Iterable[int]) -> dict[int, int]:
    """`word_index` of many offsets in one pass."""
    indexes, words, counted_to = {}, 0, 0
    for offset in sorted(offsets):
        start = word_start(text, offset)
        words, counted_to = words + count_words(text[counted_to:start]), start
        indexes[offset] = words
    return indexes


def ends_sentence(text: str) -> bool:
    return _ENDS_SENTENCE.search(text[-40:]) is not None


def ends_headline(text: str) -> bool:
    """Whether normalized text ends in a word such as "cat", "8%" or "C++". A ?, a ! or a quote may follow."""
    chunk = text[word_start(text, len(text)) :].rstrip(CLOSERS)
    chunk = chunk[:-1].rstrip(CLOSERS) if chunk.endswith(("?", "!")) else chunk
    return is_word(chunk) and (is_letter(chunk[-1]) or chunk[-1] in "%+#°$€£")


def ends_in_word(text: str) -> bool:
    """Whether a letter added to normalized text would belong to its last word."""
    return is_word(text[word_start(text, len(text)) :])


def opens_with(text: str, opening: str) -> bool:
    """Whether normalized text starts so, and adds nothing but punctuation to the opening's last word."""
    glued = text[len(opening) :].partition(" ")[0].partition("—")[0] if ends_in_word(opening) else ""
    return text.startswith(opening) and not any(map(is_letter, glued))


def closes_with(text: str, closing: str) -> bool:
    """Whether normalized text ends so, and the closing's first word is not the tail of a longer one."""
    before = text.removesuffix(closing)[-1:]
    return text.endswith(closing) and not (closing and before and is_letter(before) and is_letter(closing[0]))


def ends_in_title(text: str) -> bool:
    """Whether a final full stop belongs to something like "Dr." that a name must follow."""
    return _TITLE.search(text[-12:]) is not None


def has_broken_character(text: str) -> bool:
    return re.search("[\ufffd\ud800-\udfff]", text) is not None


def lower_case(text: str) -> str:
    """Lower case that still matches the original: `str.lower` makes two characters of "İ"."""
    return text.replace("İ", "i").lower()


def capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def unwrapped(text: str) -> str:
    """With a space for each line break that only wraps a sentence, as in an email."""

    def joined(match: re.Match[str]) -> str:
        line = match[1].rstrip()
        goes_on = match[2].islower() or line.endswith(",") or line.rpartition(" ")[2] in STOP_WORDS
        return match[1] + (" " if goes_on and not ends_sentence(line) else "\n")

    return _FULL_LINE.sub(joined, text) if "\n" in text else text


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it. A line break ends one, unless it wraps it."""
    spans, start = [], 0
    for end in (*sentence_ends(unwrapped(text)), len(text)):
        if sentence := text[start:end].strip():
            start = text.index(sentence[0], start)
            spans.append((start, start + len(sentence)))
        start = end
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def original_spans(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Where spans of `normalize(text)` lie in `text` itself."""
    spans = list(spans)
    wanted = sorted({offset for span in spans for offset in span}, reverse=True)
    found: dict[int, int] = {}
    at = last_end = 0
    spaced = False
    for piece in _PIECE.finditer(text):
        if not wanted:
            break
        raw, start = piece.group(), piece.start()
        spaced, last_end = spaced or start > last_end, piece.end()
        if size := len(fold_characters(raw)):
            at, spaced = at + (spaced and at > 0), False
            while wanted and wanted[-1] <= at + size:
                offset = wanted.pop()
                found[offset] = start + _longest_prefix(raw, offset - at)
            at += size
    return [(found.get(start, len(text)), found.get(end, len(text))) for start, end in spans]


def _longest_prefix(raw: str, folded_size: int) -> int:
    return bisect_right(range(len(raw) + 1), folded_size, key=lambda end: len(fold_characters(raw[:end]))) - 1
