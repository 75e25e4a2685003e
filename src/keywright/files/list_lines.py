"""The words among a list's lines, apart from its headings and definitions."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from keywright.errors import InputError
from keywright.files.list_items import cell_item, is_marked, line_items, split_definition, unmarked
from keywright.files.tables import column_key
from keywright.rules.capitals import in_dictionary
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import is_word

_MOST_NOTED = 4
_PART = r"(?:week|unit|lesson|chapter|grade|year|list|set|term|module|part|day)\s?#?\d{1,2}\b"
_LIST_WORD = r"(?:spellings?|vocab(?:ulary)?|glossary|word ?(?:list|bank)|(?:key)?words|phrases|terms)\b"
_HEADING = re.compile(rf"#+\s.*|// .*|.*\w.?:|sep=.|(?=[A-Z])(?i:{_PART})")
_TITLE = re.compile(rf"(?=[A-Z])(?i:.*\b{_PART}.*|[^,;]* {_LIST_WORD}[^,;]*|{_LIST_WORD} (?:list|for|to|[-–—(\d]).*)")
_LABEL = re.compile(
    rf"(?:(?:[\w']+ ){{0,2}}(?:{_LIST_WORD}(?: to \w+)?|{_PART})|avoid|banned|nouns|verbs|adjectives|adverbs): +", re.I
)
_COLUMN_NAME = re.compile(
    r"(key|head|spelling|vocab|vocabulary|avoid|avoided|banned|negative|search|target|top|english)?"
    r"((key)?word|term|phrase)(s|list)?(toavoid|byrelevance|ideas)?|avoid|vocab(ulary)?|(top|search)quer(y|ies)"
)
_WIDE_COLUMN_NAME = re.compile("quer(y|ies)|front|english")  # alone, these are words like any other


@dataclass(frozen=True)
class WordList:
    words: list[str]
    headings: list[str] = field(default_factory=list)  # the lines that were taken for titles and left out
    definitions: dict[str, str] = field(default_factory=dict)  # what stood beside each word that had any
    lowered: list[str] = field(default_factory=list)  # the words that lost a word processor's capital
    names: list[str] = field(default_factory=list)  # those that kept theirs beside them
    has_other_text: bool = False  # in a column that holds neither words, definitions nor figures

    @property
    def note(self) -> str | None:
        """What to tell the user about all that was not taken as it stood."""
        kinds = {
            "headings, not words": self.headings,
            "definitions, not words": list(self.definitions.values()),
            "ordinary words, which need no capital": self.lowered,
            "names, which keep theirs": self.names,
        }
        parts = [
            f"taken for {kind}: {'; '.join(texts[:_MOST_NOTED])}{'; ...' * (len(texts) > _MOST_NOTED)}"
            for kind, texts in kinds.items()
            if texts
        ]
        return ". Also ".join(parts) or None


Entry = tuple[str, str]  # a term and its definition, which may be empty


def from_entries(entries: Iterable[Entry], items_of: Callable[[str], list[str]], headings: list[str]) -> WordList:
    words: list[str] = []
    definitions: dict[str, str] = {}
    for term, definition in entries:
        words += (items := non_empty(items_of(term)))
        if items and definition:
            definitions.setdefault(items[-1], definition)
    return WordList(words, headings, definitions)


def cell_items(cell: str) -> list[str]:
    return [cell_item(cell)]


def from_lines(lines: list[str], whole: bool) -> WordList:
    """`whole` lines are a column's cells, one item each."""
    several = sum(map(bool, lines)) > 1
    headings, body = _without_headings(lines) if several else ([], list(filter(None, lines)))
    if len(body) > 2 and all(re.match(rf"{number}\s+\S", line) for number, line in enumerate(body, 1)):
        body = [line.split(maxsplit=1)[1] for line in body]
    body = [unmarked(line) if len(line) > 1 else line for line in body]
    # In a glossary, "avoid:" is a word with its definition.
    is_glossary = any(split_definition(line)[1] for line in body if not _LABEL.match(line))
    for number, line in enumerate([] if is_glossary else body):
        if label := _LABEL.match(line):
            headings.append(label[0].strip())
            body[number] = line[label.end() :]
    entries = with_definitions(body) if several else [(line, "") for line in body]
    if whole and len(body) > 1:
        return from_entries(entries, cell_items, headings)
    _refuse_pairs([term for term, _ in entries] if several else "".join(body).split(";"))
    return from_entries(entries, line_items, headings)


