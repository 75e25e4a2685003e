"""Word documents: the texts with their keywords in bold, or a gap-fill."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from keywright.formats.extras import NAME_LINE, Extras
from keywright.formats.gapfill import exercises
from keywright.formats.pieces import Piece, cut
from keywright.rules.result import Verdict

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ROOM_TO_WRITE = 2.0  # the spacing of a gap-fill's lines


def word_file(texts: Sequence[Verdict], extras: Extras) -> bytes:
    document = _titled(extras, has_name_line=any(extras.questions))
    for number, text in enumerate(texts, 1):
        if len(texts) > 1:
            document.add_heading(str(number), 2)
        _add(document, cut(text))
        _add_questions(document, extras.asked(number - 1))
    _add_glossary(document, extras)
    if any(extras.questions):
        _add_answers(document, ["\n".join(extras.key(at)) for at in range(len(texts))], "Text")
    return _saved(document)


def gapfill_word_file(texts: Sequence[Verdict], extras: Extras) -> bytes:
    document, gapfills = _titled(extras, has_name_line=True), exercises(texts, extras)
    for number, made in enumerate(gapfills, 1):
        if len(texts) > 1:
            document.add_heading(f"Exercise {number}", 2)
        for paragraph in _add(document, [Piece(f"{made.instruction}\nWord bank: "), _bold(" | ".join(made.bank))]):
            paragraph.paragraph_format.keep_with_next = True
        for paragraph in _add(document, [Piece(made.text)]):
            paragraph.paragraph_format.line_spacing = _ROOM_TO_WRITE
        _add_questions(document, made.questions)
    _add_glossary(document, extras)
    _add_answers(document, [made.answers for made in gapfills], "Exercise")
    return _saved(document)


def _titled(extras: Extras, has_name_line: bool) -> Any:
    import docx

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    if extras.title:
        document.add_heading(_writable(extras.title), 0)
    if has_name_line:
        document.add_paragraph("    ".join(f"{label}: {'_' * 24}" for label in NAME_LINE))
    return document


def _add(document: Any, pieces: Iterable[Piece]) -> list[Any]:
    """A paragraph for each line that is not empty, with the keywords in bold."""
    lines: list[list[Piece]] = [[]]
    for text, keyword in pieces:
        first, *others = text.split("\n")
        lines[-1].append(Piece(first, keyword))
        lines += [[Piece(other, keyword)] for other in others]
    paragraphs = []
    for line in lines:
        if any(piece.text.strip() for piece in line):
            paragraphs.append(document.add_paragraph())
            for text, keyword in line:
                paragraphs[-1].add_run(_writable(text)).bold = bool(keyword)
    return paragraphs


def _add_questions(document: Any, questions: list[str]) -> None:
    for question in questions:
        document.add_paragraph(_writable(question)).paragraph_format.keep_with_next = True
        document.add_paragraph("_" * 64)


def _add_answers(document: Any, answers: list[str], name: str) -> None:
    document.add_heading("Answers", 1).paragraph_format.page_break_before = True
    for number, own in enumerate(answers, 1):
        _add(document, [_bold(f"{name} {number}: " if len(answers) > 1 else ""), Piece(own)])


def _add_glossary(document: Any, extras: Extras) -> None:
    if extras.glossary:
        document.add_heading("Glossary", 2)
    for word, meaning in extras.glossary.items():
        _add(document, [_bold(word), Piece(f": {meaning}")])


def _bold(text: str) -> Piece:
    return Piece(text, keyword=text)


def _writable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _saved(document: Any) -> bytes:
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
