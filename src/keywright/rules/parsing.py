"""Turning what users type or store into a checked `Request`."""

import dataclasses
import difflib
import math
import re
import reprlib
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

from keywright.errors import InputError
from keywright.rules import request as limits
from keywright.rules.request import ATTRIBUTES, EFFORTS, METHODS, TASKS, Decoding, Keyword, Perturbation, Request
from keywright.rules.text import count_words, has_broken_character, is_word

_SWITCHES = ("ordered", "inflect", "any_case", "unranked", "allow_new", "allow_obscene", "headline")
REQUEST_FIELDS = tuple(
    field.name
    for group in (Request, Decoding, Perturbation)
    for field in dataclasses.fields(group)
    if field.name not in ("decoding", "perturbation")
)
_KEYWORD_FIELDS = tuple(field.name for field in dataclasses.fields(Keyword))
_OTHER_NAMES = {"about": "prompt", "article": "document", "length": "words", "drafts": "n"}
_NAMED_POSITIONS = {"start": (0, 20), "middle": (40, 60), "end": (80, 100)}
_RANGE = re.compile(r"(\d{1,20})(?:-(\d{1,20}))?")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_show = reprlib.Repr()
_show.maxstring = 60


def parse_request(record: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Request:
    """Check a request's fields. A field set to None counts as absent."""
    if not isinstance(record, Mapping):
        raise InputError(f'a request is an object such as {{"keywords": ["violin"]}}, not {_show.repr(record)}')
    task = record.get("task") or (defaults or {}).get("task")
    if "satisfied" in record or ("text" in record and "keywords" not in record and task != "fit"):
        raise InputError("this is a result, not a request; give the file of requests here")
    if "model" in record:
        raise InputError('a request cannot name a model; remove "model" and choose one with --model or Writer(...)')
    _reject_unknown(record, REQUEST_FIELDS, "request")
    given = dict(defaults or {}) | {name: value for name, value in record.items() if value is not None}
    if "keywords" not in given:
        raise InputError('the request has no "keywords"; give a list, which may be empty')

    request = Request(
        keywords=_keywords(given["keywords"]),
        avoid=tuple(map(_avoided, _list(given.get("avoid", ()), "avoid", limits.MAX_AVOIDED))),
        text=_passage(given.get("text"), "text"),
        facts=_passage(given.get("facts"), "facts"),
        level=_level(given.get("level")),
        min_uses=_number(given.get("min_uses"), "min_uses", 1, limits.MAX_WORDS, whole=True),
        task=_choice(given.get("task", "story"), "task", TASKS),
        prompt=_passage(given.get("prompt"), "prompt"),
        document=_passage(given.get("document"), "document"),
        words=parse_words(given["words"]) if "words" in given else None,
        method=_choice(given.get("method", "guided"), "method", METHODS),
        decoding=Decoding(
            temperature=_number(given.get("temperature"), "temperature", 0, 100),
            top_k=_number(given.get("top_k"), "top_k", 0, 10**6, whole=True),
            top_p=_number(given.get("top_p"), "top_p", 0, 1),
            beams=_number(given.get("beams"), "beams", 1, limits.MAX_BEAMS, whole=True),
        ),
        perturbation=_perturbation(given),
        effort=_choice(given.get("effort", "normal"), "effort", EFFORTS),
        begin=_opening(given.get("begin")),
        max_chars=_number(given.get("max_chars"), "max_chars", 1, 10**6, whole=True),
        max_uses=_number(given.get("max_uses"), "max_uses", 1, limits.MAX_WORDS, whole=True),
        seed=_number(given.get("seed"), "seed", 0, 2**63 - 1, whole=True),
        n=_number(given.get("n"), "n", 1, limits.MAX_DRAFTS, whole=True),
        id=parse_id(given.get("id")),
        reference=_passage(given.get("reference") or None, "reference"),
        **{name: _switch(given.get(name, False), name) for name in _SWITCHES},
    )
    _check_task(request)
    return request


def parse_keyword(item: str | Mapping[str, Any] | Keyword) -> Keyword:
    """Read `violin@50` as on the command line; an object's `text` is literal."""
    if isinstance(item, Keyword):
        item = dataclasses.asdict(item)
    if isinstance(item, str):
        text, at, place = item.rpartition("@")
        if not at or not (place in _NAMED_POSITIONS or _RANGE.fullmatch(place)):
            return Keyword(_phrase(item, "keyword"))
        if not text.strip():
            raise InputError(f'"{item}" is a position without a keyword; write them together, as in violin@{place}')
        item = {"text": text, "position": place}
    if not isinstance(item, Mapping):
        raise InputError(f'a keyword is a string or an object with "text", not {_show.repr(item)}; put it in quotes')
    _reject_unknown(item, _KEYWORD_FIELDS, "keyword")
    if "text" not in item:
        raise InputError(f'the keyword {_show.repr(item)} has no "text"')
    text = _phrase(item["text"], "keyword")
    forms = _list(item.get("forms") or (), f'the forms of "{text}"', limits.MAX_FORMS)
    return Keyword(
        text=text,
        forms=tuple(_phrase(form, f'form of "{text}"') for form in forms),
        position=None if item.get("position") is None else _position(item["position"], text),
        min_uses=_number(item.get("min_uses"), f'the min_uses of "{text}"', 1, limits.MAX_WORDS, whole=True),
        weight=_number(item.get("weight"), f'the weight of "{text}"', 0, 10**6),
        max_uses=_number(item.get("max_uses"), f'the max_uses of "{text}"', 1, limits.MAX_WORDS, whole=True),
    )


def parse_id(value: Any) -> str | int | None:
    if isinstance(value, str | None):
        return value
    if isinstance(value, Real) and value % 1 == 0:
        return int(value)  # type: ignore[call-overload]
    raise InputError(f"id must be a string or a whole number, not {_show.repr(value)}")


def parse_words(value: Any) -> tuple[int, int]:
    """A pair, "50-54", or one number: at most that many words, and at most a tenth fewer."""
    ends = _range_ends(value)
    if ends is None:
        raise InputError(f"words must be a number such as 50 or a range such as 50-54, not {_show.repr(value)}")
    ends = [_number(end, "words", 1, limits.MAX_WORDS, whole=True) for end in ends]
    shortest, longest = ends if len(ends) == 2 else (math.ceil(9 * ends[0] / 10), ends[0])
    if shortest > longest:
        raise InputError(f"the length {shortest}-{longest} is reversed; write {longest}-{shortest}")
    return shortest, longest


def _keywords(value: Any) -> tuple[Keyword, ...]:
    keywords = []
    for number, item in enumerate(_list(value, "keywords", limits.MAX_KEYWORDS)):
        try:
            keywords.append(parse_keyword(item))
        except InputError as error:
            error.keywords = (number,)
            raise
    return tuple(keywords)


def _perturbation(given: Mapping[str, Any]) -> Perturbation:
    return Perturbation(
        attribute=_choice(given["attribute"], "attribute", ATTRIBUTES) if "attribute" in given else None,
        step_size=_number(given.get("step_size"), "step_size", 0, 100),
        iterations=_number(given.get("iterations"), "iterations", 0, 100, whole=True),
        kl_scale=_number(given.get("kl_scale"), "kl_scale", 0, 100),
        gamma=_number(given.get("gamma"), "gamma", 0, 10),
        fusion=_number(given.get("fusion"), "fusion", 0, 1),
        cache_window=_number(given.get("cache_window"), "cache_window", 0, 10**6, whole=True),
    )


def _position(value: Any, keyword: str) -> tuple[float, float]:
    if isinstance(value, str) and value in _NAMED_POSITIONS:
        return _NAMED_POSITIONS[value]
    name = f'the position of "{keyword}"'
    ends = _range_ends(value)
    if ends is None:
        raise InputError(f"{name} must be a pair of percentages, start, middle or end, not {_show.repr(value)}")
    ends = [_number(end, name, 0, 100) for end in ends]
    low, high = ends if len(ends) == 2 else (min(ends[0], 90), min(ends[0], 90) + 10)
    if low > high:
        raise InputError(f"{name}, {low:g}-{high:g}, is reversed; write {high:g}-{low:g}")
    if low == high:
        raise InputError(f"{name}, {low:g}-{high:g}, is empty; the second number must be the larger")
    return low, high


def _range_ends(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        match = _RANGE.fullmatch(value.strip())
        return [int(end) for end in match.groups() if end] if match else None
    if isinstance(value, list | tuple):
        return list(value) if len(value) == 2 and None not in value else None
    return [value]


def _check_task(request: Request) -> None:
    if request.method != "pplm" and (unused := list(request.perturbation.given())):
        raise InputError(f'{unused[0]} is a setting of the method "pplm"; choose that method, or remove it')
    if request.task == "summary" and request.document is None:
        raise InputError('a summary needs a "document"')
    if request.task == "text" and request.prompt is None:
        raise InputError('the task "text" needs a "prompt" that says what to write')
    if request.task == "fit" and request.text is None:
        raise InputError('the task "fit" needs the "text" to change')
    if request.task != "fit" and request.text is not None:
        raise InputError(f'a {request.task} does not read a "text"; set "task" to "fit", or remove it')
    if request.task == "summary" and request.facts is not None:
        raise InputError('a summary does not read "facts"; add them to its document')
    if request.task != "summary" and request.document is not None:
        raise InputError(f'a {request.task} does not read a "document"; set "task" to "summary", or remove it')


def _reject_unknown(record: Mapping[str, Any], known: Collection[str], kind: str) -> None:
    for name in record:
        if name not in known:
            typed = str(name)[:100].lower()
            nearest = difflib.get_close_matches(_OTHER_NAMES.get(typed, typed), known, n=1, cutoff=0)[0]
            raise InputError(
                f'unknown {kind} field {_show.repr(name)}; did you mean "{nearest}"? The fields are {", ".join(known)}'
            )


def _list(value: Any, name: str, limit: int) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f'{name} must be a list such as ["violin", "storm"], not {_show.repr(value)}')
    if len(value) > limit:
        raise InputError(f"{name} has {len(value)} entries, and the limit is {limit}")
    return value


def _phrase(value: Any, name: str) -> str:
    shown = _show.repr(value)
    if not isinstance(value, str):
        raise InputError(f"the {name} {shown} must be a string; put it in quotes")
    if len(value) > limits.MAX_KEYWORD_CHARACTERS:
        raise InputError(f"the {name} {shown} is over the limit of {limits.MAX_KEYWORD_CHARACTERS} characters")
    if not value.strip():
        raise InputError(f"one {name} is empty; remove it or fill it in")
    if not is_word(value):
        raise InputError(f"the {name} {shown} needs at least one letter or digit")
    if has_broken_character(value) or _CONTROL_CHARACTER.search(value):
        raise InputError(f"the {name} {shown} holds a broken or control character; type it again")
    if (words := count_words(value)) > limits.MAX_KEYWORD_WORDS:
        raise InputError(f"the {name} {shown} has {words} words, and the limit is {limits.MAX_KEYWORD_WORDS}")
    return " ".join(value.split())


def _avoided(value: Any) -> str:
    mark = value.strip() if isinstance(value, str) else ""
    if 0 < len(mark) <= 3 and all(unicodedata.category(character)[0] == "P" for character in mark):
        return mark
    return _phrase(value, "avoided word")


def _level(value: Any) -> Any:
    if value is None:
        return None
    typed = value.strip().upper() if isinstance(value, str) else value
    if typed in limits.LEVELS:
        return typed
    age = int(typed) if isinstance(typed, str) and re.fullmatch("[0-9]{1,3}", typed) else typed
    if not isinstance(age, Real) or not 4 <= float(age) <= 120:
        raise InputError(f"level must be A1, A2, B1, B2, C1 or a reader's age from 4, not {_show.repr(value)}")
    return limits.LEVELS[sum(float(age) >= youngest for youngest in (8, 10, 12, 15))]


def _passage(value: Any, name: str) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise InputError(f"the {name} must be a string, not {_show.repr(value)}")
    if len(value) > limits.MAX_DOCUMENT_CHARACTERS or count_words(value) > limits.MAX_DOCUMENT_WORDS:
        raise InputError(
            f"the {name} is over the limit of {limits.MAX_DOCUMENT_WORDS:,} words "
            f"or {limits.MAX_DOCUMENT_CHARACTERS:,} characters; split it into parts"
        )
    if not is_word(value):
        raise InputError(f"the {name} is empty; it needs at least one word")
    if re.search("[\x00\ud800-\udfff]", value):
        raise InputError(f"the {name} holds bytes that are not text; save it as plain text in UTF-8")
    return value


def _opening(value: Any) -> str | None:
    if isinstance(value, str) and not value.strip():
        return None
    opening = _passage(value, "opening (begin)")
    if opening and (has_broken_character(opening) or _CONTROL_CHARACTER.search(opening)):
        raise InputError("the opening (begin) holds a broken or control character; type it again")
    return opening


def _number(value: Any, name: str, low: float, high: float, whole: bool = False) -> Any:
    if value is None:
        return None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not low <= value <= high or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, not {_show.repr(value)}")
    return int(value) if whole or not value % 1 else float(value)


def _switch(value: Any, name: str) -> Any:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {_show.repr(value)}")
    return value


def _choice(value: Any, name: str, choices: Sequence[str]) -> Any:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {_show.repr(value)}")
    return value