def _without_headings(lines: list[str]) -> tuple[list[str], list[str]]:
    underlined = len(lines) > 2 and re.fullmatch(r"={3,}|-{3,}", lines[1]) and lines[1] not in lines[2:]
    lines = [line if holds_item(line) else "" for line in lines]
    titles = 1 if underlined else _title_lines(lines)
    headings = [line for line in lines[:titles] if line] + list(filter(_HEADING.fullmatch, lines[titles:]))
    body = [line for line in lines[titles:] if line and not _HEADING.fullmatch(line)]
    if len(body) > 1 and is_column_name(body[0]) and not is_marked(body[0]) and not body[0].startswith('"'):
        headings.append(body.pop(0))
    return headings, body


def holds_item(line: str) -> bool:
    """A punctuation mark can be avoided, but rules and empty bullets are not items."""
    return is_word(line) or bool(re.fullmatch(r"""[^-*+•·,#|"[\]]|\.\.\.|"[^"]+"|(?:[!?;:—–…][, ]*+){2,9}""", line))


def _title_lines(lines: list[str]) -> int:
    """How many lines stand above the list: those before its first bullet, or one that is set apart or named so."""
    filled = [number for number, line in enumerate(lines) if line]
    marked = [number for number in filled if is_marked(lines[number]) and is_word(lines[number])]
    if len(marked) > 1 and marked == filled[-len(marked) :] and len(filled) - len(marked) <= 2:
        return marked[0]
    if len(filled) < 2 or filled[0] in marked:
        return 0
    first, rest = lines[filled[0]], [lines[number] for number in filled[1:]]
    if len(first) > 100 or _LABEL.match(first):
        return 0
    if _TITLE.fullmatch(first) and not all(re.search(_LIST_WORD, line, re.I) for line in rest):
        return filled[1]
    set_apart = filled[1] > filled[0] + 1 and filled[-1] - filled[1] == len(filled) - 2
    is_listed = len(rest) > 1 or len(line_items(rest[0])) > 1
    return filled[1] if set_apart and is_listed and first[0].isupper() and re.fullmatch("[^,;]+ [^,;]+", first) else 0


def with_definitions(lines: list[str]) -> list[Entry]:
    """Unless most lines have a definition, one that reads as a name is none: "Alien: Covenant" stays whole."""
    pairs = list(map(split_definition, lines))
    is_glossary = sum(bool(definition) for _, definition in pairs) > max(len(lines) / 2, 1)
    return [
        (term, definition) if definition and (is_glossary or _is_plain(line, definition)) else (line, "")
        for line, (term, definition) in zip(lines, pairs, strict=True)
    ]


def _is_plain(line: str, definition: str) -> bool:
    """Whether it is in ordinary words, though a word processor may have given the first a capital."""
    first, *rest = definition.split() or [""]
    if first[:1].islower() or any(word.islower() and word not in STOP_WORDS for word in rest):
        return True
    is_after_dash = line.removesuffix(definition).rstrip().endswith(tuple("-–—="))
    return is_after_dash and all(map(str.islower, rest)) and in_dictionary(first.rstrip(".,;").lower())


def _refuse_pairs(lines: list[str]) -> None:
    rows = [items for line in lines if (items := line_items(line))]
    if len(rows) > 1 and all(len(row) > 1 for row in rows) and are_defined(rows, longer_by=2):
        raise InputError(
            f'"{rows[0][1]}" may be a word to use or the definition of "{rows[0][0]}"; put a tab or " - " before '
            "each definition, or else write one item on each line"
        )


def are_defined(rows: Sequence[Sequence[str]], longer_by: int) -> bool:
    """Whether the second cells mostly read as explanations of the first."""

    def explains(term: str, other: str) -> bool:
        more = len(other.split()) - len(term.split())
        return more >= longer_by or (more > 0 and other.lower().startswith(("to ", "a ", "an ", "the ")))

    return sum(explains(row[0], row[1]) for row in rows) > len(rows) / 2


def is_column_name(cell: str, wide: bool = False) -> bool:
    key = column_key(cell)
    return bool(_COLUMN_NAME.fullmatch(key) or (wide and _WIDE_COLUMN_NAME.fullmatch(key)))


def non_empty(words: Iterable[str]) -> list[str]:
    return list(filter(None, words))
