"""The work that needs the model. It all blocks, so it runs on the writing queue's one thread."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from keywright.engines.defaults import DEFAULT_MODEL, default_local_model
from keywright.engines.remote.endpoint import EndpointError
from keywright.errors import KeywrightError
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.result import Result, Step
from keywright.web.command import shell_command
from keywright.web.judging import SourcedText
from keywright.web.queueing import JobQueue, Report
from keywright.web.replies import Refusal
from keywright.web.worksheets import Order
from keywright.writer import Writer

_log = logging.getLogger(__name__)
_MOST_WAITING = 64
MOST_ROWS = 32  # of a spreadsheet, in one turn


@dataclass(frozen=True)
class ModelFlags:
    """What the writer was made with, for the command that repeats a draft."""

    model: str | None = None
    device: str | None = None
    endpoint: str | None = None  # with no login in it
    local_model: str | None = None


class Desk:
    """A writer and the lines of work around it. If `shared`, clients are told no local path or endpoint."""

    def __init__(self, writer: Writer, queue: int, flags: ModelFlags | None = None, shared: bool = False) -> None:
        self.state: Literal["absent", "loading", "ready", "failed"] = "loading"
        self.writing = JobQueue(queue)
        # Apart, so that a keystroke's check waits for no text, no file and no one slow check.
        self.checking = JobQueue(_MOST_WAITING, threads=4)
        self.filing = JobQueue(_MOST_WAITING)
        self._writer = writer
        self._flags = flags or ModelFlags()
        self._shared = shared
        if self._flags.model is None and writer.model_name == DEFAULT_MODEL:
            from keywright.engines.presence import is_on_machine

            if not is_on_machine(DEFAULT_MODEL):  # nobody named it, and a user of a chat window will never need it
                self.state = "absent"

    @property
    def model_name(self) -> str:
        return self._shown(self._writer.model_name)

    @property
    def is_local(self) -> bool:
        return self._writer.is_local

    def close(self) -> None:
        for queue in (self.writing, self.checking, self.filing):
            queue.close()

    def warm(self) -> None:
        try:
            if self.state != "absent":
                self._load()
        except Refusal:
            pass  # the next request tries again, and is told
        except Exception:
            _log.exception("the model could not be loaded")

    def write(self, plan: Plan, report: Report) -> None:
        def progress(step: Step) -> None:
            report("progress", asdict(step))

        report("loading", {})
        with self._model() as public:
            progress(Step(1, "", 0.0))
            for number, result in enumerate(self._writer.run(plan, progress)):
                if number == 0:
                    report("command", {"command": self.command(replace(plan.request, seed=result.seed))})
                report("result", self._record(result, public))

    def rows_at_once(self) -> int:
        return min(self._writer.parallel, MOST_ROWS)

    def write_rows(self, requests: list[dict[str, Any]], report: Report) -> None:
        """A spreadsheet's requests, side by side. Each has a "row" event, in order, with its results or its error."""
        with self._model() as public:
            for outcome in self._writer.run_many(requests, progress=lambda _: report("progress", {})):
                if isinstance(outcome, KeywrightError):
                    report("row", {"error": public(str(outcome))})
                else:
                    report("row", {"results": [self._record(result, public) for result in outcome]})

    def _record(self, result: Result, public: Callable[[str], str]) -> dict[str, Any]:
        notes, written_by = tuple(map(public, result.notes)), tuple(map(public, result.written_by))
        return replace(result, model=self._shown(result.model), notes=notes, written_by=written_by).to_dict()

    def reword(self, plan: Plan, offset: int) -> list[str]:
        with self._model():
            return self._writer.rewordings(plan, offset)

    def test(self, sourced: SourcedText) -> dict[str, Any]:
        options = replace(sourced.request, task="story", text=None, document=None, facts=None).to_dict()
        with self._model():
            return self._writer.check(sourced.text, source=sourced.source, **options).to_dict()

    def worksheet(self, order: Order, report: Report) -> None:
        wanted = order.wanted
        with self._model() if wanted.needs_model else contextlib.nullcontext():
            aids = self._writer.study_aids(
                wanted.texts,
                glossary=wanted.glossary or False,
                questions=wanted.questions,
                progress=lambda: report("progress", {}),
                **wanted.reader.to_dict(),
            )
        report("result", order.answer(aids))

    def command(self, request: Request) -> str:
        flags = self._flags
        return shell_command(
            request,
            endpoint="URL" if flags.endpoint and self._shared else flags.endpoint,
            model=flags.model if flags.endpoint and not self._shared else self._from_anywhere(flags.model),
            local_model=self._from_anywhere(flags.local_model),
            device=flags.device,
        )

    def _from_anywhere(self, model: str | None) -> str | None:
        if model and (path := _local_path(model)):
            return path.name if self._shared else str(path)
        return model

    @contextlib.contextmanager
    def _model(self) -> Iterator[Callable[[str], str]]:
        """Load the model, and give the function that makes a message about it fit for a client."""
        name, local = self._load(), self._flags.local_model or default_local_model()

        def public(message: str) -> str:
            return message.replace(name, self._shown(name)).replace(local, self._shown(local))

        try:
            yield public
        except EndpointError as error:
            _log.error("%s", error)
            message = "the model cannot answer now; the server's terminal says why" if self._shared else str(error)
            raise Refusal(503, message) from error
        except KeywrightError as error:
            raise Refusal.of(error, public(str(error))) from error

    def _load(self) -> str:
        """The model's name. A failure here is the server's, and may name any of its folders."""
        name = None
        if self.state == "absent":
            self.state = "loading"
        try:
            name = self._writer.load().name
        except KeywrightError as error:
            _log.error("the model could not be loaded: %s", error)
            reason = "the server's terminal says why" if self._shared else error
            raise Refusal(503, f"the model could not be loaded: {reason}") from error
        finally:
            self.state = "failed" if name is None else "ready"
        return name

    def _shown(self, model: str) -> str:
        path = _local_path(model)
        return path.name if path and self._shared else model


def _local_path(model: str) -> Path | None:
    path = Path(model).expanduser()
    return path.resolve() if path.is_absolute() or path.exists() else None
