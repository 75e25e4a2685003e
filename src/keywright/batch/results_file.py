"""A file of results. Each goes first into its journal, so that no finished request is ever done twice."""

import hashlib
import logging
import shutil
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from keywright.batch.ledger import Ledger
from keywright.batch.recorders import Answer, Outcome, Recorder
from keywright.batch.requests import Entry, RequestFile
from keywright.errors import InputError
from keywright.files.atomic import replacing
from keywright.files.records import is_filled_file

_log = logging.getLogger(__name__)


class Permissions(NamedTuple):
    overwrite: bool
    mix_models: bool


class ResultsFile:
    """It is written from the journal once that loses none of its rows, and then `grows`, or else at the end."""

    def __init__(
        self, path: Path, recorder: Recorder, requests: RequestFile, ledger: Ledger, may: Permissions, grows: bool
    ) -> None:
        self._path, self._recorder, self._requests, self._ledger = path, recorder, requests, ledger
        self._may, self._grows = may, grows
        self._kept = {entry.key for entry in requests.entries() if entry.key in ledger}
        self._kept_ahead = len(self._kept)
        self._is_stale = not ledger.is_finished or not is_filled_file(path)
        self._added = 0
        self._written: Any = None  # the running digest of the file, once this run has written it

    def has(self, entry: Entry) -> bool:
        return entry.key in self._kept

    def add(self, entry: Entry, outcome: Outcome | None) -> str | None:
        self._added += 1
        if outcome is None:
            self._kept_ahead -= 1
            return self._failure(entry, self._ledger.answer(entry.key))
        answer = self._recorder.answer(outcome)
        if self._ledger.is_other_revision(answer) and not self._may.mix_models:
            raise InputError(
                f"{self._path} was made with another revision of this model; pass --mix-models to keep its results and "
                "go on, or remove it and its journal to start again"
            )
        if entry.key:
            self._ledger.add(entry.key, answer)
        self._is_stale |= isinstance(answer, list)
        if self._grows and self._written is not None:
            self._append(self._recorder.encode(self._recorder.placed(entry, answer)))
        elif self._is_stale and not self._kept_ahead and self._grows:
            self._replace()
        return self._failure(entry, answer)

    def finish(self) -> None:
        if self._is_stale:
            self._replace()
        self._ledger.note_finished()

    def _failure(self, entry: Entry, answer: Answer) -> str | None:
        return answer if isinstance(answer, str) else None

    def _answered(self) -> Iterator[tuple[Entry, Answer]]:
        entries = islice(self._requests.entries(), self._added)
        return ((entry, entry.error or self._ledger.answer(entry.key)) for entry in entries)

    def _write(self, file: BinaryIO) -> None:
        self._recorder.write(file, (self._recorder.placed(*answered) for answered in self._answered()))

    def _append(self, content: bytes) -> None:
        self._written.update(content)
        self._ledger.note({"output": self._written.hexdigest()})
        with self._path.open("ab") as file:
            file.write(content)
        self._is_stale = False

    def _replace(self) -> None:
        with replacing(self._path) as partial:
            with partial.open("wb") as file:
                self._write(file)
            self._written = file_digest(partial)
            self._ledger.note({"output": self._written.hexdigest()})
            if not self._may.overwrite and self._is_edited() and not _opens_with(partial, self._path):
                self._keep_copy()
        self._ledger.note({"placed": True})
        self._is_stale = False

    def _is_edited(self) -> bool:
        """A file that is not as this job left it may hold a user's edits."""
        return is_filled_file(self._path) and not self._ledger.wrote(file_digest(self._path).hexdigest())

    def _keep_copy(self) -> None:
        path = self._path
        names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
        copy = shutil.copy2(path, next(name for name in names if not name.exists()))
        _log.warning(f"note: {path} was edited or saved again, and is now written anew; your version is in {copy}")


def file_digest(path: Path) -> Any:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _opens_with(path: Path, opening: Path) -> bool:
    with path.open("rb") as whole, opening.open("rb") as part:
        return all(whole.read(len(block)) == block for block in iter(lambda: part.read(2**16), b""))
