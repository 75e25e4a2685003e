"""What a job has finished, as its journal records it.

After a first line that gives the format's version, each line is one of these:

    {"key": ..., "model": ..., "answer": ...}   a request's drafts or its error, and a digest of the model
    {"output": ...}                             a digest that the results file has, or is about to have
    {"placed": true}                            the results file was put in its place
    {"finished": ...}                           a digest of all the rows of a job that came to its end
    {"flags": ..., "column": ...}               how a column of the user's own table is written, and its name

Each such column is a job of its own, whose lines also have "into". Version 1 had no such jobs.
"""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from keywright.batch.earlier_journals import keys_today, upgraded
from keywright.batch.recorders import Answer
from keywright.batch.requests import RequestFile, digest
from keywright.errors import InputError
from keywright.files.journal import Journal
from keywright.files.tables import column_key

FORMAT_VERSION = 2
_HEADER = {"journal": "keywright batch", "format_version": FORMAT_VERSION}


class Ledger:
    """Reading changes nothing on the disk: the journal is replaced or upgraded only when there is a line to add."""

    exists: bool
    _unsaved: list[dict[str, Any]] | None  # the lines of a journal that has yet to be written anew

    def __init__(self, results: Path, requests: RequestFile, model: str) -> None:
        self.journal = Journal(results.with_name(f"{results.name}.journal"))
        self._model = model_digest(model)
        self._requests = requests
        self._into = requests.into and (column_key(requests.into.column) or requests.into.column)
        self._rows = _rows_digest(requests)
        self._keys = {entry.key for entry in requests.entries()}
        self._is_of_first_format = False
        self.columns: dict[str, dict[str, Any]] = {}  # the latest "flags" line of each, in the order of their first
        self.forget()
        header = next(iter(self.journal), None)
        if header is None:
            return
        if header.get("journal") != _HEADER["journal"]:
            raise InputError(f"{self.journal.path} is not a batch's journal; remove it, or choose another output")
        if header.get("format_version") not in (None, 1, FORMAT_VERSION):
            raise InputError(f"{self.journal.path} is from a later release; upgrade Keywright to go on with this job")
        self._is_of_first_format = header.get("format_version") in (None, 1)
        if "format_version" in header:
            self._take_in(self._own_lines())
            self._unsaved = None if self.exists else []
        elif not self._into:
            lines = upgraded(self.journal, requests, self._rows)
            self.exists, self.is_unmatched, self._unsaved = True, lines is None, lines or []
            self._take_in(enumerate(self._unsaved))

    def forget(self) -> None:
        """Other columns' lines stay."""
        self.exists = False
        self.is_unmatched = False  # 0.3.0 began it, with other requests or flags
        self.was_placed = False
        self.is_finished = False  # with these very rows
        self.retried = 0  # requests that failed before the job last ended
        self.unasked = 0  # results of requests that are no longer in the file
        self.models: set[str] = set()  # the names of other models, that wrote results which would be kept
        self.releases: set[str] = set()
        self._revisions: set[tuple[str, str | None]] = set()
        self._noted_flags: dict[str, Any] | None = None
        self._unsaved = []
        self._answers: dict[str, int] = {}  # where each is, in the journal or in those lines

    @property
    def other_columns(self) -> dict[str, dict[str, Any]]:
        return {into: line for into, line in self.columns.items() if into != self._into}

    def __contains__(self, key: str) -> bool:
        return key in self._answers

    def __len__(self) -> int:
        return len(self._answers)

    def answer(self, key: str) -> Answer:
        place = self._answers[key]
        return (self.journal.at(place) if self._unsaved is None else self._unsaved[place])["answer"]

    def is_other_revision(self, answer: Answer) -> bool:
        """Whether the kept results came from another revision of the same model."""
        made = _maker(answer[0]) if isinstance(answer, list) else None
        return made is not None and any(name == made[0] and revision != made[1] for name, revision in self._revisions)

    def wrote(self, output_digest: str) -> bool:
        lines = chain(self.journal, self._unsaved or ())
        return any(line.get("output") == output_digest for line in lines)

    def add(self, key: str, answer: Answer) -> None:
        offset = self.note({"key": key, "model": self._model, "answer": answer})  # which may renumber the others
        self._answers[key] = offset

    def note_finished(self) -> None:
        self.note({"finished": self._rows})

    def note(self, line: dict[str, Any]) -> int:
        if self._unsaved is not None:
            kept = self.other_columns
            others = (line for line in self.journal if line.get("into") in kept or (kept and "flags" in line))
            self.journal.replace(chain([_HEADER], self._unsaved, others))
            offsets = [offset for offset, _ in islice(self.journal.with_offsets(), 1, len(self._unsaved) + 1)]
            self._answers = {key: offsets[place] for key, place in self._answers.items()}
            self._unsaved = None
        if not (into := self._requests.into):
            return self.journal.append(line)
        if self._noted_flags != (flags := dict(self._requests.flags)):
            self.journal.append({"into": self._into, "column": into.column, "flags": flags})
            self._noted_flags = flags
        return self.journal.append({"into": self._into} | line)

    def _own_lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for offset, line in islice(self.journal.with_offsets(), 1, None):
            if self._into and "flags" in line:
                self.columns[line["into"]] = line
            if line.get("into") == self._into:
                self.exists = True
                yield offset, line

    @cached_property
    def _keys_today(self) -> dict[str, str]:
        return keys_today(self._requests) if self._is_of_first_format else {}

    def _take_in(self, lines: Iterator[tuple[int, dict[str, Any]]]) -> None:
        """A request that failed counts as done until its job has ended, and is then tried again."""
        failures: dict[str, int] = {}
        ended_failures: set[str] = set()
        for place, line in lines:
            match line:
                case {"key": str(key), "answer": str()}:
                    failures[key] = place
                case {"key": str(key), "answer": [dict(draft), *_], "model": model}:
                    key = key if key in self._keys else self._keys_today.get(key, key)
                    self.unasked += key not in self._keys
                    self.is_finished = False
                    if key in self._keys:
                        self._answers[key] = place
                        self.releases.add(draft["version"])
                        if model == self._model:
                            self._revisions.add(_maker(draft))
                        else:
                            self.models.add(draft["model"])
                case {"flags": flags}:
                    self._noted_flags = flags
                case {"placed": True}:
                    self.was_placed = True
                case {"output": _}:
                    self.is_finished = False
                case {"finished": rows}:
                    self.is_finished = rows == self._rows
                    ended_failures |= failures.keys()
                    failures.clear()
        if not self.models and (self._answers or not self.unasked):
            self._answers = {key: place for key, place in failures.items() if key in self._keys} | self._answers
        self.retried = sum(key in self._keys and key not in self._answers for key in ended_failures)


def _rows_digest(requests: RequestFile) -> str:
    """Of all that the output shows, besides the answers."""
    rows = [digest([e.key, e.id, [*e.carried.items()], e.error]) for e in requests.entries()]
    if requests.into:
        rows.append(hashlib.file_digest(requests.into.table.copy(), "sha256").hexdigest())  # type: ignore[call-overload]
    return digest(rows)


def model_digest(model: str) -> str:
    """A folder or file may have been trained again under the same name."""
    path = Path(model).expanduser()
    if not path.exists():
        return digest(model)
    weights = {file.name: file.stat() for file in (path.glob("*.safetensors") if path.is_dir() else [path])}
    return digest([str(path.resolve()), {name: (stat.st_size, stat.st_mtime_ns) for name, stat in weights.items()}])


def _maker(draft: dict[str, Any]) -> tuple[str, str | None]:
    return draft["model"], draft["revision"]
