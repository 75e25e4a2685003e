"""Writing to a terminal, where text must never act as a control sequence."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator

from keywright.rules.result import Verdict

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HIGHLIGHT, _RESET = "\x1b[1;36m", "\x1b[0m"


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextlib.contextmanager
def progress_notes() -> Iterator[None]:
    """Show what the library logs."""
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


def marked(verdict: Verdict) -> str:
    """The text, with its keywords coloured if it is going to a terminal."""
    text = verdict.text
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return printable(text)
    spans = sorted((k.start, k.end) for k in verdict.keywords if k.start is not None and k.end is not None)
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            parts += [printable(text[done:start]), _HIGHLIGHT, printable(text[start:end]), _RESET]
            done = end
    return "".join(parts) + printable(text[done:])
