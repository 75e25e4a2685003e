"""What the page asks while a form is filled in or a draft is edited."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from keywright.errors import InputError
from keywright.files.styles import read_style
from keywright.keywords.finding import find_keywords
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan
from keywright.rules.request import MAX_KEYWORDS, Request, parse_keyword
from keywright.rules.text import sentence_spans
from keywright.spreading import spread
from keywright.web.judging import planned, verdict
from keywright.web.lists import placed, refuse_long_list
from keywright.web.replies import Refusal
from keywright.web.uploads import SentFile
from keywright.writer import checked_plan

_SUGGESTIONS = 10


def form_requests(request: dict[str, Any], per_story: Any = None) -> dict[str, Any]:
    """Why the form cannot be met or, if it can, its lengths and the `stories` that share out its keywords."""
    count = len(keywords) if isinstance(keywords := request.get("keywords"), list) else 0
    if per_story is not None:
        try:
            refuse_long_list(count)
            stories = spread({"inflect": False, **request}, per_story)  # the form has a switch of its own
        except InputError as error:
            return {"error": str(error)}  # its keywords are numbered within one story
        return {"stories": [list(map(placed, story.request.keywords)) for story in stories]}
    if request.get("task") == "story" and count > MAX_KEYWORDS:
        return {"error": f"one story holds at most {MAX_KEYWORDS} keywords; set per_story to share them out"}
    parsed = parse_request(request)
    try:
        return {"words": checked_plan(parsed).lengths}
    except InputError as error:
        return Refusal.of(error).record | {"fields": list(_limits_at_fault(parsed))}


def review(request: dict[str, Any], text: str) -> dict[str, Any]:
    judged = verdict(parse_request(request), text).to_dict()
    return judged | {"sentences": [{"start": start, "end": end} for start, end in sentence_spans(text)]}


def rewording(request: dict[str, Any], offset: int) -> tuple[Plan, int]:
    fitting = planned(request)
    if not 0 <= offset < len(fitting.request.text or ""):
        raise InputError("there is no sentence there to reword; click one in the text")
    return fitting, offset


def style(file: SentFile) -> dict[str, Any]:
    fields = read_style(file.upload)
    return fields | {"keywords": [placed(parse_keyword(keyword)) for keyword in fields.get("keywords", ())]}


def suggest(text: str) -> list[str]:
    return find_keywords(text, _SUGGESTIONS, phrases=True)


def _limits_at_fault(request: Request) -> Iterator[str]:
    """Those without which the request could be met."""
    for name in ("words", "min_chars", "max_chars"):
        if getattr(request, name):
            try:
                checked_plan(replace(request, **{name: None}))  # type: ignore[arg-type]
            except InputError:
                continue
            yield name
