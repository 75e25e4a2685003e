"""The shell command that repeats a request."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from keywright.errors import InputError
from keywright.rules.parsing import parse_keyword
from keywright.rules.request import Keyword, Request

_COMMANDS = {"story": "story", "summary": "summarize", "text": "write"}
_FLAGS = {"prompt": "--about", "n": "-n"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def shell_command(request: Request, model: str | None = None, device: str | None = None) -> str:
    """For a POSIX shell. What flags cannot say exactly is piped to `batch` as JSON."""
    record = _record(request)
    server_flags = [*_flag("model", model), *_flag("device", device)]
    if not _fits_flags(request):
        return _pipe(json.dumps(record), ["batch", "-", *server_flags])

    arguments = [_COMMANDS[record.pop("task", "story")]]
    if request.task == "text":
        arguments.append(record.pop("prompt"))
    if document := record.pop("document", None):
        arguments.append("-")
    del record["keywords"]
    arguments += map(_typed, request.keywords)
    arguments += [part for name, value in record.items() for part in _flag(name, value)]
    return _pipe(document, [*arguments, *server_flags])


def _record(request: Request) -> dict[str, Any]:
    """The fields that shape the text and differ from their defaults."""
    record = _changed(request) | request.decoding.given() | request.perturbation.given()
    record["keywords"] = list(map(_changed, request.keywords))
    return {
        name: value for name, value in record.items() if name not in ("id", "reference", "decoding", "perturbation")
    }


def _changed(item: Request | Keyword) -> dict[str, Any]:
    return {field.name: value for field in fields(item) if (value := getattr(item, field.name)) != field.default}


def _fits_flags(request: Request) -> bool:
    arguments = [*(keyword.text for keyword in request.keywords), *request.avoid, request.prompt, request.begin]
    return (
        all(map(_can_be_typed, request.keywords))
        and not any(text.startswith("-") for text in arguments if text)
        and not any(_CONTROL.search(text) for text in [*arguments, request.document] if text)  # a terminal obeys them
        and not any(re.search('[,"]', word) for word in request.avoid)
        and not (request.document or "").startswith(("\ufeff", "%PDF-", "{\\rtf"))
        and not (request.prompt if request.task == "summary" else request.allow_new)
    )


def _can_be_typed(keyword: Keyword) -> bool:
    try:
        return parse_keyword(_typed(keyword)) == keyword
    except InputError:
        return False


def _typed(keyword: Keyword) -> str:
    if keyword.position is None:
        return keyword.text
    low, high = keyword.position
    return f"{keyword.text}@{low}" if high == low + 10 else f"{keyword.text}@{low}-{high}"


def _flag(name: str, value: Any) -> Iterator[str]:
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if name == "avoid":
        yield from (part for word in value for part in (flag, word))
    elif name == "words":
        yield from (flag, f"{value[0]}-{value[1]}")
    elif value is True:
        yield flag
    elif value is not None:
        yield from (flag, str(value))


def _pipe(text: str | None, arguments: list[str]) -> str:
    command = shlex.join(["keywright", *arguments])
    return command if text is None else f"printf %s {shlex.quote(text)} | {command}"
