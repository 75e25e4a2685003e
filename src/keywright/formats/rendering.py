"""The public call: one document, in a chosen format, from one or several texts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from keywright.errors import InputError
from keywright.formats.extras import Extras
from keywright.formats.gapfill import gapfill
from keywright.formats.markdown import markdown
from keywright.formats.pages import gapfill_page, notebook_cell, page
from keywright.formats.quizzes import anki_notes, gift_questions
from keywright.formats.word import gapfill_word_file, word_file
from keywright.rules.result import Verdict
from keywright.rules.study_aids import Question, listed_texts


class Format(NamedTuple):
    make: Callable[[Sequence[Verdict], Extras], str | bytes]
    help: str
    has_gaps: bool = False
    is_binary: bool = False


FORMATS = {
    "markdown": Format(markdown, "keywords in bold"),
    "html": Format(page, "the same, as a page to print"),
    "docx": Format(word_file, "the same, for Word", is_binary=True),
    "gapfill": Format(gapfill, "blanks, a word bank and the answers, as plain text", has_gaps=True),
    "gapfill-html": Format(gapfill_page, "the same, as a page to print", has_gaps=True),
    "gapfill-docx": Format(gapfill_word_file, "the same, for Word", has_gaps=True, is_binary=True),
    "anki": Format(anki_notes, "the gaps as cloze notes", has_gaps=True),
    "gift": Format(gift_questions, "the gaps as questions for Moodle", has_gaps=True),
}

# How a notebook shows a result. It is registered from here so that the rules know nothing of HTML.
Verdict._repr_html_ = notebook_cell  # type: ignore[attr-defined]


def render(
    results: Verdict | Iterable[Verdict],
    format: str,
    *,
    title: str | None = None,
    glossary: Mapping[str, str] | None = None,
    questions: Iterable[Question] = (),
) -> Any:
    """Results, or texts that `check` has judged, as one document. `study_aids` gives a `glossary` and `questions`.

    "markdown", "html", "gapfill", "gapfill-html", "anki" and "gift" give a string; "docx" and "gapfill-docx", bytes.
    """
    texts = listed_texts(results)
    extras = Extras.of(texts, title, glossary, questions)
    check_format(format, all(text.keywords for text in texts), any(extras.questions))
    return FORMATS[format].make(texts, extras)


def check_format(name: str, has_keywords: bool, has_questions: bool = False) -> None:
    if name not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {name!r}")
    if FORMATS[name].has_gaps and not has_keywords:
        raise InputError("a gap-fill needs keywords to leave out; give some, or choose another format")
    if name == "anki" and has_questions:
        raise InputError("a card for Anki has no passage to ask questions about; choose another format")
