"""The one grammar of word lists: in a flag, a cell, a pasted text or a file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from keywright.errors import InputError
from keywright.files.list_items import cell_item, is_marked, line_items, literal, split_definition, unmarked, visible
from keywright.files.records import read_document
from keywright.files.tables import SEPARATORS, column_key, is_filled, split_rows
from keywright.files.text import Source, decode, read_bytes, suffix_of
from keywright.files.workbooks import WORKBOOK_SUFFIXES, Row, open_sheets, shown
from keywright.rules.text import is_word

MAX_LIST_ROWS = 100_000
MAX_LIST_CHARACTERS = 2_000_000
_MOST_NOTED = 4
_DOCUMENT_SUFFIXES = (".docx", ".pdf", ".html", ".htm")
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
_ANKI_SETTING = re.compile(r"#(separator|html|tags|columns|notetype|deck|guid|if matches)( column)?:(.*)")
_ANKI_SEPARATORS = {"comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " ", "tab": "\t"}
_BARE_ITEM = re.compile(r"(?!and |or )[\w{](?:[\w +'’&#%*{}-]*[\w+#%*}])?(?:@[\w-]+)?")
_ALIGNED = re.compile(r"(?<=[\w)])  ++(?=\w)")  # columns that are lined up with spaces
_TOTAL = re.compile(r"(grand )?totals?(:.*)?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+<>$£€ ]*+\d[\d.,:/ ]*+[%KkM€]?")


@dataclass(frozen=True)
class WordList:
    words: list[str]
    headings: list[str] = field(default_factory=list)  # the lines that were taken for titles and left out
    definitions: list[str] = field(default_factory=list)  # what stood beside the words and was left out

    @property
    def note(self) -> str | None:
        """What to tell the user about all that was not taken for a word."""
        parts = [
            f"taken for {kind}, not words: {'; '.join(texts[:_MOST_NOTED])}{'; ...' * (len(texts) > _MOST_NOTED)}"
            for kind, texts in (("headings", self.headings), ("definitions", self.definitions))
            if texts
        ]
        return ". Also ".join(parts) or None


def split_list(text: str) -> list[str]:
    """The items as they stand, repeats included."""
    return _parse(text).words


def join_list(items: Iterable[str]) -> str:
    """A line that splits into these items."""
    return ", ".join(item if _BARE_ITEM.fullmatch(item) else _quoted(item) for item in items)


def _quoted(item: str) -> str:
    return '"' + item.replace('"', '""') + '"'


def parse_word_list(text: str, separators: str = "") -> WordList:
    """`separators` are those that may part the columns, if the text is known to be a table."""
    return _distinct(_parse(text, separators))


def _parse(text: str, separators: str = "") -> WordList:
    if len(text) > MAX_LIST_CHARACTERS or text.count("\n") > MAX_LIST_ROWS:
        raise _too_long()
    text = visible(text).strip(" \r\n")
    lines = [line for line in text.splitlines() if not re.fullmatch(r"```\w*", line)]
    if (value := literal("\n".join(line for line in lines if not line.lstrip().startswith(("# ", "//"))))) is not None:
        return _from_literal(value)
    if lines and _ANKI_SETTING.fullmatch(lines[0]):
        return _from_anki(lines)
    if sum(bool(_ALIGNED.search(unmarked(line))) for line in lines) > max(len(lines) / 2, 1) and not separators:
        lines = [_ALIGNED.sub("\t", unmarked(line)) for line in lines]
    if sum(line.startswith("|") for line in lines) > 1:
        lines, separators = [line.strip().strip("|") for line in lines], "|"
    elif not separators and len(lines) > 1 and any("\t" in unmarked(line).strip() for line in lines):
        lines, separators = list(map(unmarked, lines)), "\t"
    if separators:
        separator = max(separators, key=lambda mark: sum(mark in line for line in lines))
        return _from_grid(_grid(split_rows("the list", (f"{line}\n" for line in lines), separator)))
    if bracketed := re.fullmatch(r"\[([^][]*+)]", text):
        lines = bracketed[1].splitlines()
    return _from_lines([line.strip() for line in lines], whole=False)


def read_word_list(source: Source) -> WordList:
    suffix = suffix_of(source)
    if suffix in WORKBOOK_SUFFIXES:
        content: str | list[Row] = _sheet_rows(source)
    else:
        content = read_document(source) if suffix in _DOCUMENT_SUFFIXES else decode(read_bytes(source), source)
    try:
        if isinstance(content, str):
            found = parse_word_list(content, {".csv": SEPARATORS, ".tsv": "\t"}.get(suffix, ""))
        else:
            found = _distinct(_from_grid(_grid(content)))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if not found.words:
        raise InputError(f"{source} has no words; write one word or phrase on each line, or put commas between them")
    return found


def _from_lines(lines: list[str], whole: bool) -> WordList:
    """`whole` lines are a column's cells, one item each."""
    several = sum(map(bool, lines)) > 1
    headings, body = _without_headings(lines) if several else ([], list(filter(None, lines)))
    if len(body) > 2 and all(re.match(rf"{number}\s+\S", line) for number, line in enumerate(body, 1)):
        body = [line.split(maxsplit=1)[1] for line in body]
    body = [unmarked(line) if len(line) > 1 else line for line in body]
    for number, line in enumerate(body):
        if label := _LABEL.match(line):
            headings.append(label[0].strip())
            body[number] = line[label.end() :]
    body, definitions = _without_definitions(body) if several else (body, [])
    if whole and len(body) > 1:
        return WordList(_filled(map(cell_item, body)), headings, definitions)
    _refuse_pairs(body if several else "".join(body).split(";"))
    return WordList(_filled(item for line in body for item in line_items(line)), headings, definitions)


