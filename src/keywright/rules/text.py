"""Words and sentences as the rules count them."""

import re
import unicodedata
from bisect import bisect_right

_APOSTROPHES = str.maketrans("‘’ʼ", "'''")
_CLOSERS = "\"'“”»)]"
_CLOSING = f"[.!?…。।؟][{re.escape(_CLOSERS)}]*"
_ENDS_SENTENCE = re.compile(_CLOSING + "$")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\"“])(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|vs|e\.g|i\.e|[A-Z])\.$"
)
_DOTTED_INITIALS = re.compile(r"(?:\b[A-Za-z]\.){2,}$")
_SENTENCE_BREAK = re.compile(rf"(?P<closing>{_CLOSING})[^\S\n]+(?![\sa-z])|\n")


def fold_characters(text: str) -> str:
    """Compose accents and straighten apostrophes, leaving the spacing alone."""
    return unicodedata.normalize("NFC", text).translate(_APOSTROPHES)


def normalize(text: str) -> str:
    """The form in which texts and keywords are compared."""
    return " ".join(fold_characters(text).split())


def is_letter(character: str) -> bool:
    """A letter, a digit, or a mark that belongs to one."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def is_word(chunk: str) -> bool:
    return any(map(str.isalnum, chunk))


def count_words(text: str) -> int:
    return sum(map(is_word, text.split()))


def word_index(text: str, offset: int) -> int:
    """The number, from 0, of the word at a character offset of normalized text."""
    return count_words(text[: text.rfind(" ", 0, offset) + 1])


def ends_sentence(text: str) -> bool:
    return _ENDS_SENTENCE.search(text[-40:]) is not None


def ends_headline(text: str) -> bool:
    """Whether normalized text ends in a word such as "cat", "8%" or "C++", or in a closing quote after one."""
    chunk = text[text.rfind(" ") + 1 :].rstrip(_CLOSERS)
    return is_word(chunk) and (is_letter(chunk[-1]) or chunk[-1] in "%+#°$€£")


def opens_with(text: str, opening: str) -> bool:
    """Whether normalized text starts so, and adds nothing but punctuation to the opening's last word."""
    glued = text[len(opening) :].partition(" ")[0] if is_word(opening.rpartition(" ")[2]) else ""
    return text.startswith(opening) and not any(map(is_letter, glued))


def ends_in_title(text: str) -> bool:
    """Whether a final full stop belongs to something like "Dr." that a name must follow."""
    return _ABBREVIATION.search(text[-12:]) is not None


def has_broken_character(text: str) -> bool:
    return re.search("[\ufffd\ud800-\udfff]", text) is not None


def lower_case(text: str) -> str:
    """Lower case that still matches the original: `str.lower` makes two characters of "İ"."""
    return text.replace("İ", "i").lower()


def capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def split_sentences(text: str) -> list[str]:
    sentences, start = [], 0
    for gap in _SENTENCE_BREAK.finditer(text):
        end = gap.end("closing") if gap["closing"] else gap.start()
        tail = text[max(start, end - 12) : end]
        if gap["closing"] and (ends_in_title(tail) or _DOTTED_INITIALS.search(tail)):
            continue
        sentences.append(text[start:end].strip())
        start = gap.end()
    sentences.append(text[start:].strip())
    return [sentence for sentence in sentences if sentence]


def original_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Where a span of `normalize(text)` lies in `text` itself."""
    span: list[int] = []
    wanted = [start, end]
    chunk_start = 0
    for chunk in re.finditer(r"\S+", text):
        raw = chunk.group()
        size = len(fold_characters(raw))
        while wanted and wanted[0] <= chunk_start + size:
            inside = wanted.pop(0) - chunk_start
            if size != len(raw):
                inside = _longest_prefix(raw, inside)
            span.append(chunk.start() + inside)
        if not wanted:
            break
        chunk_start += size + 1
    return span[0], span[1]


def _longest_prefix(raw: str, composed_size: int) -> int:
    return bisect_right(range(len(raw) + 1), composed_size, key=lambda end: len(fold_characters(raw[:end]))) - 1
