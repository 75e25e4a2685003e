"""Records that outlast a kill, in a file that another process may read at any moment."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from keywright.errors import InputError
from keywright.files.atomic import replacing
from keywright.files.records import json_line, parse_json_line

_BLOCK = 4096


class Journal:
    """JSON Lines. A last line with no end is being written, or was cut off, and does not count."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (record for _, record in self.with_offsets())

    def with_offsets(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if not self.path.exists():
            return
        offset = 0
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    return
                try:
                    record = parse_json_line(line.decode())
                except ValueError as error:
                    raise InputError(f"{self.path}, line {number} is damaged: {error}. Delete that line.") from None
                yield offset, record
                offset += len(line)

    def at(self, offset: int) -> dict[str, Any]:
        with self.path.open("rb") as file:
            file.seek(offset)
            return parse_json_line(file.readline().decode())

    def append(self, record: dict[str, Any]) -> int:
        """Put a record on the disk, after the last whole line, and give its offset. There may be only one writer."""
        with self.path.open("a+b") as file:
            offset = _end_of_whole_lines(file)
            file.truncate(offset)
            file.write(json_line(record).encode())
            file.flush()
            os.fsync(file.fileno())
        return offset

    def replace(self, records: Iterable[dict[str, Any]]) -> None:
        """`records` may be drawn from this journal."""
        with replacing(self.path) as partial, partial.open("wb") as file:
            file.writelines(json_line(record).encode() for record in records)


def _end_of_whole_lines(file: BinaryIO) -> int:
    for end in range(file.seek(0, os.SEEK_END), 0, -_BLOCK):
        start = file.seek(max(end - _BLOCK, 0))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
    return 0
