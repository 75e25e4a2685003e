"""Training texts from tables, JSON Lines, plain text or a Hugging Face data set."""

import hashlib
import json
import re
import tempfile
import weakref
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from keywright.errors import InputError, MissingExtraError
from keywright.files.records import parse_json_line, read_json_lines
from keywright.files.tables import TABLE_SUFFIXES, column_key, read_table
from keywright.files.text import open_text
from keywright.rules.text import ends_sentence, is_word, normalize

_TEXT_COLUMNS = ("text", "story")
_DOCUMENT_COLUMNS = ("document", "article")
_SUMMARY_COLUMNS = ("summary", "highlights")
_SENTENCE_COLUMNS = tuple(f"sentence{number}" for number in range(1, 6))
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_DATASET_PREFIX = "hf:"
_STATISTICS_SAMPLE = 5000
_OPENING_ROWS = 50  # the columns are those that any of these rows has

# A row's number, and its cells or the reason why it has none.
_Rows = Iterator[tuple[int, Mapping[str, Any] | str]]


@dataclass(frozen=True)
class Record:
    text: str  # what a model learns to write: a story or a summary
    document: str | None = None
    id: str = ""


def flowing_text(record: Record) -> str:
    """The record's text as one normalized line. CNN/DM's highlights come one a line, ending in " ." or in nothing."""
    lines = record.text.splitlines()
    if record.document is not None:
        lines = [line[:-2] + "." if line.endswith(" .") else line for line in lines]
        lines = [line + "." if len(lines) > 1 and line[-1:].isalnum() else line for line in lines]
    return normalize(" ".join(lines))


