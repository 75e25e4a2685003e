"""Asking for a whole list at once, or for the items that it still lacks; and telling a writer of its one part."""

import re
from collections.abc import Sequence
from dataclasses import replace

from keywright.prompts import per_word
from keywright.prompts.answers import plain_wording, read_answer
from keywright.prompts.asking import bullets, rules_of
from keywright.prompts.instructions import spelling_of
from keywright.rules.items import form_of, item_request, item_spans
from keywright.rules.planning import Plan, plan

_SPARES = 3  # asked for where characters are limited, since a model cannot count them
_KINDS = {"bullets": "bullet point", "lines": "line", "paragraphs": "paragraph"}
_COUNT = re.compile(r" (?:\(\d+ char\w*\)|\[\d+(?: char\w*)?\])$")


def list_prompt(whole: Plan, source: str | None, items: Sequence[str | None], advice: Sequence[str] = ()) -> str:
    """`items` has None for each that is still wanted."""
    request, kept = whole.request, list(filter(None, items))
    paragraphs = [
        source and f"Source:\n{source}",
        request.prompt,
        *(_for_words if request.per_word else _for_items)(whole, items),
        kept and f"These are written already, so do not repeat them:{bullets(kept)}",
        advice and f"The last try was not there yet:{bullets(advice)}",
        "Reply with them alone, each on one numbered line: no title, markup or remark.",
    ]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph and isinstance(paragraph, str))


def items_in(whole: Plan, reply: str) -> list[str]:
    request = whole.request
    answer, _ = read_answer(reply, [*whole.rules.spellings, request.end or ""], request.begin or "")
    lines = (_COUNT.sub("", " ".join(answer[start:end].split())) for start, end in item_spans(answer, "bullets"))
    items = (plain_wording(line) or line for line in lines)
    return [item.rstrip(".") if request.headline else item for item in items]


def part_prompt(whole: Plan, subject: str | None) -> str | None:
    """The user's prompt, for the writer of one part. It comes last, since it may run on into facts."""
    request = whole.request
    if request.item_count and request.task == "text":
        return f"A single item of a list{f' about {subject}' if subject else ''}, for this request: {request.prompt}"
    if whole.frame[0] and request.task == "text":
        return f"The body alone, with no greeting or sign-off, of this message: {request.prompt}"
    return request.prompt


def _for_items(whole: Plan, items: Sequence[str | None]) -> tuple[str, str]:
    request = whole.request
    count = items.count(None) + _SPARES * bool(request.each and (request.max_chars or request.min_chars))
    kind = "headline" if request.headline else _KINDS[form_of(request)]
    task = {"summary": "Summarize the source above. ", "story": "Tell a story. " * (not request.prompt)}
    bound = whole.parts[0] if request.each else replace(whole, request=replace(request, headline=False))
    return (
        f"{task.get(request.task, '')}Give exactly {count} {kind}{'s' * (count > 1)}, each with a point of its own.",
        f"Rules for {'each one' if request.each else 'all of them together'}:{bullets(rules_of(bound))}",
    )


def _for_words(whole: Plan, items: Sequence[str | None]) -> tuple[str, str]:
    request = whole.request
    words = [f'"{keyword.text}"' for keyword in request.keywords]
    wanted = [word for word, item in zip(words, items, strict=True) if not item]
    bound = plan(replace(item_request(request, 0), keywords=(), words=whole.lengths))
    return (
        f"Write a gap-fill exercise, but leave the words in. For each of {', '.join(wanted)}, write {per_word.AIM}. "
        f"Use the word {spelling_of(request)}. No other word of this bank may fit in its place or stand in its "
        f"sentence: {', '.join(words)}.",
        f"Rules for each sentence:{bullets(rules_of(bound))}",
    )
