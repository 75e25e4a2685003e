"""What a reader has to tell about text that it left out."""

import contextlib
import logging
import textwrap
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from keywright.rules.text import is_word

_MOST_QUOTED = 4
_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_log = logging.getLogger(__name__)


def note(name: str, message: str) -> None:
    if (notes := _collected.get()) is None:
        _log.warning(f"note: in {name}, {message}")
    else:
        notes.append(message)


def note_left_out(name: str, kind: str, texts: Iterable[str]) -> None:
    """`kind` is a word such as "white"."""
    if found := list(filter(is_word, texts)):
        quoted = (repr(textwrap.shorten(text[:200], 40, placeholder="...")) for text in found[:_MOST_QUOTED])
        note(name, f"{kind} text was not read: {', '.join(quoted)}{', ...' * (len(found) > _MOST_QUOTED)}")


@contextlib.contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Within it, this thread's notes go to the list and not to the log."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
