"""Where results go. A file's go first into its journal, so that no finished request is ever done twice."""

import contextlib
import hashlib
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, Protocol

from keywright.batch.layouts import JsonLayout, Layout, Outcome, SheetLayout
from keywright.batch.ledger import Ledger
from keywright.batch.requests import Entry, RequestFile
from keywright.errors import InputError, KeywrightError
from keywright.files.atomic import replacing
from keywright.files.lock import locked
from keywright.files.records import open_output, refuse_replacing
from keywright.files.sheets import MAX_WORKBOOK_ROWS, SHEET_SUFFIXES, write_rows
from keywright.files.tables import OTHER_SPREADSHEETS
from keywright.version import __version__

_log = logging.getLogger(__name__)


class Output(Protocol):
    def has(self, entry: Entry) -> bool:
        """Whether an earlier run answered it."""

    def add(self, entry: Entry, outcome: Outcome | None) -> bool:
        """Called for every entry in order, with None for those that it has. Says whether the entry has a text."""

    def finish(self) -> None: ...


@contextlib.contextmanager
def open_results(
    name: str, requests: RequestFile, model: str, inputs: Iterable[str], overwrite: bool, mix_models: bool
) -> Iterator[Output]:
    """`inputs` are the names of all the files that the job reads."""
    path, suffix = Path(name), Path(name).suffix.lower()
    if name == "-" or (path.exists() and not path.is_file()):
        with open_output(name, overwrite, requests.name) as write:
            yield _Stream(write)
        return
    if suffix in (*OTHER_SPREADSHEETS, ".xlsm"):
        raise InputError(f"cannot write {suffix} files; end the name in .jsonl, {', '.join(SHEET_SUFFIXES)}")
    if suffix == ".xlsx" and requests.most_results > MAX_WORKBOOK_ROWS:
        raise InputError(f"a sheet holds at most {MAX_WORKBOOK_ROWS:,} rows; write a .csv file instead")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}; make it, or choose another place")
    refuse_replacing(path, inputs)
    layout = SheetLayout(requests, suffix) if suffix in SHEET_SUFFIXES else JsonLayout()
    if path.is_symlink():
        path = path.resolve()
    with locked(path, f"another batch is writing {path}; wait for it, or choose another name"):
        ledger = Ledger(path, requests, model)
        _take_up(path, ledger, overwrite, mix_models)
        yield _File(path, suffix, layout, requests, ledger, overwrite, mix_models)


def _take_up(path: Path, ledger: Ledger, overwrite: bool, mix_models: bool) -> None:
    """Decide whether to go on from what is there, to start afresh or to refuse."""
    anew = "choose another name, or pass --overwrite"
    if ledger.was_placed and not _is_filled(path):  # removing the results asks for a fresh start
        return ledger.forget()
    if not ledger.exists:
        obstacle = _is_filled(path) and f"already exists; {anew}"
    elif ledger.is_unmatched:
        obstacle = (
            "was begun by Keywright 0.3.0 with other requests or other flags. Run it once with those, and mend rows "
            f"after that; or {anew}"
        )
    elif ledger.unasked and not len(ledger):
        obstacle = f"was made with other requests or other flags, and none of its results would be kept; {anew}"
    elif ledger.models and not mix_models:
        obstacle = (
            f"was made with another model ({', '.join(sorted(ledger.models))}). Name that one with --model, or pass "
            "--mix-models to keep its results and go on with this one, or --overwrite to start again"
        )
    else:
        obstacle = ""
    if obstacle and not overwrite:
        raise InputError(f"{path} {obstacle}")
    if obstacle or (overwrite and ledger.is_finished):
        ledger.forget()
    elif ledger.is_finished:
        _log.info("this job was already done; pass --overwrite to do it again")
    elif len(ledger):
        earlier = ", ".join(sorted(ledger.releases - {__version__}))
        _log.info(f"keeping {len(ledger):,} finished requests" + f", some from Keywright {earlier}" * bool(earlier))
        if ledger.unasked:
            _log.info(f"{ledger.unasked:,} earlier results answer none of these requests, and stay only in the journal")
    return None


