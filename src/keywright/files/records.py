"""Documents, requests and results on their way in and out. A file name of "-" is the standard stream."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.files.documents import document_text
from keywright.files.text import Source, open_text, read_bytes


def read_document(source: Source) -> str:
    return document_text(read_bytes(source), str(source))


def read_json_lines(name: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number, as they are read."""
    opened = False
    with open_text(name) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            if not opened and (line.strip() == "{" or line.lstrip().startswith("[")):
                raise InputError(
                    f"{name} is one JSON value, not JSON Lines; put each record on one line, with no [ ] around, "
                    "as `jq -c '.[]'` does"
                )
            opened = True
            yield number, line.rstrip("\n")
    if not opened:
        raise InputError(f"{name} is empty; write one JSON object on each line")


def parse_json_line(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"not valid JSON ({reason}); each line must be one object in braces") from None
    if not isinstance(record, dict):
        raise InputError('not a JSON object; each line must be one, such as {"keywords": ["violin"]}')
    return record


def json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return (line if line.isprintable() else json.dumps(record)) + "\n"


def refuse_replacing(output: Path, inputs: Iterable[str]) -> None:
    """An input may be the same file under another name, or be given as standard input."""
    for name in inputs:
        with contextlib.suppress(OSError):  # what is not there cannot be lost
            read = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if output.is_file() and os.path.samestat(read, output.stat()):
                raise InputError(f"{output} is the file being read; choose another name for the output")


def is_filled_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def refuse_overwriting(output: Path, overwrite: bool, source: str) -> None:
    refuse_replacing(output, [source])
    if is_filled_file(output) and not overwrite:
        raise InputError(f"{output} already exists; choose another name, or pass --overwrite")


@contextlib.contextmanager
def open_output(name: str, overwrite: bool, source: str) -> Iterator[Callable[[str], None]]:
    """A function that writes and flushes. What the file held stays until there is something to put in its place."""
    if name == "-":
        yield lambda text: print(text, end="", flush=True)
        return
    path = Path(name)
    stale = is_filled_file(path)
    refuse_overwriting(path, overwrite, source)
    try:
        stream = path.open("a", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}; choose another place") from None

    def write(text: str) -> None:
        nonlocal stale
        if stale:
            stream.truncate(0)
            stale = False
        print(text, end="", file=stream, flush=True)

    with stream:
        yield write
