"""Where results go. A file's go first into its journal, so that the same job can take up where it stopped."""

import contextlib
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from keywright.batch.journal import Journal
from keywright.batch.layouts import JsonLayout, Layout, Outcome, SheetLayout
from keywright.batch.requests import OTHER_SPREADSHEETS, Entry, RequestFile
from keywright.errors import InputError, KeywrightError
from keywright.files.records import open_output
from keywright.files.sheets import MAX_WORKBOOK_ROWS, SHEET_SUFFIXES, write_sheet


class Output(ABC):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.done = 0  # requests, with those of earlier runs
        self.failed = 0

    def add(self, entry: Entry, outcome: Outcome) -> None:
        failed = isinstance(outcome, KeywrightError)
        self._write(self._layout.rows(entry, outcome), failed)
        self.done += 1
        self.failed += failed

    def finish(self) -> None:  # noqa: B027
        """Called once every request has been added."""

    @abstractmethod
    def _write(self, rows: list[Any], failed: bool) -> None: ...


@contextlib.contextmanager
def open_results(name: str, requests: RequestFile, job: dict[str, str], overwrite: bool) -> Iterator[Output]:
    """`job` says what the results are made from: each key names a part, such as "other flags", as a refusal would."""
    path, suffix = Path(name), Path(name).suffix.lower()
    if name == "-" or (path.exists() and not path.is_file()):
        with open_output(name, overwrite, requests.name) as write:
            yield _Stream(write)
        return
    if suffix in (*OTHER_SPREADSHEETS, ".xlsm"):
        raise InputError(f"cannot write {suffix} files; end the name in .jsonl, {', '.join(SHEET_SUFFIXES)}")
    if requests.name != "-" and path.exists() and path.samefile(requests.name):
        raise InputError(f"{name} is the file being read; choose another name for the output")
    if suffix == ".xlsx" and requests.most_results > MAX_WORKBOOK_ROWS:
        raise InputError(f"a sheet holds at most {MAX_WORKBOOK_ROWS:,} rows; write a .csv file instead")
    layout = SheetLayout(requests, suffix) if suffix in SHEET_SUFFIXES else JsonLayout()
    if path.is_symlink():
        path = path.resolve()
    with _locked(path):
        output = (_Workbook if suffix == ".xlsx" else _GrowingFile)(path, layout, job)
        output.take_up(requests.count, overwrite)
        yield output


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}; make it, or choose another place")
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another batch is writing {path}; wait for it, or choose another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
    try:
        yield
    finally:
        lock.release()


class _Stream(Output):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__(JsonLayout())
        self._print = write

    def _write(self, rows: list[Any], failed: bool) -> None:
        self._print(self._layout.encode(rows).decode())


class _JournaledFile(Output):
    def __init__(self, path: Path, layout: Layout, job: dict[str, str]) -> None:
        super().__init__(layout)
        self._path = path
        self._job = job
        self._journal = Journal(path)

    def take_up(self, total: int, overwrite: bool) -> None:
        """Go on from an earlier run of this job. Anything else that is there is replaced only with `overwrite`."""
        earlier = self._journal.job()
        if not self._holds_work(earlier is not None):
            return
        if earlier is None:
            obstacle = "already exists"
        elif changed := [part for part in self._job if earlier.get(part) != self._job[part]]:
            obstacle = f"was made with {' and '.join(changed)}"
        else:
            outcomes = (record["failed"] for record in self._journal.records() if "rows" in record)
            for failed in outcomes:
                self.done += 1
                self.failed += failed
            if overwrite and self.done == total and self._is_filled():
                self.done = self.failed = 0
                return
            if self._catch_up(finished=self.done == total):
                return
            self.done = self.failed = 0
            obstacle = "has been changed since this job wrote it"
        if not overwrite:
            raise InputError(f"{self._path} {obstacle}; choose another name, or pass --overwrite")

    def _write(self, rows: list[Any], failed: bool) -> None:
        if not self.done:  # what the file held has stayed until there is something to put in its place
            self._clear()
            self._journal.begin(self._job)
        self._journal.add({"rows": rows, "failed": failed})

    def _is_filled(self) -> bool:
        return self._path.exists() and self._path.stat().st_size > 0

    @abstractmethod
    def _clear(self) -> None: ...

    @abstractmethod
    def _holds_work(self, has_journal: bool) -> bool:
        """False once the user has removed the results, which asks for a fresh start."""

    @abstractmethod
    def _catch_up(self, finished: bool) -> bool:
        """Make the file agree with the journal, or say that it holds something else."""


class _GrowingFile(_JournaledFile):
    """JSON Lines, CSV or TSV: always the beginning of what the journal holds."""

    def _write(self, rows: list[Any], failed: bool) -> None:
        super()._write(rows, failed)
        with self._path.open("ab") as file:
            file.write((b"" if self.done else self._layout.opening()) + self._layout.encode(rows))

    def _clear(self) -> None:
        self._path.write_bytes(b"")

    def _holds_work(self, has_journal: bool) -> bool:
        return self._is_filled()

    def _catch_up(self, finished: bool) -> bool:
        with self._path.open("r+b") as file:
            for number, record in enumerate(self._journal.records()):
                expected = (b"" if number else self._layout.opening()) + self._layout.encode(record["rows"])
                found = file.read(len(expected))
                if not expected.startswith(found):
                    return False
                file.write(expected[len(found) :])
            end = file.tell()
            if surplus := file.readline():
                if finished or not self.done or surplus.endswith(b"\n"):
                    return False
                file.truncate(end)  # a torn line
        return True


class _Workbook(_JournaledFile):
    """An xlsx file cannot grow, so it is made from the journal at the end, and the journal notes its digest."""

    _layout: SheetLayout

    def finish(self) -> None:
        if self._is_filled():
            if self._catch_up(finished=True):
                return
            raise InputError(f"another {self._path} appeared while this job ran; move it, and run this again")
        rows = (row for record in self._journal.records() for row in record.get("rows", ()))
        write_sheet(self._ready, self._layout.header, rows)
        self._journal.add({"workbook": _digest(self._ready)})
        self._ready.replace(self._path)

    @property
    def _ready(self) -> Path:
        return self._path.with_name(f".{self._path.stem}.ready.xlsx")

    def _clear(self) -> None:
        self._path.unlink(missing_ok=True)

    def _holds_work(self, has_journal: bool) -> bool:
        return self._is_filled() or (has_journal and (self._ready.exists() or not self._noted_digests()))

    def _catch_up(self, finished: bool) -> bool:
        return not self._is_filled() or _digest(self._path) in self._noted_digests()

    def _noted_digests(self) -> list[str]:
        return [record["workbook"] for record in self._journal.records() if "workbook" in record]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