class _Stream:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write

    def has(self, entry: Entry) -> bool:
        return False

    def add(self, entry: Entry, outcome: Outcome | None) -> bool:
        assert outcome is not None
        layout = JsonLayout()
        self._write(layout.encode(layout.rows(entry, outcome)).decode())
        return not isinstance(outcome, KeywrightError)

    def finish(self) -> None:
        pass


class _File:
    """It is written from the journal once that loses none of its rows, and then grows. An xlsx file cannot grow."""

    def __init__(
        self,
        path: Path,
        suffix: str,
        layout: Layout,
        requests: RequestFile,
        ledger: Ledger,
        overwrite: bool,
        mix_models: bool,
    ) -> None:
        self._path, self._is_workbook = path, suffix == ".xlsx"
        self._layout, self._requests, self._ledger = layout, requests, ledger
        self._overwrite, self._mix_models = overwrite, mix_models
        self._kept = {entry.key for entry in requests.entries() if entry.key in ledger}
        self._kept_ahead = len(self._kept)
        self._is_stale = not ledger.is_finished
        self._added = 0
        self._written: Any = None  # the running digest of the file, once this run has written it

    def has(self, entry: Entry) -> bool:
        return entry.key in self._kept

    def add(self, entry: Entry, outcome: Outcome | None) -> bool:
        self._added += 1
        if outcome is None:
            self._kept_ahead -= 1
            return isinstance(self._ledger.answer(entry.key), list)
        answer = self._layout.answer(outcome)
        if self._ledger.is_other_revision(answer) and not self._mix_models:
            raise InputError(
                f"{self._path} was made with another revision of this model; pass --mix-models to keep its results and "
                "go on, or remove it and its journal to start again"
            )
        if entry.key:
            self._ledger.add(entry.key, answer)
        self._is_stale |= isinstance(answer, list)
        if self._written is not None:
            self._append(self._layout.encode(self._layout.placed(entry, answer)))
        elif self._is_stale and not self._kept_ahead and not self._is_workbook:
            self._replace()
        return isinstance(answer, list)

    def finish(self) -> None:
        if self._is_stale and self._written is None:
            self._replace()
        self._ledger.note_finished()

    def _append(self, content: bytes) -> None:
        self._written.update(content)
        self._ledger.note({"output": self._written.hexdigest()})
        with self._path.open("ab") as file:
            file.write(content)

    def _replace(self) -> None:
        entries = islice(self._requests.entries(), self._added)
        placed = (self._layout.placed(entry, entry.error or self._ledger.answer(entry.key)) for entry in entries)
        with replacing(self._path) as partial:
            with partial.open("wb") as file:
                if self._is_workbook and isinstance(self._layout, SheetLayout):
                    write_rows(file, ".xlsx", self._layout.header, (row for rows in placed for row in rows))
                else:
                    file.write(self._layout.opening())
                    file.writelines(map(self._layout.encode, placed))
            self._written = _digest(partial)
            self._ledger.note({"output": self._written.hexdigest()})
            self._keep_changes(partial)
        self._ledger.note({"placed": True})

    def _keep_changes(self, successor: Path) -> None:
        """A file that is not as this job left it may hold a user's edits."""
        path = self._path
        if self._overwrite or not _is_filled(path) or self._ledger.wrote(_digest(path).hexdigest()):
            return
        if not _opens_with(successor, path):
            names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
            copy = shutil.copy2(path, next(name for name in names if not name.exists()))
            _log.warning(f"note: {path} had been saved by another program or release, and that copy is now {copy}")


def _is_filled(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _digest(path: Path) -> Any:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _opens_with(path: Path, opening: Path) -> bool:
    with path.open("rb") as whole, opening.open("rb") as part:
        return all(whole.read(len(block)) == block for block in iter(lambda: part.read(2**16), b""))