def _without_headings(lines: list[str]) -> tuple[list[str], list[str]]:
    underlined = len(lines) > 2 and re.fullmatch(r"={3,}|-{3,}", lines[1]) and lines[1] not in lines[2:]
    lines = [line if _holds_item(line) else "" for line in lines]
    titles = 1 if underlined else _title_lines(lines)
    headings = [line for line in lines[:titles] if line] + list(filter(_HEADING.fullmatch, lines[titles:]))
    body = [line for line in lines[titles:] if line and not _HEADING.fullmatch(line)]
    if len(body) > 1 and _is_column_name(body[0]) and not is_marked(body[0]) and not body[0].startswith('"'):
        headings.append(body.pop(0))
    return headings, body


def _holds_item(line: str) -> bool:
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


def _without_definitions(lines: list[str]) -> tuple[list[str], list[str]]:
    """A definition opens in lower case, unless most lines have one: "Alien: Covenant" among plain lines is a name."""
    pairs = list(map(split_definition, lines))
    is_glossary = sum(bool(definition) for _, definition in pairs) > max(len(lines) / 2, 1)
    terms, definitions = [], []
    for line, (term, definition) in zip(lines, pairs, strict=True):
        is_defined = definition[:1].islower() or (is_glossary and definition)
        terms.append(term if is_defined else line)
        definitions += [definition] if is_defined else []
    return terms, definitions


def _refuse_pairs(lines: list[str]) -> None:
    rows = [items for line in lines if (items := line_items(line))]
    if len(rows) > 1 and all(len(row) > 1 for row in rows) and _are_defined(rows, longer_by=2):
        raise InputError(
            f'"{rows[0][1]}" may be a word to use or the definition of "{rows[0][0]}"; put a tab or " - " before '
            "each definition, or else write one item on each line"
        )


def _are_defined(rows: Sequence[Sequence[str]], longer_by: int) -> bool:
    """Whether the second cells mostly read as explanations of the first."""

    def explains(term: str, other: str) -> bool:
        more = len(other.split()) - len(term.split())
        return more >= longer_by or (more > 0 and other.lower().startswith(("to ", "a ", "an ", "the ")))

    return sum(explains(row[0], row[1]) for row in rows) > len(rows) / 2


def _from_grid(grid: list[list[str]]) -> WordList:
    filled = [cells for cells in grid if is_filled(cells)]
    if header := _header(filled):
        above, column = header
        body, totals = [row for row in filled[above + 1 :] if row != filled[above]], []
        while len(body) > 1 and _is_total(body[-1]):
            totals.append(body.pop())
        return _from_column([cell for row in body for cell in row[column : column + 1]], filled[: above + 1] + totals)
    if len(filled) == 1 and _width(filled[0]) > 1:
        is_header = _is_column_name(filled[0][0]) and filled[0][1].lower() in ("meaning", "definition", "translation")
        return _from_column([] if is_header else filled[0], [])
    rows = [[*filter(None, cells)] for cells in grid]
    if len(filled) > 1 and all(re.fullmatch(r"\d+[.)]?", row[0]) for row in rows if len(row) > 1):
        rows = [row[1:] if len(row) > 1 else row for row in rows]
    wide_rows = [row for row in rows if len(row) > 1]
    if len(wide_rows) < 2:
        return _from_lines([cell for row in rows for cell in row or [""]], whole=True)
    if all(_FIGURE.fullmatch(row[1]) for row in wide_rows[1:]):  # counts, under a header of any name or none
        top = rows.index(wide_rows[0]) + (not _FIGURE.fullmatch(wide_rows[0][1]))
        return _from_column([row[0] for row in rows[top:] if row], [row for row in rows[:top] if row])
    if not _are_defined(wide_rows, longer_by=1):
        raise InputError('the list has several columns; write "word" above the one to read, or keep only that one')
    found = _from_lines([row[0] if row else "" for row in rows], whole=True)
    return WordList(found.words, found.headings, [row[1] for row in wide_rows])


