"""The kinds of value that a request's fields hold, each with its check and its JSON Schema."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from keywright.errors import InputError
from keywright.rules.text import count_words, fold_characters, has_broken_character, is_word

_NAMED_POSITIONS = {"start": (0, 20), "middle": (40, 60), "end": (80, 100)}
_RANGE = re.compile(r"(\d{1,20})(?:-(\d{1,20}))?")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
# "*ing", "-ing", "gr?y", "sparkl%", and the signs of a regular expression
_WILDCARD = re.compile(r"\*[ -]?\w|^-[a-z]{2,}$|\w[?|]\w|[a-z]{2}%$|\w\[\w+]|\[\w+]\w|\.[*+]|^\^\w|\\[bw]|^/\w+/$")
_LONGEST_MARK = len("...")
_OLDEST_READER = 120
_brief = reprlib.Repr()
_brief.maxstring = 60
shown = _brief.repr


@dataclass(frozen=True, eq=False)
class Kind:
    """Flags and cells take their form from `json`, so a new kind needs no code in either."""

    parse: Callable[[Any, str], Any]  # from a value and its name in messages; raises InputError
    json: dict[str, Any]


def number(low: float, high: float) -> Kind:
    return Kind(lambda value, name: _number(value, name, low, high), _bounds("number", low, high))


def whole(low: int, high: int) -> Kind:
    return Kind(lambda value, name: _number(value, name, low, high, whole=True), _bounds("integer", low, high))


def choice(choices: Sequence[str]) -> Kind:
    def parse(value: Any, name: str) -> str:
        if not isinstance(value, str) or value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {shown(value)}")
        return value

    return Kind(parse, {"type": "string", "enum": list(choices)})


def list_of(item: Kind, item_name: str, limit: int) -> Kind:
    def parse(value: Any, name: str) -> tuple[Any, ...]:
        owner = "".join(name.partition(" of ")[1:])  # as in: the forms of "cat"
        return tuple(item.parse(entry, item_name + owner) for entry in entries(value, name, limit))

    return Kind(parse, {"type": "array", "items": item.json, "maxItems": limit})


def entries(value: Any, name: str, limit: int) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f'{name} must be a list such as ["violin", "storm"], not {shown(value)}')
    if len(value) > limit:
        raise InputError(f"{name} has {len(value)} entries, and the limit is {limit}")
    return value


def phrase(most_words: int, most_characters: int) -> Kind:
    def parse(value: Any, name: str) -> str:
        named = f"the {name} {shown(value)}"
        if not isinstance(value, str):
            raise InputError(f"{named} must be a string; put it in quotes")
        if len(value) > most_characters:
            raise InputError(f"{named} is over the limit of {most_characters} characters")
        if not value.strip():
            raise InputError(f"one {name} is empty; remove it or fill it in")
        if not is_word(fold_characters(value)):
            raise InputError(f"{named} needs at least one letter or digit")
        _check_typed(value, named)
        if (words := count_words(value)) > most_words:
            raise InputError(f"{named} has {words} words, and the limit is {most_words}")
        return " ".join(value.split())

    return Kind(parse, {"type": "string", "maxLength": most_characters})


def bannable(words: Kind) -> Kind:
    """`words`, the beginning of one (`sparkl*`), or a punctuation mark."""

    def parse(value: Any, name: str) -> str:
        typed = value.strip() if isinstance(value, str) else ""
        if 0 < len(typed) <= _LONGEST_MARK and all(unicodedata.category(mark)[0] == "P" for mark in typed):
            return typed
        parsed = words.parse(value, name)
        if _WILDCARD.search(parsed):
            raise InputError(
                f"the {name} {shown(value)} has a wildcard, and only a last * stands for other letters, "
                "as in sparkl*; list the words instead"
            )
        return parsed

    return Kind(parse, words.json)


def passage(most_words: int, most_characters: int) -> Kind:
    def parse(value: Any, name: str) -> str:
        if not isinstance(value, str):
            raise InputError(f"the {name} must be a string, not {shown(value)}")
        if len(value) > most_characters or count_words(value) > most_words:
            raise InputError(
                f"the {name} is over the limit of {most_words:,} words or {most_characters:,} characters; "
                "split it into parts"
            )
        if not is_word(value):
            raise InputError(f"the {name} is empty; it needs at least one word")
        if re.search("[\x00\ud800-\udfff]", value):
            raise InputError(f"the {name} holds bytes that are not text; save it as plain text in UTF-8")
        return value

    return Kind(parse, {"type": "string", "maxLength": most_characters})


def facts(text: Kind) -> Kind:
    """`text`, or a list or a mapping, which becomes a fact to a line: "Weight: 900 g". Empty entries are left out."""

    def stated(value: Any, name: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value is not None and not isinstance(value, str | Real):
            raise InputError(f"a fact is a string, a number, true or false, not {shown(value)}; mend the {name}")
        return " ".join(str("" if value is None else value).split())

    def named(key: Any, value: Any, name: str) -> str:
        said = [stated(own, name) for own in (value if isinstance(value, list | tuple) else [value])]
        return f"{stated(key, name)}: {', '.join(filter(None, said))}" if any(said) else ""

    def parse(value: Any, name: str) -> str:
        if isinstance(value, Mapping):
            value = [named(key, own, name) for key, own in value.items()]
        if isinstance(value, list | tuple):
            value = "\n".join(filter(None, (stated(own, name) for own in value)))
        return text.parse(value, name)

    return Kind(parse, text.json | {"type": ["string", "array", "object"], "items": {"type": "string"}})


def quotable(text: Kind) -> Kind:
    """`text` that will stand in the result as it is."""

    def parse(value: Any, name: str) -> str:
        _check_typed(text.parse(value, name), f"the {name}")
        return value

    return Kind(parse, text.json)


def or_blank(text: Kind) -> Kind:
    """`text`, where a blank counts as absent."""

    def parse(value: Any, name: str) -> str | None:
        return None if isinstance(value, str) and not value.strip() else text.parse(value, name)

    return Kind(parse, text.json)


def lengths(most: int) -> Kind:
    """A pair, "50-54", or one number: at most that many, and at most a tenth fewer."""

    def parse(value: Any, name: str) -> tuple[int, int]:
        ends = _range_ends(value)
        if ends is None:
            raise InputError(f"{name} must be a number such as 50 or a range such as 50-54, not {shown(value)}")
        ends = [_number(end, name, 1, most, whole=True) for end in ends]
        shortest, longest = ends if len(ends) == 2 else (math.ceil(9 * ends[0] / 10), ends[0])
        if shortest > longest:
            raise InputError(f"the length {shortest}-{longest} is reversed; write {longest}-{shortest}")
        return shortest, longest

    return Kind(parse, {"type": ["array", "integer", "string"], "items": _bounds("integer", 1, most)})


def level(youngest: Mapping[str, int]) -> Kind:
    """A level in any case, or a reader's age. `youngest` has each level's first age, rising."""
    lowest = min(youngest.values())

    def parse(value: Any, name: str) -> str:
        typed = value.strip().upper() if isinstance(value, str) else ""
        if typed in youngest:
            return typed
        age: Any = int(typed) if re.fullmatch("[0-9]{1,3}", typed) else value
        if not (_is_number(age) and lowest <= age <= _OLDEST_READER):
            raise InputError(
                f"{name} must be one of {', '.join(youngest)}, or a reader's age from {lowest}, not {shown(value)}"
            )
        return [found for found, first_age in youngest.items() if first_age <= age][-1]

    return Kind(parse, {"type": ["string", "integer"]})


def is_typed_position(text: str) -> bool:
    return text in _NAMED_POSITIONS or _RANGE.fullmatch(text) is not None


def _position(value: Any, name: str) -> tuple[float, float]:
    if isinstance(value, str) and value in _NAMED_POSITIONS:
        return _NAMED_POSITIONS[value]
    ends = _range_ends(value)
    if ends is None:
        raise InputError(f"{name} must be a pair of percentages, start, middle or end, not {shown(value)}")
    ends = [_number(end, name, 0, 100) for end in ends]
    low, high = ends if len(ends) == 2 else (min(ends[0], 90), min(ends[0], 90) + 10)
    if low > high:
        raise InputError(f"{name}, {low:g}-{high:g}, is reversed; write {high:g}-{low:g}")
    if low == high:
        raise InputError(f"{name}, {low:g}-{high:g}, is empty; the second number must be the larger")
    return low, high


def _switch(value: Any, name: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {shown(value)}")
    return value


def _identifier(value: Any, name: str) -> str | int:
    if isinstance(value, str):
        return value
    if isinstance(value, Real) and value % 1 == 0:
        return int(value)  # type: ignore[call-overload]
    raise InputError(f"{name} must be a string or a whole number, not {shown(value)}")


def _number(value: Any, name: str, low: float, high: float, whole: bool = False) -> Any:
    if not _is_number(value) or not low <= value <= high or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, not {shown(value)}")
    return float(value) if value % 1 else int(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _bounds(json_type: str, low: float, high: float) -> dict[str, Any]:
    return {"type": json_type, "minimum": low, "maximum": high}


def _range_ends(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        match = _RANGE.fullmatch(value.strip())
        return [int(end) for end in match.groups() if end] if match else None
    if isinstance(value, list | tuple):
        return list(value) if len(value) == 2 and None not in value else None
    return [value]


def _check_typed(text: str, named: str) -> None:
    if has_broken_character(text) or _CONTROL_CHARACTER.search(text):
        raise InputError(f"{named} holds a broken or control character; type it again")


SWITCH = Kind(_switch, {"type": "boolean"})
IDENTIFIER = Kind(_identifier, {"type": ["string", "integer"]})
POSITION = Kind(_position, {"type": ["array", "number", "string"], "items": _bounds("number", 0, 100)})