class Corpus:
    """Records by number. They wait in a temporary file, so memory grows by 8 bytes a record."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.task = "story"
        self.skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, int] = {}
        self._offsets = array("q")
        self._digest = hashlib.sha256()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, number: int) -> Record:
        self._file.seek(self._offsets[number])
        return Record(*json.loads(self._file.readline()))

    def __iter__(self) -> Iterator[Record]:
        return (self[number] for number in range(len(self)))

    @property
    def digest(self) -> str:
        """Equal for the same texts in the same order, whatever file they came from."""
        return self._digest.hexdigest()

    def spread(self, most: int = _STATISTICS_SAMPLE, among_first: int | None = None) -> list[Record]:
        """Evenly spaced records; by default, enough to count a corpus's words on."""
        records = among_first or len(self)
        size = min(records, most)
        return [self[number * records // size] for number in range(size)]

    def append(self, record: Record) -> None:
        self._offsets.append(self._file.seek(0, 2))
        self._file.write(json.dumps([record.text, record.document, record.id]).encode() + b"\n")
        self._digest.update(json.dumps([record.text, record.document]).encode())

    def skip(self, row: int, reason: str) -> None:
        self.skipped[reason] += 1
        self._first_skipped.setdefault(reason, row)

    def describe(self) -> str:
        kind = "texts" if self.task == "story" else "documents with summaries"
        skips = [f"skipped {n:,}: {why} (first at row {self._first_skipped[why]})" for why, n in self.skipped.items()]
        return "; ".join([f"{self.name}: {len(self):,} {kind}", *skips])


def read_corpus(
    source: str | Path, *, text_column: str | None = None, document_column: str | None = None, split: str = "train"
) -> Corpus:
    """Read a file, or `hf:NAME[:CONFIG[:SPLIT]]`. With a document column the task is "summary", else "story"."""
    corpus = Corpus(str(source))
    named_text, named_document = (column_key(name) if name else None for name in (text_column, document_column))
    rows = _rows(str(source), [name for name in (named_text, named_document) if name], split)
    opening = list(islice(rows, _OPENING_ROWS))
    present = list(dict.fromkeys(name for _, row in opening if not isinstance(row, str) for name in row))
    columns = _choose_columns(corpus.name, present, named_text, named_document) if present else _Columns(("text",))
    for number, row in chain(opening, rows):
        record = row if isinstance(row, str) else _record(row, columns, number)
        if isinstance(record, str):
            corpus.skip(number, record)
        else:
            corpus.append(record)
    if len(corpus) == 0:
        raise InputError(f"The corpus is empty. {corpus.describe()}. Give a file with at least one text.")
    corpus.task = "summary" if columns.document else "story"
    return corpus


@dataclass(frozen=True)
class _Columns:
    text: tuple[str, ...]  # joined by spaces
    document: str | None = None


def _choose_columns(source: str, present: list[str], text: str | None, document: str | None) -> _Columns:
    def first(names: tuple[str, ...]) -> str | None:
        return next((name for name in names if name in present and name not in (text, document)), None)

    def missing(what: str, flag: str) -> InputError:
        return InputError(f"{source} has no {what}. Its columns are: {', '.join(present)}. Choose one with {flag}.")

    for name, flag in ((text, "--text-column"), (document, "--document-column")):
        if name and name not in present:
            raise missing(f"column {name!r}", flag)
    if text:  # naming the text alone asks for texts without documents, unless it is plainly their summary
        return _Columns((text,), document or (first(_DOCUMENT_COLUMNS) if text in _SUMMARY_COLUMNS else None))
    if summary := first(_SUMMARY_COLUMNS):
        if not (document := document or first(_DOCUMENT_COLUMNS + _TEXT_COLUMNS)):
            raise missing(f"document or article column to go with {summary!r}", "--document-column")
        return _Columns((summary,), document)
    if document or (first(_DOCUMENT_COLUMNS) and not first(_TEXT_COLUMNS)):
        raise missing("summary or highlights column to go with its documents", "--text-column")
    if story := first(_TEXT_COLUMNS):
        return _Columns((story,))
    if not first(_SENTENCE_COLUMNS):
        raise missing("text, story, sentence1 to sentence5, or document and summary columns", "--text-column")
    if absent := [name for name in _SENTENCE_COLUMNS if name not in present]:
        raise missing(f"column {absent[0]!r}", "--text-column")
    return _Columns(_SENTENCE_COLUMNS)


def _record(row: Mapping[str, Any], columns: _Columns, number: int) -> Record | str:
    """The row's record, or the reason why it has none."""
    cells = {}
    for name in (*columns.text, *filter(None, [columns.document])):
        cell = row.get(name)
        if isinstance(cell, list) and all(isinstance(line, str) for line in cell):
            cell = "\n".join(cell)
        if cell is not None and not isinstance(cell, str):
            return f"{name} is not text"
        if not cell or not is_word(cell):
            return f"{name} is empty"
        if re.search("[\ud800-\udfff]", cell):
            return f"{name} holds half of a character"
        cells[name] = "\n".join(" ".join(line.split()) for line in cell.splitlines() if line.strip())
    text = " ".join(cells[name] for name in columns.text)
    identifier = next((row[name] for name in ("id", "storyid") if row.get(name) not in (None, "")), number)
    return Record(text, cells[columns.document] if columns.document else None, str(identifier).strip())


def _rows(source: str, named_columns: list[str], split: str) -> _Rows:
    if source.startswith(_DATASET_PREFIX):
        return _dataset_rows(source, split)
    path = Path(source)
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Give a corpus file, or hf:NAME for a Hugging Face data set.")
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        known = [*named_columns, *_TEXT_COLUMNS, *_DOCUMENT_COLUMNS, *_SUMMARY_COLUMNS, *_SENTENCE_COLUMNS]
        return ((line, row or "more cells than the header") for line, row in read_table(path, known))
    if suffix in _JSON_SUFFIXES:
        return _json_rows(path)
    if suffix in _TEXT_SUFFIXES:
        return _plain_rows(path)
    kinds = ", ".join(TABLE_SUFFIXES + _JSON_SUFFIXES + _TEXT_SUFFIXES)
    raise InputError(f"Cannot tell what kind of file {path} is. Its name should end in one of {kinds}.")


def _json_rows(path: Path) -> _Rows:
    for number, line in read_json_lines(path):
        try:
            yield number, _keyed(parse_json_line(line))
        except InputError:
            yield number, "not a JSON object"


def _plain_rows(path: Path) -> _Rows:
    """One text a paragraph if blank lines divide the file, and otherwise one a line."""
    with open_text(path) as file:
        opening = [list(islice(lines, 2)) for lines in islice(_paragraphs(file), 3)]
        file.seek(0)
        paragraphs = _paragraphs(file)
        if len(opening) > 1 and _is_title(opening[0], opening[1]):
            yield next(next(paragraphs))[0], "a title"
            del opening[0]
        for lines in paragraphs:
            if len(opening) == 1:
                yield from ((number, {"text": line}) for number, line in lines)
            else:
                numbers, texts = zip(*lines, strict=True)
                yield numbers[0], {"text": " ".join(texts)}


def _paragraphs(file: Iterable[str]) -> Iterator[Iterator[tuple[int, str]]]:
    groups = groupby(enumerate(map(str.strip, file), 1), key=lambda numbered: bool(numbered[1]))
    return (lines for filled, lines in groups if filled)


def _is_title(paragraph: list[tuple[int, str]], following: list[tuple[int, str]]) -> bool:
    """One line without closing punctuation, above text that has it."""
    closed = [any(ends_sentence(normalize(line)) for _, line in lines) for lines in (paragraph, following)]
    return len(paragraph) == 1 and closed == [False, True]


def _dataset_rows(source: str, split: str) -> _Rows:
    try:
        import datasets
    except ImportError as error:
        raise MissingExtraError("reading a Hugging Face data set", "datasets", "train") from error
    name, config, named_split = (*source.removeprefix(_DATASET_PREFIX).split(":", 2), "", "")[:3]
    try:
        dataset = datasets.load_dataset(name, config or None, split=named_split or split)
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise InputError(f"Cannot load {source} (the form is hf:NAME[:CONFIG[:SPLIT]]): {error}") from error
    return ((number, _keyed(row)) for number, row in enumerate(dataset, 1))


def _keyed(row: Mapping[str, Any]) -> dict[str, Any]:
    return {column_key(name): cell for name, cell in row.items()}
