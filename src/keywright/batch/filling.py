"""A job whose output is the user's own table. Each column that is filled is a job of its own, in one journal."""

import contextlib
import logging
import shlex
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, Self

from keywright.batch import shops
from keywright.batch.columns import named_columns
from keywright.batch.ledger import Ledger
from keywright.batch.recorders import Answer, JsonRecorder, Outcome, recorder_for
from keywright.batch.requests import Entry, Into, RequestFile
from keywright.batch.results_file import Permissions, ResultsFile, file_digest
from keywright.batch.slots import lone_slot, slot_for
from keywright.errors import InputError, KeywrightError, NoTextError
from keywright.files.atomic import replacing
from keywright.files.records import is_filled_file
from keywright.files.tables import column_key
from keywright.rules.request import REQUEST_SCHEMA, TASK_INPUTS
from keywright.rules.result import Result

_SECONDS_BETWEEN_SAVES = 30
_SHARE_SPENT_SAVING = 0.02  # at most, so that a large table is saved less often

_log = logging.getLogger(__name__)


def with_likely_flags(flags: Mapping[str, Any], into: Into) -> dict[str, Any]:
    """The flags, with what they leave unsaid. The user is told of all that is assumed."""
    columns = into.table.columns
    keys = list(map(column_key, columns))
    likely: dict[str, Any] = {}
    implied = next((task for task in ("summary", "fit") if TASK_INPUTS[task] in flags), None)
    if flags.get("task", implied or "text") == "text":
        fact_columns = shops.fact_columns(columns)
        if "prompt" in flags and "facts" not in flags and fact_columns:
            _log.info("note: the texts are held to no facts, and may invent some; name their columns with --facts")
        if "prompt" not in flags and ("facts" in flags or fact_columns):
            likely = shops.likely_request(columns, into.column)
            if "words" in flags:
                likely.pop("max_chars", None)
            likely["facts"] = shops.facts_from(fact_columns)
        implied = "text" if "prompt" in flags or likely else None
    likely["task"] = None if implied else "story"
    if flags.get("task") == "fit":
        likely["text"] = slot_for("text" if "text" in keys else into.column)
    if "keywords" in keys:
        likely["keywords"] = [slot_for(columns[keys.index("keywords")])]
    likely = {name: value for name, value in likely.items() if value and name not in flags}
    if likely:
        _log.info(f"note: assuming {' '.join(_as_flag(*item) for item in likely.items())}")
    flags = {"keywords": [], "task": implied, **likely, **flags}
    _tell_of_columns(into, flags)
    return flags


def _as_flag(name: str, value: Any) -> str:
    flag = REQUEST_SCHEMA[name].flags_for(name)[-1]
    typed = str(value[0] if isinstance(value, list) else value).replace("\n", ". ")
    return flag if value is True else f"{flag} {shlex.quote(typed)}"


def _tell_of_columns(into: Into, flags: Mapping[str, Any]) -> None:
    table = into.table
    if table.place(into.column) is None:
        _log.info(f'note: {table.source} has no column "{into.column}", so it is added after the last')
    used = {column_key(name) for name in (*named_columns(flags), into.column)}
    rules = {column_key(name): name for name, spec in REQUEST_SCHEMA.items() if spec.section == "rules"}
    for column in table.columns:
        if (key := column_key(column)) in rules and key not in used:
            flag = _as_flag(rules[key], slot_for(column))
            _log.info(f'note: the column "{column}" is yours, and sets no rule; if it should, add {flag}')


def check_output_name(path: Path, source: Path) -> None:
    if path.suffix.lower() != source.suffix.lower():
        example = source.with_stem(f"{source.stem}-filled")
        raise InputError(f"--into writes a {source.suffix} file again; name one, as in -o {shlex.quote(str(example))}")


