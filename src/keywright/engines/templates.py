"""Making a chat template give the same prompt every day, for any conversation."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from jinja2 import TemplateError

from keywright.engines.protocol import Message
from keywright.errors import ModelError

_DATE = date(2025, 7, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


def with_fixed_date(template: str) -> str:
    return _TODAY.sub(lambda call: f"{call[1]}{_DATE.strftime(call[2])}{call[1]}", template)


def rendered(name: str, render: Callable[[list[dict[str, str]]], str], messages: Sequence[Message]) -> str:
    """Where a template refuses a system message, as Gemma 2's does, that opens the user's first."""
    try:
        return render([message._asdict() for message in messages])
    except TemplateError as error:
        first, *others = messages
        if first.role != "system" or not others:
            raise ModelError(f'the chat template of "{name}" failed ({error}); choose another model') from error
    return rendered(name, render, [Message("user", f"{first.content}\n\n{others[0].content}"), *others[1:]])
