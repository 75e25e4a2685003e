"""The shell command that repeats a request."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from keywright.errors import InputError
from keywright.files.documents import document_text
from keywright.files.word_lists import split_list
from keywright.rules.request import REQUEST_SCHEMA, TASK_INPUTS, Keyword, Request, parse_keyword

_COMMANDS = {"story": "story", "summary": "summarize", "text": "write", "fit": "fit"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def shell_command(request: Request, **server: str | None) -> str:
    """For a POSIX shell, with the `server`'s own flags. What flags cannot say exactly is piped to `batch` as JSON."""
    record = replace(request, id=None, reference=None).to_dict()
    server_flags = [part for name, value in server.items() if value for part in (f"--{name.replace('_', '-')}", value)]
    flagged = {name: value for name, value in record.items() if name not in ("task", "keywords")}
    task_input = flagged.pop(TASK_INPUTS.get(request.task, ""), None)
    piped = None if request.task == "text" else task_input
    if not _fits_flags(request, flagged, piped):
        return _pipe(json.dumps(record), ["batch", "-", *server_flags])
    arguments = ["-" if piped else task_input] if task_input else []
    arguments += map(_typed, request.keywords)
    arguments += [part for name, value in flagged.items() for part in _flag(name, value)]
    return _pipe(piped, [_COMMANDS[request.task], *arguments, *server_flags])


def _fits_flags(request: Request, flagged: dict[str, Any], piped: str | None) -> bool:
    items = [item for name, value in flagged.items() if REQUEST_SCHEMA[name].is_list for item in value]
    texts = [*items, *flagged.values(), request.prompt, *(keyword.text for keyword in request.keywords)]
    arguments = [text for text in texts if isinstance(text, str)]
    return (
        all(_comes_back(parse_keyword, _typed(keyword), keyword) for keyword in request.keywords)
        and all(REQUEST_SCHEMA[name].section or (name, request.task) == ("prompt", "story") for name in flagged)
        and all(_comes_back(split_list, item, [item]) for item in items)
        and not any(text.startswith("-") for text in arguments)
        and not any(map(_CONTROL.search, [*arguments, piped or ""]))  # a terminal obeys them
        and (piped is None or _comes_back(lambda text: document_text(text.encode(), "-"), piped, piped))
    )


def _comes_back(read: Callable[[str], Any], typed: str, meant: Any) -> bool:
    try:
        return read(typed) == meant
    except InputError:
        return False


def _typed(keyword: Keyword) -> str:
    if keyword.position is None:
        return keyword.text
    low, high = keyword.position
    return f"{keyword.text}@{low}" if high == low + 10 else f"{keyword.text}@{low}-{high}"


def _flag(name: str, value: Any) -> Iterator[str]:
    spec = REQUEST_SCHEMA[name]
    flag = spec.flags_for(name)[0]
    if spec.is_list:
        yield from (part for item in value for part in (flag, item))
    elif value is True:
        yield flag
    else:
        yield from (flag, "-".join(map(str, value)) if isinstance(value, list) else str(value))


def _pipe(text: str | None, arguments: list[str]) -> str:
    command = shlex.join(["keywright", *arguments])
    return command if text is None else f"printf %s {shlex.quote(text)} | {command}"