class FilledTable(ResultsFile):
    """The original, with the journal's texts for every column. It is also saved now and then, and if the job fails."""

    def __init__(self, path: Path, requests: RequestFile, ledger: Ledger, may: Permissions, log: Path | None) -> None:
        super().__init__(path, JsonRecorder(), requests, ledger, may, grows=False)
        assert requests.into
        self._table, self._log_path = requests.into.table, log
        self._others = [found for line in ledger.other_columns.values() if (found := self._other_column(line))]
        self._has_unsaved_texts = False
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES
        if log and log.resolve() == path.resolve():
            raise InputError(f"{log} cannot be both the table and its log; choose another name for one")
        if log and is_filled_file(log) and not may.overwrite and not ledger.wrote(file_digest(log).hexdigest()):
            raise InputError(f"{log} already exists; choose another name for the log, or remove it")
        if may.overwrite and self._others and self._is_edited():  # the edits may be in the columns that are spared
            self._keep_copy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, KeywrightError):
            self._save()

    def add(self, entry: Entry, outcome: Outcome | None) -> str | None:
        failure = super().add(entry, outcome)
        self._has_unsaved_texts |= isinstance(outcome, list)
        if time.monotonic() > self._next_save:
            self._save()
        return failure

    def finish(self) -> None:
        if self._log_path:
            self._write_log(self._log_path)
        super().finish()

    def _save(self) -> None:
        start = time.monotonic()
        if self._has_unsaved_texts:
            with contextlib.suppress(OSError):  # it may be open in a spreadsheet, and the journal has everything
                self._replace()
                self._has_unsaved_texts = False
        self._next_save = start + max(_SECONDS_BETWEEN_SAVES, (time.monotonic() - start) / _SHARE_SPENT_SAVING)

    def _other_column(self, line: Mapping[str, Any]) -> RequestFile | None:
        """Its requests as the table now stands: a row that has changed has no text."""
        column, kept, requests = line["column"], 0, None
        with contextlib.suppress(InputError):  # a column that it was written from may be gone
            requests = RequestFile(self._table.source, line["flags"], Into(self._table, column))
        if requests:
            ledger = Ledger(self._path, requests, "")
            kept = sum(1 for _ in self._texts(requests, ledger))
            if not kept and not ledger.unasked:
                return None
        if not kept and is_filled_file(self._path) and not self._may.overwrite:
            raise InputError(
                f'{self._path} has texts in "{column}" that fit no row of {self._table.source}; choose another name, '
                "or pass --overwrite"
            )
        if requests:
            rest = f"; its own command writes the other {requests.count - kept:,}" * (kept < requests.count)
            _log.info(f'keeping {kept:,} text{"s" * (kept != 1)} in "{column}"{rest}')
        return requests

    def _failure(self, entry: Entry, answer: Answer) -> str | None:
        if isinstance(answer, str):
            return answer
        try:
            _cell(self._requests, entry, answer[0])
        except InputError as error:
            return str(error)
        return None

    def _write(self, file: BinaryIO) -> None:
        jobs = [*((other, Ledger(self._path, other, "")) for other in self._others), (self._requests, self._ledger)]
        by_column = {requests.into.column: self._texts(requests, ledger) for requests, ledger in jobs if requests.into}
        order = [line["column"] for line in self._ledger.columns.values()]
        self._table.write(file, {column: by_column[column] for column in (*order, *by_column) if column in by_column})

    def _texts(self, requests: RequestFile, ledger: Ledger) -> Iterator[tuple[int, str]]:
        for entry in requests.entries():
            if entry.key in ledger and not isinstance(answer := ledger.answer(entry.key), str):
                with contextlib.suppress(InputError):  # which `add` reports
                    yield entry.number, _cell(requests, entry, answer[0])

    def _write_log(self, path: Path) -> None:
        def outcome(answer: Answer) -> Outcome:
            return NoTextError(answer) if isinstance(answer, str) else list(map(Result.from_dict, answer))

        recorder = recorder_for(self._requests, path.suffix.lower())
        with replacing(path) as partial:
            with partial.open("wb") as file:
                recorder.write(file, (recorder.rows(entry, outcome(answer)) for entry, answer in self._answered()))
            self._ledger.note({"output": file_digest(partial).hexdigest()})


def _cell(requests: RequestFile, entry: Entry, draft: Mapping[str, Any]) -> str:
    assert requests.into
    table, column, _ = requests.into
    place = table.place(name) if (name := lone_slot(requests.flags.get("text"))) else None
    return table.cell(column, draft["text"], "" if place is None else entry.carried[table.columns[place]])