def _header(rows: list[list[str]]) -> tuple[int, int] | None:
    """The row and column of the cell that names the words below it."""
    for above, cells in enumerate(rows[:-1][:10]):
        wide = _width(cells) > 1
        named = [column for column, cell in enumerate(cells) if _is_column_name(cell, wide)]
        is_title = not wide and _width(rows[above + 1]) > 1  # such as "Spelling words"
        if not named or is_title:
            continue
        if above == 0 or cells[named[0]][0].isupper() or _width(rows[above - 1]) < _width(cells):
            return above, named[0]
    return None


def _is_total(cells: list[str]) -> bool:
    label, *figures = filter(None, cells)
    is_summed = bool(figures) and (":" in label or all(map(_FIGURE.fullmatch, figures)))
    return is_summed and label[0].isupper() and bool(_TOTAL.fullmatch(label))


def _from_column(cells: list[str], above: list[list[str]]) -> WordList:
    terms, definitions = _without_definitions([unmarked(cell) or cell for cell in cells if _holds_item(cell)])
    return WordList(_filled(map(cell_item, terms)), [" ".join(filter(None, row)) for row in above], definitions)


def _from_anki(lines: list[str]) -> WordList:
    settings = [setting for line in lines if (setting := _ANKI_SETTING.fullmatch(line))]
    named = next((setting[3] for setting in settings if setting[1] == "separator"), "tab")
    others = {setting[3] for setting in settings if setting[2]}
    front = next(column for column in range(len(others) + 1) if str(column + 1) not in others)
    notes = (f"{line}\n" for line in lines if not _ANKI_SETTING.fullmatch(line))
    rows = split_rows("the list", notes, _ANKI_SEPARATORS.get(named.lower(), named if named in [*SEPARATORS] else "\t"))
    return _from_column([cell for row in _grid(rows) for cell in row[front : front + 1]], [])


def _from_literal(value: Any) -> WordList:
    if isinstance(value, dict):
        named = [part for key, part in value.items() if _is_column_name(str(key)) and isinstance(part, list)]
        if len(named) == 1:
            return _from_literal(named[0])
        if len(value) > 1 and all(isinstance(part, str) for part in value.values()):
            return WordList(_from_literal(list(value)).words, [], list(value.values()))
    items = [_named_part(item) for item in value] if isinstance(value, list | tuple) else [None]
    if any(isinstance(item, bool) or not isinstance(item, str | int | float) for item in items):
        raise InputError('the JSON is not a list of words; write it as ["violin", "storm"]')
    return WordList(_filled(visible(str(item)).strip() for item in items))


def _named_part(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return next((part for key, part in item.items() if _is_column_name(str(key), wide=True)), None)


def _grid(rows: Iterable[Row]) -> list[list[str]]:
    grid = []
    for row in rows:
        if row.fault:
            raise InputError(f"line {row.number}: {row.fault}")
        grid.append([" ".join(visible(shown(cell)).split()) for cell in row.cells])
    return grid


def _sheet_rows(source: Source) -> list[Row]:
    with open_sheets(source) as sheets:
        read = {name: list(islice(rows, MAX_LIST_ROWS + 1)) for name, rows in sheets.items()}
    filled = {name: rows for name, rows in read.items() if any(row.fault or is_filled(row.cells) for row in rows)}
    headed = [name for name, rows in filled.items() if _header([row.cells for row in rows if is_filled(row.cells)])]
    if len(headed) == 1:
        filled = {name: filled[name] for name in headed}
    if len(filled) > 1:
        names = " and ".join(map(repr, filled))
        raise InputError(f"{source} has words on each of the sheets {names}. Hide or remove all but one.")
    rows = next(iter(filled.values()), [])
    if len(rows) > MAX_LIST_ROWS:
        raise _too_long()
    return rows


def _too_long() -> InputError:
    return InputError(
        f"the list is over the limit of {MAX_LIST_ROWS:,} rows or {MAX_LIST_CHARACTERS:,} characters; split it"
    )


def _is_column_name(cell: str, wide: bool = False) -> bool:
    key = column_key(cell)
    return bool(_COLUMN_NAME.fullmatch(key) or (wide and _WIDE_COLUMN_NAME.fullmatch(key)))


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _filled(words: Iterable[str]) -> list[str]:
    return list(filter(None, words))


def _distinct(found: WordList) -> WordList:
    return replace(found, words=list(dict.fromkeys(found.words)))
