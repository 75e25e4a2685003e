"""Turning what users type or store into a checked `Request`."""

from collections.abc import Mapping
from typing import Any

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules.kinds import shown
from keywright.rules.regions import kept_regions
from keywright.rules.request import REQUEST_SCHEMA, TASK_INPUTS, Request
from keywright.rules.request import parse_keyword as parse_keyword
from keywright.rules.schema import from_values, reject_unknown

REQUEST_FIELDS = tuple(REQUEST_SCHEMA)
_NEEDS = {
    "summary": 'a summary needs a "document"',
    "text": 'the task "text" needs a "prompt" that says what to write',
    "fit": 'the task "fit" needs a "text" to change',
}


def parse_request(record: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Request:
    """Check a request's fields. A field set to None counts as absent."""
    if not isinstance(record, Mapping):
        raise InputError(f'a request is an object such as {{"keywords": ["violin"]}}, not {shown(record)}')
    given = {name: value for fields in (defaults or {}, record) for name, value in fields.items() if value is not None}
    if "satisfied" in record or ("text" in record and "keywords" not in record and given.get("task") != "fit"):
        raise InputError("this is a result, not a request; give the file of requests here")
    if "model" in record:
        raise InputError('a request cannot name a model; remove "model" and choose one with --model or Writer(...)')
    reject_unknown({**given, **record}, REQUEST_SCHEMA, "request")
    if "keywords" not in given:
        raise InputError('the request has no "keywords"; give a list, which may be empty')
    request = from_values(Request, {name: _parse_field(name, value) for name, value in given.items()})
    _check_task(request)
    _check_uses(request)
    _check_shape(request)
    return request


def parse_id(value: Any) -> str | int | None:
    return None if value is None else _parse_field("id", value)


def parse_words(value: Any) -> tuple[int, int]:
    return _parse_field("words", value)


def _parse_field(name: str, value: Any) -> Any:
    spec = REQUEST_SCHEMA[name]
    return spec.kind.parse(value, spec.label or name)


def _check_task(request: Request) -> None:
    task = request.task
    if request.method != "pplm" and (unused := list(request.perturbation.given())):
        raise InputError(f'{unused[0]} is a setting of the method "pplm"; choose that method, or remove it')
    if request.method == "guided" and request.decoding.max_tokens:
        raise InputError('max_tokens is a setting of the methods "sample" and "pplm"; set the length with "words"')
    if (needed := TASK_INPUTS.get(task)) and getattr(request, needed) is None:
        raise InputError(_NEEDS[task])
    if task not in ("summary", "fit") and request.document is not None:
        raise InputError(f'a {task} does not read a "document"; set "task" to "summary", or remove it')
    if task != "fit" and request.text is not None:
        raise InputError(f'only the task "fit" reads a "text"; set "task" to "fit" in place of "{task}", or remove it')
    for kept in request.keep:
        if request.text is None:
            raise InputError(f'only the task "fit" has a text to "keep"; for a {task}, make {shown(kept)} a keyword')
        if not any(kept_regions(request.text, [kept])):
            raise InputError(f"the text does not hold {shown(kept)}, which is to be kept; copy it exactly as it stands")
    if request.document is not None and request.facts is not None:
        raise InputError('a text has one source; add the "facts" to the "document", or remove one of them')


def _check_shape(request: Request) -> None:
    form, is_list = request.form, bool(request.item_count)
    if request.per_word and not request.keywords:
        raise InputError("per_word writes a sentence for each keyword, and there are none; give some")
    if request.per_word and request.items not in (None, request.item_count):
        raise InputError("per_word writes one item for each keyword; leave out items")
    if not is_list and (request.each or form not in (None, "message")):
        raise InputError(
            f"{'each' if request.each else f'the form {form}'} is for a list; say how many items (--items)"
        )
    if form == "message" and is_list:
        raise InputError("a message is one text and not a list; leave out its form, or the items")
    if request.headline and form in ("message", "paragraphs"):
        raise InputError(f'a headline is one line, so its form cannot be "{form}"; leave out one of them')
    if request.method != "guided" and (is_list or form or request.end):
        raise InputError(f'the method "{request.method}" writes no list, message or closing; leave it out')
    if request.min_chars and request.max_chars and request.min_chars > request.max_chars:
        raise ImpossibleRequestError(
            f"impossible: min_chars is {request.min_chars:,} and max_chars {request.max_chars:,}; change one of them"
        )


def _check_uses(request: Request) -> None:
    for index, keyword in enumerate(request.keywords):
        fewest, most = keyword.min_uses or request.min_uses, keyword.max_uses or request.max_uses
        if fewest and most and fewest > most:
            raise ImpossibleRequestError(
                f'impossible: "{keyword.text}" has min_uses {fewest} and max_uses {most}; change one of them', [index]
            )
