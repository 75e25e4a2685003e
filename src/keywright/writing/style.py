"""What is not prose. None of this is a rule: it gives way when nothing else is left."""

import re
import unicodedata

from keywright.rules.text import ends_in_title, ends_sentence, unwrapped

FEWEST_WORDS_FOR_PARAGRAPHS = 110
_LONGEST_WORD = 40  # characters
_STALLING = rf"[\W_]{{6}}|^\S{{{_LONGEST_WORD}}}|[\u2190-\u2bff\ufe0f\U0001f000-\U0001ffff]"
_LINK_OR_LABEL = r"\bhttps?|\bwww|(?:^|[.!?] )[A-Z]\w*:"
_STRAY_MARK = r" [.,]|[^.]\.\."
_DEBRIS = re.compile(f"(?:{_STALLING}|{_LINK_OR_LABEL}|{_STRAY_MARK})$")
_MARKUP = re.compile(rb"[#*<=>\[\\\]^_`{|}~]")
_CLOSING_MARKS = tuple(".,;:!?)")
_WORD = re.compile(r"[\w']+")
_REPEATED_WORDS = 4


def at_sentence_end(text: str) -> bool:
    text = text.rstrip()
    return ends_sentence(text) and not ends_in_title(text)


def is_open(text: str) -> bool:
    """Whether it stops inside a quotation or a bracket, or at "Dr."."""
    curly = text.count("“") - text.count("”")  # a German quotation ends with the mark that opens an English one
    unclosed = text.count('"') % 2 or (text.count("„") > abs(curly) if "„" in text else curly > 0)
    return bool(unclosed) or any(text.count(a) > text.count(b) for a, b in ("()", "«»")) or ends_in_title(text)


def reads_well(text: str, piece: bytes, context: str | None = None) -> bool:
    """Whether a text that has just grown by this piece is prose, and repeats neither itself nor its `context`.

    Only one that has a context, even an empty one, may open in the middle of a sentence.
    """
    if _MARKUP.search(piece) or piece.startswith((b"\xf0", b" \xf0")) or _DEBRIS.search(text[-_LONGEST_WORD:]):
        return False
    opens_midway = " " not in text and (text[:1].islower() or text.startswith(_CLOSING_MARKS))
    return not (opens_midway and context is None) and not _repeats(f"{context or ''} {text}")


def is_prose(text: str) -> bool:
    """Whether a whole text is free of markup, titles and labels."""
    has_debris = _MARKUP.search(text.encode()) or re.search(_LINK_OR_LABEL, text, re.MULTILINE)
    return not has_debris and all(map(ends_sentence, text.split("\n\n")))


def tidy(text: str) -> str:
    paragraphs = re.split(r"\n\s*", unicodedata.normalize("NFC", unwrapped(text)).strip())
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _repeats(text: str) -> bool:
    """Whether the last few words, in any case, have stood together before."""
    if not text[-1].isalnum():
        return False
    text = text.lower()
    last = _WORD.findall(text[-20 * _REPEATED_WORDS :])[-_REPEATED_WORDS:]
    if len(last) < _REPEATED_WORDS or any(text.count(word) < 2 for word in last):
        return False
    return f" {' '.join(last)} " in f" {' '.join(_WORD.findall(text)[:-1])} "
