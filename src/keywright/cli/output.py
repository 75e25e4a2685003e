"""Writing to a terminal, where text must never act as a control sequence."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from keywright.rules.result import Result, Verdict

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HIGHLIGHT, _RESET = "\x1b[1;36m", "\x1b[0m"
_STRUCK, _UNDERLINED = "\x1b[9;31m{}" + _RESET, "\x1b[4;32m{}" + _RESET
_WORDS_SHOWN = 10


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextlib.contextmanager
def progress_notes() -> Iterator[None]:
    """Show what the library logs. Without this, only its warnings are shown."""
    log, handler = logging.getLogger("keywright"), _NoteHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class ProgressLine:
    """One line on stderr, if that is a terminal. It appears at `show`, after a download's own bars, until `close`."""

    def __init__(self) -> None:
        self._bar: Any = None

    def show(self, fraction: float, text: str) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=1, bar_format="{percentage:3.0f}% {desc}", leave=False, dynamic_ncols=True)
        self._bar.n = min(max(fraction, self._bar.n), 1)  # the search may step back; the figure does not
        self._bar.set_description_str(printable(" ".join(text.split()[-_WORDS_SHOWN:])))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def evidence_lines(verdict: Verdict) -> Iterator[str]:
    for claim in verdict.claims:
        yield f"{'supported' if claim.supported else 'UNSUPPORTED'}: {verdict.text[claim.start : claim.end]}"
        yield f"  source: {claim.quoted or '(no passage bears on it)'}"


def note_changes(result: Result) -> None:
    """Each changed sentence on a line, word by word: in colour, or else [-removed-] and {+added+}."""
    removed, added = (_STRUCK, _UNDERLINED) if _takes_colour(sys.stderr) else ("[-{}-]", "{{+{}+}}")
    for change in result.changes:
        parts, done = [], change.start
        for edit in change.edits or [change]:
            new = result.text[edit.start : edit.end]
            space = " " * (not new and edit.start > change.start and edit.before[0].isalnum())
            parts += [printable(result.text[done : edit.start]), space]
            parts += [look.format(printable(words)) for look, words in ((removed, edit.before), (added, new)) if words]
            parts.append(" " * (edit.end == change.start))
            done = edit.end
        print(*"".join([*parts, printable(result.text[done : change.end])]).split(), file=sys.stderr)


def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def marked(verdict: Verdict) -> str:
    """The text, with its keywords coloured if it is going to a terminal."""
    text = verdict.text
    if not _takes_colour(sys.stdout):
        return printable(text)
    spans = sorted((k.start, k.end) for k in verdict.keywords if k.start is not None and k.end is not None)
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            parts += [printable(text[done:start]), _HIGHLIGHT, printable(text[start:end]), _RESET]
            done = end
    return "".join(parts) + printable(text[done:])
