"""Files that survive a kill, and that another process may read at any moment."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.files.records import json_line, parse_json_line


def replace_file(path: Path, content: str | bytes) -> None:
    """Write whole or not at all. The caller keeps other writers of this file away."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    partial.replace(path)


def read_journal(path: Path) -> list[dict[str, Any]]:
    """The records of whole lines. A last line with no end is being written, or was cut off by a kill."""
    records = []
    for number, line in enumerate(_whole_lines(path).splitlines(), 1):
        try:
            records.append(parse_json_line(line.decode()))
        except ValueError as error:
            raise InputError(f"{path}, line {number} is damaged: {error}. Delete that line.") from None
    return records


def append_journal(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """Add each record as it comes, after the last whole line."""
    kept = len(_whole_lines(path))
    with path.open("ab") as file:
        file.truncate(kept)
        for record in records:
            file.write(json_line(record).encode())
            file.flush()


def _whole_lines(path: Path) -> bytes:
    content = path.read_bytes() if path.exists() else b""
    return content[: content.rfind(b"\n") + 1]
