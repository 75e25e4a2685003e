"""Where results go, and whether a job goes on from what is there."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from keywright.batch.filling import FilledTable, check_output_name
from keywright.batch.ledger import Ledger
from keywright.batch.recorders import JsonRecorder, Outcome, recorder_for
from keywright.batch.requests import Entry, RequestFile
from keywright.batch.results_file import Permissions, ResultsFile
from keywright.errors import InputError, KeywrightError
from keywright.files.lock import locked
from keywright.files.records import is_filled_file, open_output, refuse_replacing
from keywright.files.sheets import MAX_WORKBOOK_ROWS, SHEET_SUFFIXES
from keywright.files.tables import OTHER_SPREADSHEETS
from keywright.version import __version__

_log = logging.getLogger(__name__)


class Output(Protocol):
    def has(self, entry: Entry) -> bool:
        """Whether an earlier run answered it."""

    def add(self, entry: Entry, outcome: Outcome | None) -> str | None:
        """Called for every entry in order, with None for those that it has. Says why the entry has no text, if so."""

    def finish(self) -> None: ...


@contextlib.contextmanager
def open_results(
    name: str, requests: RequestFile, model: str, inputs: Sequence[str], may: Permissions, log: str | None = None
) -> Iterator[Output]:
    """`inputs` are the names of all the files that the job reads. A table that is filled may have a `log` too."""
    path, suffix = Path(name), Path(name).suffix.lower()
    if requests.into:
        check_output_name(path, Path(requests.name))
    elif name == "-" or (path.exists() and not path.is_file()):
        with open_output(name, may.overwrite, requests.name) as write:
            yield _Stream(write)
        return
    if log_name := log if requests.into else name:
        _check_log_name(Path(log_name), requests)
    for output in filter(None, (name, log)):
        if not (folder := Path(output).parent).is_dir():
            raise InputError(f"cannot write {output}: there is no folder {folder}; make it, or choose another place")
        refuse_replacing(Path(output), inputs)
    if path.is_symlink():
        path = path.resolve()
    with locked(path, f"another batch is writing {path}; wait for it, or choose another name"):
        ledger = Ledger(path, requests, model)
        _take_up(path, ledger, may)
        if requests.into:
            with FilledTable(path, requests, ledger, may, Path(log) if log else None) as filled:
                _tell_what_is_kept(path, ledger, requests)
                yield filled
        else:
            _tell_what_is_kept(path, ledger, requests)
            yield ResultsFile(path, recorder_for(requests, suffix), requests, ledger, may, grows=suffix != ".xlsx")


def _check_log_name(path: Path, requests: RequestFile) -> None:
    if (suffix := path.suffix.lower()) in (*OTHER_SPREADSHEETS, ".xlsm"):
        raise InputError(f"cannot write {suffix} files; end the name in .jsonl, {', '.join(SHEET_SUFFIXES)}")
    if suffix == ".xlsx" and requests.most_results > MAX_WORKBOOK_ROWS:
        raise InputError(f"a sheet holds at most {MAX_WORKBOOK_ROWS:,} rows; write a .csv file instead")


def _take_up(path: Path, ledger: Ledger, may: Permissions) -> None:
    """Decide whether to go on from what is there, to start afresh or to refuse."""
    anew = "choose another name, or pass --overwrite"
    if not ledger.exists:
        obstacle = is_filled_file(path) and not ledger.other_columns and f"already exists; {anew}"
    elif ledger.is_unmatched:
        obstacle = (
            "was begun by Keywright 0.3.0 with other requests or other flags. Run it once with those, and mend rows "
            f"after that; or {anew}"
        )
    elif ledger.unasked and not len(ledger):
        obstacle = f"was made with other requests or other flags, and none of its results would be kept; {anew}"
    elif ledger.models and not may.mix_models:
        obstacle = (
            f"was made with another model ({', '.join(sorted(ledger.models))}). Name that one with --model, or pass "
            "--mix-models to keep its results and go on with this one, or --overwrite to start again"
        )
    else:
        obstacle = ""
    was_removed = ledger.was_placed and not is_filled_file(path)  # which makes room for another job
    if obstacle and not may.overwrite and not was_removed:
        raise InputError(f"{path} {obstacle}")
    if obstacle or (may.overwrite and ledger.is_finished):
        ledger.forget()


def _tell_what_is_kept(path: Path, ledger: Ledger, requests: RequestFile) -> None:
    if not len(ledger):
        return
    if ledger.was_placed and not is_filled_file(path):
        _log.info(f"{path} is gone, and is written again from {ledger.journal.path}; remove that to start afresh")
    elif ledger.is_finished and len(ledger) == requests.count:
        _log.info("this job was already done; pass --overwrite to write every text again")
        return
    earlier = ", ".join(sorted(ledger.releases - {__version__}))
    _log.info(
        f"keeping {len(ledger):,} finished request{'s' * (len(ledger) > 1)}"
        + f", some from Keywright {earlier}" * bool(earlier)
        + f", and trying again {ledger.retried:,} that failed" * bool(ledger.retried)
    )
    if ledger.unasked:
        _log.info(f"{ledger.unasked:,} earlier results answer none of these requests, and stay only in the journal")


class _Stream:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write

    def has(self, entry: Entry) -> bool:
        return False

    def add(self, entry: Entry, outcome: Outcome | None) -> str | None:
        assert outcome is not None
        recorder = JsonRecorder()
        self._write(recorder.encode(recorder.rows(entry, outcome)).decode())
        return str(outcome) if isinstance(outcome, KeywrightError) else None

    def finish(self) -> None:
        pass
