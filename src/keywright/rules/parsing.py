"""Turning what users type or store into a checked `Request`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules.kinds import shown
from keywright.rules.languages import ENGLISH, frequencies, name_of
from keywright.rules.lemmas import dictionary
from keywright.rules.regions import kept_regions
from keywright.rules.request import REQUEST_SCHEMA, TASK_INPUTS, Keyword, Request
from keywright.rules.schema import from_values, reject_unknown
from keywright.rules.styles import with_style
from keywright.rules.tense import check_testable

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
    if "style" in record:
        return parse_request(with_style(record), defaults)
    if "model" in record:
        raise InputError('a request cannot name a model; remove "model" and choose one with --model or Writer(...)')
    reject_unknown({**given, **record}, REQUEST_SCHEMA, "request")
    if "keywords" not in given:
        raise InputError('the request has no "keywords"; give a list, which may be empty')
    request = from_values(Request, {name: _parse_field(name, value) for name, value in given.items()})
    if request.language_code != ENGLISH:
        request = _in_its_language(request, given.get("inflect"))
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


def _in_its_language(request: Request, inflect: bool | None) -> Request:
    """Held to the forms in which lists give them, a model writes "Ana comprar manzana barato". So others count too."""
    language = request.language_code
    has_dictionary = bool(dictionary(language))
    if not has_dictionary and (inflect or request.level or request.known):
        advice = "leave out --level and --known-file" if request.level or request.known else "set --exact-forms"
        raise InputError(
            f"Keywright has no dictionary of {name_of(language)}, and so knows no word's forms; {advice}, "
            'and give each keyword\'s other "forms" yourself'
        )
    if request.level and not frequencies(language):
        raise InputError(f"Keywright does not know which words are rare in {name_of(language)}; leave out --level")
    if request.tense:
        check_testable(language)
    keywords = without_list_capitals(request.keywords, language)
    return replace(request, keywords=keywords, inflect=has_dictionary and inflect is not False)


def without_list_capitals(keywords: tuple[Keyword, ...], language: str) -> tuple[Keyword, ...]:
    """A word processor gives each item a capital. A list's reader takes them off, but only from English words."""
    if language == ENGLISH or len(keywords) < 2 or not all(keyword.text[0].isupper() for keyword in keywords):
        return keywords
    known = dictionary(language)
    firsts = [re.split("[ ']", keyword.text)[0] for keyword in keywords]
    are_ordinary = [
        known.get(first.lower(), "").islower() and keyword.text[1:].islower()
        for first, keyword in zip(firsts, keywords, strict=True)
    ]
    if not any(is_ordinary and first not in known for is_ordinary, first in zip(are_ordinary, firsts, strict=True)):
        return keywords  # names, or German nouns
    return tuple(
        replace(keyword, text=keyword.text.lower()) if is_ordinary else keyword
        for is_ordinary, keyword in zip(are_ordinary, keywords, strict=True)
    )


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
