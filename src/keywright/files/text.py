"""Opening what a user gives: a file's name, "-" for standard input, or an upload."""

import codecs
import contextlib
import io
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TextIO

from keywright.errors import InputError
from keywright.rules.request import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS

MEGABYTE = 2**20
MAX_FILE_BYTES = 50 * MEGABYTE  # of what is read whole


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory. Its name tells its kind, and stands in messages."""

    name: str
    data: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name


Source = str | Path | Upload


def suffix_of(source: Source) -> str:
    return Path(str(source)).suffix.lower()


def open_bytes(source: Source) -> IO[bytes]:
    if isinstance(source, Upload):
        return io.BytesIO(source.data)
    if str(source).lower().startswith(("http://", "https://")):
        raise address_refused(str(source))
    try:
        return open(sys.stdin.fileno() if source == "-" else source, "rb", closefd=source != "-")
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the file's name") from None


def read_bytes(source: Source) -> bytes:
    with open_bytes(source) as file:
        return _whole(file, source)


def decode(data: bytes, source: Source) -> str:
    with open_text(Upload(str(source), data)) as file:
        return file.read()


@contextlib.contextmanager
def open_text(source: Source, newline: str | None = None) -> Iterator[TextIO]:
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open_bytes(source))
        if source == "-" or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if not _is_utf_8(file):  # which is never left to a guess: charset_normalizer takes "bbb猫" for Windows-1252
            from charset_normalizer import from_bytes

            if (match := from_bytes(_whole(file, source), cp_isolation=["utf_16", "cp1252"]).best()) is None:
                raise _not_text(source)
            file = io.BytesIO(str(match).encode())
        opening = file.read(4096)
        if b"\0" in opening or opening.startswith((b"%PDF-", b"{\\rtf")):
            raise _not_text(source)
        file.seek(0)
        yield stack.enter_context(io.TextIOWrapper(file, "utf-8-sig", newline=newline))


def text_encoding(file: IO[bytes]) -> str:
    """Which of those that `open_text` reads. Under these names, a byte-order mark stays in the text."""
    file.seek(0)
    if b"\0" in (opening := file.read(4096)):
        return "utf-16-be" if opening[::2].count(0) > opening[1::2].count(0) else "utf-16-le"
    return "utf-8" if _is_utf_8(file) else "cp1252"


def _is_utf_8(file: IO[bytes]) -> bool:
    file.seek(0)
    try:
        deque(codecs.iterdecode(iter(lambda: file.read(2**14), b""), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return False
    finally:
        file.seek(0)
    return True


def _whole(file: IO[bytes], source: Source) -> bytes:
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB; split it into parts. "
            "Only CSV, TSV and JSON Lines in UTF-8 may be larger"
        )
    return data


def check_length(characters: int, name: str) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{name} is over the limit of {MAX_DOCUMENT_WORDS:,} words or {MAX_DOCUMENT_CHARACTERS:,} characters; "
            "split it into parts"
        )


def address_refused(address: str) -> InputError:
    return InputError(
        f"{address} is a web address, and Keywright fetches nothing; save the page from your browser and give the file"
    )


def _not_text(source: Source) -> InputError:
    form = '"CSV UTF-8" or as .xlsx' if suffix_of(source) in (".csv", ".tsv") else "UTF-8 text"
    return InputError(f"{source} is not plain text in an encoding that can be read. Save it as {form} and try again.")
