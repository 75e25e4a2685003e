"""The record of a job that is kept beside its results: which job it is, and then a line for each finished request."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.files.records import json_line

_KIND = "keywright batch"


class Journal:
    """A last line with no end was cut off by a kill, and does not count."""

    def __init__(self, results: Path) -> None:
        self.path = results.with_name(f"{results.name}.journal")
        self._whole_bytes = 0

    def job(self) -> dict[str, str] | None:
        """What the results were made from; None if there is no journal."""
        first = next(self._lines(), None)
        if first is not None and first.get("journal") != _KIND:
            raise self._damaged()
        return first and first["job"]

    def records(self) -> Iterator[dict[str, Any]]:
        """Read these to the end before adding to a journal that another run began."""
        lines = self._lines()
        next(lines, None)
        return lines

    def begin(self, job: dict[str, str]) -> None:
        self._whole_bytes = 0
        self.add({"journal": _KIND, "job": job})

    def add(self, record: dict[str, Any]) -> None:
        line = json_line(record).encode()
        with self.path.open("ab") as file:
            file.truncate(self._whole_bytes)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._whole_bytes += len(line)

    def _lines(self) -> Iterator[dict[str, Any]]:
        if not self.path.exists():
            return
        whole_bytes = 0
        with self.path.open("rb") as file:
            for line in file:
                if not line.endswith(b"\n"):
                    break
                try:
                    record = json.loads(line)
                except ValueError:
                    record = None
                if not isinstance(record, dict):
                    raise self._damaged()
                whole_bytes += len(line)
                yield record
        self._whole_bytes = whole_bytes

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged, or is not a batch's journal; remove it, or choose another output")
