"""What can be said of a client's request or text without a model."""

from dataclasses import dataclass
from typing import Any

from keywright.errors import InputError
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.result import Verdict
from keywright.rules.text import count_words
from keywright.web.replies import Refusal
from keywright.writer import checked_plan

MAX_CHECKED_WORDS = 10_000
MAX_CHECKED_CHARACTERS = 200_000


@dataclass(frozen=True)
class SourcedText:
    """A text whose sentences a model has yet to test against `source`."""

    text: str
    source: str
    request: Request


def planned(record: Any) -> Plan:
    return checked_plan(parse_request(record))


def judge(record: Any) -> dict[str, Any] | SourcedText:
    """Whether the record's `text` meets its request or, if it has none, whether any text can."""
    text, source = (record.pop(name, None) if isinstance(record, dict) else None for name in ("text", "source"))
    if text is None:
        if source is not None:
            raise InputError('"source" is what a text is tested against; give that "text" too')
        return _feasibility(parse_request(record))
    _refuse_unfit(text)
    if record.get("task") == "fit":
        record["text"] = text
    request = parse_request(record)
    if source is None:
        return verdict(request, text).to_dict()
    parse_request({"keywords": [], "task": "summary", "document": source})  # for a document's limits
    return SourcedText(text, source, request)


def verdict(request: Request, text: str) -> Verdict:
    _refuse_unfit(text)
    return Rules(request).check(text, is_own=True)


def _feasibility(request: Request) -> dict[str, Any]:
    try:
        return {"feasible": True, "words": checked_plan(request).lengths}
    except InputError as error:
        return {"feasible": False, **Refusal.of(error).record}


def _refuse_unfit(text: Any) -> None:
    if not isinstance(text, str):
        raise InputError('"text" is the text to check, and must be a string')
    if len(text) > MAX_CHECKED_CHARACTERS or count_words(text) > MAX_CHECKED_WORDS:
        raise InputError(
            f"the text to check is over the server's limit of {MAX_CHECKED_WORDS:,} words "
            f"or {MAX_CHECKED_CHARACTERS:,} characters; split it, or use `keywright check`"
        )
