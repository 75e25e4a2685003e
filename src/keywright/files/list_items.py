"""The items on one line of a list, without what people and programs put around them."""

import ast
import json
import re
import warnings
from typing import Any

from keywright.errors import InputError
from keywright.rules.tags import without_entities
from keywright.rules.text import is_word

_SEPARATOR = r"[,;|，；、•\t]"
# Quoted, with perhaps a position after it, or else up to a separator. The comma of 5,000 is not one.
_ITEM = re.compile(
    rf"""\s*+(?: (?: ["“„] (?P<quoted>(?:[^"“”„]|"")*+) ["”“] | ['‘] (?P<single>[^'‘’,;]++) ['’] )
                 (?P<position>@[\w-]++)? \.? [ ]*+ (?={_SEPARATOR}|$)
             | (?P<plain>(?:(?!{_SEPARATOR}).|(?<=\d),(?=\d{{3}}(?!\d)))++) )""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'(["“„][^"“”„]*+["”“])')
_PLACED = re.compile(r"(@(?:start|middle|end|\d{1,3}(?:-\d{1,3})?)) +(?=\w)")  # a position ends its item
_MARKER = re.compile(
    r"\s*+(?:[•◦▪●○■□☐☑✓✔➢❖→·‣\uf020-\uf0ff]\s*|[-*+–—]\s+(?:\[[ xX]\]\s+)?|\(?[a-z]\)\s+"
    r"|(?:[a-zA-Z][.)]|\d{1,2}(?:\.\d{1,2}){1,3}\.)\t|\(?\d{1,4}[.)](?:\s+|(?=[^\W\d_])))"
)
_INVISIBLE = re.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|(?<![^\0-\u024f])[\u200c\u200d]"
)
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u3000]")
_MARKUP = re.compile(r"</?(?:[biu]|em|strong|span|font|img)(?: [^<>]{0,300})?>|\[sound:[^][]{0,200}]")
_BREAK = re.compile(r"</?(?:br|div|p) ?/?>")
_EMPHASIS = re.compile(r"(\*\*|__|`)(\w[^*_`\n]{0,200})\1")
_CLASS = r"(?:n|v|vb|adj|adv|prep|conj|pron|det|interj|exclam|excl|phr|phr\.?\s?v|(?:modal|auxiliary)\sv|v\.?[ti]|pl)"
_NAMED_CLASS = r"(?:noun|(?:phrasal\s)?verb|adjective|adverb|preposition|conjunction|pronoun|idiom|phrase|[ABC][12])"
# "n., v. B2", "(adj)", "[noun]" or "/ˈhɑːvɪst/". The "v." of "Roe v. Wade" is none.
_ANNOTATION = re.compile(
    rf"""(?<=\S)(?:[ ]{{1,4}} (?: [(\[] (?:(?:{_CLASS}|{_NAMED_CLASS})\b[.,/& ]{{0,3}}){{1,5}} [)\]]
                            | {_CLASS}\.(?:[,/][ ]?{_CLASS}\.){{0,4}} (?:[ ][ABC][12](?:,[ ]{_CLASS}\.)?){{0,4}}
                              (?!\w|[ ][A-Z])
                            | [/\[](?=[^/\[\]]{{0,40}}[ˈˌːəɪʊɔɑɒʌθðʃʒŋæɛɜ])[^/\[\]]{{1,40}}[/\]] )){{1,4}}""",
    re.VERBOSE,
)
_DEFINITION = re.compile(r"(?<=\S)(?: {1,9}(?:--?|[–—=→#]|[-=]>) +|[—–](?=[^\W\d_])|: +| {1,9}\((?=[^()]*+\)\.?$))")
_ABBREVIATION = re.compile(r"(?:\b(?:etc|inc|ltd|co|corp|bros|jr|sr|mrs?|ms|dr|prof|st|vs|approx|\w)|\.\w\w)\.$", re.I)
_LITERAL = re.compile(r"""\s*+(?:(?:\w++ )?\w++ ?= ?)?(?=\[\s*+["'{[\]]|[{(]\s*+["'])""")


def visible(text: str) -> str:
    """Without the invisible characters and markup that come with copying from a page, a chat or a flashcard."""
    text = without_entities(_BREAK.sub(" ", _MARKUP.sub("", text)))
    return _EMPHASIS.sub(r"\2", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def is_marked(line: str) -> bool:
    """Whether it opens with a bullet or a number."""
    return _MARKER.match(line) is not None


def unmarked(line: str) -> str:
    return line[marker.end() :] if (marker := _MARKER.match(line)) else line


def split_definition(line: str) -> tuple[str, str]:
    """The term, and what follows it after a dash, a colon, a word class or an opening bracket."""
    if quoted := _QUOTED.match(line):
        found = _DEFINITION.match(line, quoted.end())
    elif (found := _ANNOTATION.search(line)) is None or not re.match(r"[ :=–—-]+\w", line[found.end() :]):
        found = _DEFINITION.search(line := _ANNOTATION.sub("", line))
    if not found or (not quoted and re.search(_SEPARATOR, line[: found.start()])):
        return line, ""
    definition = line[found.end() :].lstrip(" :=–—-")
    return line[: found.start()], definition.rstrip(".").removesuffix(")") if found[0].endswith("(") else definition


def line_items(line: str) -> list[str]:
    """The items between separators. Quotes keep one as it is, and a punctuation mark alone is one."""
    if len(line) == 1:
        return [line]
    parts = _QUOTED.split(line)
    parts[::2] = [_PLACED.sub("\\1\t", _ANNOTATION.sub("", part)) for part in parts[::2]]
    line = "".join(parts)
    matches = list(_ITEM.finditer(re.sub(r"\s{2,}", lambda gap: "\t" if "\t" in gap[0] else " ", line)))
    items = [_unbracketed(match["plain"].strip()) if match["plain"] else _unquoted(match).strip() for match in matches]
    if items and matches[-1]["plain"]:
        items[-1] = _without_full_stop(items[-1])
        if len(items) > 2:
            items[-1] = re.sub("^(?:and|or) ", "", items[-1])
    return list(filter(None, items))


def cell_item(cell: str) -> str:
    """A cell of a column is one item, whatever separators it holds."""
    return _without_full_stop(_unbracketed(_ANNOTATION.sub("", cell)))


def literal(text: str) -> Any:
    """The value of a list in JSON or Python's notation, or None if the text is in neither."""
    if not (opening := _LITERAL.match(text)):
        return None
    text = text[opening.end() :].rstrip("; \n")
    with warnings.catch_warnings(action="ignore"):
        for parse in (json.loads, ast.literal_eval):
            try:
                return parse(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                pass
    raise InputError('it opens like JSON but is not valid; write ["violin", "storm"], or just violin, storm')


def _without_full_stop(item: str) -> str:
    closed = item.endswith(".") and is_word(item[-2:]) and not _ABBREVIATION.search(item[-8:])
    return item[:-1] if closed else item


def _unbracketed(item: str) -> str:
    """Advertising tools write an exact match as [oak shelf]."""
    return inside[1].strip() if (inside := re.fullmatch(r"\[([^][]+)]", item)) else item


def _unquoted(item: re.Match[str]) -> str:
    return (item["single"] or item["quoted"].replace('""', '"')) + (item["position"] or "")
