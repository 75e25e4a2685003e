"""A style: request fields that are saved for many requests, such as a voice, banned claims and an ending."""

from collections.abc import Mapping
from typing import Any

from keywright.errors import InputError
from keywright.rules.kinds import shown
from keywright.rules.request import REQUEST_SCHEMA
from keywright.rules.schema import reject_unknown, to_record

FORMAT_VERSION = 1


def parse_style(style: Any) -> dict[str, Any]:
    """Its fields, each checked by itself, and as a record holds them."""
    if not isinstance(style, Mapping):
        raise InputError(f'a style holds request fields, such as {{"end": "| Fellside"}}, not {shown(style)}')
    if style.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError("this style is in the format of a later release; upgrade Keywright to read it")
    fields = {name: value for name, value in style.items() if name != "format_version" and value is not None}
    reject_unknown(fields, REQUEST_SCHEMA, "style")
    parsed = {name: REQUEST_SCHEMA[name].kind.parse(value, name) for name, value in fields.items()}
    return fields | {name: to_record(parsed[name]) for name in ("facts", "words") if name in fields}


def with_style(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record with its `style` spread out. Its own fields win, but the keywords and avoided words of both count."""
    own = dict(record)
    for name, value in parse_style({} if (style := own.pop("style", None)) is None else style).items():
        if own.get(name) is None:
            own[name] = value
        elif name in ("keywords", "avoid") and isinstance(own[name], list | tuple):
            own[name] = [*own[name], *(entry for entry in value if entry not in own[name])]
    return own
