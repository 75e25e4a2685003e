"""Opening a text file. A name of "-" is standard input."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from keywright.errors import InputError


@contextlib.contextmanager
def open_text(name: str | Path, newline: str | None = None) -> Iterator[TextIO]:
    piped = name == "-"
    try:
        file = open(sys.stdin.fileno() if piped else name, encoding="utf-8-sig", newline=newline, closefd=not piped)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}; check the file's name") from None
    with file:
        try:
            yield file
        except UnicodeDecodeError:
            raise _not_text(name) from None


def refuse_binary(name: str | Path, opening: str) -> None:
    """UTF-16, PDF and RTF can pass for UTF-8."""
    if "\0" in opening or opening.startswith(("%PDF-", "{\\rtf")):
        raise _not_text(name)


def _not_text(name: str | Path) -> InputError:
    form = '"CSV UTF-8" or as .xlsx' if Path(name).suffix.lower() in (".csv", ".tsv") else "UTF-8 text"
    return InputError(f"{name} is not plain text in UTF-8. Save it as {form} and try again.")
