"""The work behind each call. It all blocks, so it runs on a queue's thread."""

import contextlib
import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from keywright.errors import InputError, KeywrightError, ModelError
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.request import Request, Task
from keywright.rules.result import Step
from keywright.web.command import shell_command
from keywright.web.queueing import Report
from keywright.web.replies import Refusal
from keywright.writer import Writer

_log = logging.getLogger(__name__)


def feasible_request(body: bytes) -> Request:
    request = parse_request(_json(body))
    plan(request)
    return request


def judge(body: bytes) -> dict[str, Any]:
    """Whether the body's `text` meets its request or, if it has none, whether any text can."""
    record = _json(body)
    text = record.pop("text", None) if isinstance(record, dict) else None
    request = parse_request(record)
    if isinstance(text, str):
        return Rules(request).check(text).to_dict()
    if text is not None:
        raise InputError('"text" is the text to check, and must be a string')
    try:
        return {"feasible": True, "words": plan(request).lengths}
    except InputError as error:
        return {"feasible": False, **Refusal.of(error).record}


class Desk:
    """A writer, and the `model` and `device` flags that chose it. If `shared`, clients are told no local path."""

    def __init__(self, writer: Writer, model: str | None, device: str | None, shared: bool) -> None:
        self.state: Literal["loading", "ready", "failed"] = "loading"  # of the story model
        self._writer = writer
        self._model = model
        self._device = device
        self._shared = shared

    def warm(self) -> None:
        try:
            with self._loading():
                self._load("story")
        except Refusal:
            pass  # the next request tries again, and is told
        except Exception:
            _log.exception("the model could not be loaded")

    def write(self, request: Request, report: Report) -> None:
        def progress(step: Step) -> None:
            report("progress", asdict(step))

        report("loading", {})
        with self._loading():
            name = self._load(request.task)
            drafts = self._writer.run(request, progress=progress)  # it may choose, and load, another model
        shown = self._shown(name)
        progress(Step(1, "", 0.0))
        try:
            for number, result in enumerate(drafts):
                if number == 0:
                    report("command", {"command": self._command(replace(request, seed=result.seed))})
                notes = tuple(note.replace(name, shown) for note in result.notes)
                report("result", replace(result, model=self._shown(result.model), notes=notes).to_dict())
        except KeywrightError as error:
            status = 422 if isinstance(error, InputError | ModelError) else 500
            keywords = error.keywords if isinstance(error, InputError) else ()
            raise Refusal(status, str(error).replace(name, shown), keywords) from error

    @contextlib.contextmanager
    def _loading(self) -> Iterator[None]:
        """The request is known to be sound, so a failure here is the server's, and may name any of its folders."""
        try:
            yield
        except KeywrightError as error:
            _log.error("the model could not be loaded: %s", error)
            reason = "the server's terminal says why" if self._shared else error
            raise Refusal(503, f"the model could not be loaded: {reason}") from error

    def _load(self, task: Task) -> str:
        """The model's name."""
        name = None
        try:
            name = self._writer.model_for(task).name
        finally:
            if task == "story":
                self.state = "failed" if name is None else "ready"
        return name

    def _command(self, request: Request) -> str:
        model = self._model
        if model and (folder := _folder(model)):
            model = folder.name if self._shared else str(folder)
        return shell_command(request, model, self._device)

    def _shown(self, model: str) -> str:
        folder = _folder(model)
        return folder.name if folder and self._shared else model


def _folder(model: str) -> Path | None:
    path = Path(model).expanduser()
    return path.resolve() if path.is_absolute() or path.is_dir() else None


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        example = '{"keywords": ["violin"]}'
        raise Refusal(400, f"the body is not valid JSON ({error}); send one object, such as {example}") from None
