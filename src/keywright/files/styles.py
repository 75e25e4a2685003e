"""Style files, in TOML or JSON."""

import json
from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

from keywright.errors import InputError
from keywright.files.text import Source, decode, read_bytes
from keywright.rules.styles import parse_style, with_style


def read_style(source: Source) -> dict[str, Any]:
    import tomllib

    text = decode(read_bytes(source), source)
    format, read = ("JSON", json.loads) if text.lstrip().startswith("{") else ("TOML", tomllib.loads)
    try:
        style = parse_style(read(text))
    except InputError as error:
        raise InputError(f"in {source}, {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{source} is not valid {format} ({error}); give a field to a line, as in end = "| Fellside", or JSON'
        ) from None
    if not style:
        raise InputError(f'{source} holds no fields; give one to a line, as in end = "| Fellside"')
    return style


def with_style_file(options: Mapping[str, Any]) -> dict[str, Any]:
    """For a caller on this machine, whose `style` may be a file's name."""
    style = options.get("style")
    return with_style({**options, "style": read_style(fspath(style)) if isinstance(style, str | PathLike) else style})
