"""A client's own assistant in the place of the model: a prompt for it, and the text in its reply or its wordings."""

from typing import Any

from keywright.errors import InputError
from keywright.pasting import MAX_REPLY_CHARACTERS, Chat, result_of
from keywright.prompts.answers import Row
from keywright.rules.request import MAX_WORDS
from keywright.web.judging import planned
from keywright.writing.choosing import choose_wordings
from keywright.writing.listing import choose_items

MOST_SENTENCES, MOST_WORDINGS = 300, 12


def ask(record: Any) -> dict[str, str]:
    return {"prompt": _chat(record).prompt()}


def answer(record: Any) -> dict[str, Any]:
    reply = record.pop("reply", None) if isinstance(record, dict) else ""
    return _chat(record).answer(reply).to_dict()


def choose(record: dict[str, Any]) -> dict[str, Any]:
    """The result from the record's `sentences`, or else the verdict on the nearest text, with `advice`."""
    rows = _rows(record.pop("sentences", None))
    sharing = len(rows) if record.get("each") or record.get("per_word") else 1
    any_length = {"words": [1, MAX_WORDS // sharing]}  # the assistant cannot know the length that a task has by default
    plan = planned(any_length | record | {"task": "summary" if record.get("document") else "story"})
    text, advice = (choose_items if plan.request.item_count else choose_wordings)(plan, rows)
    judged = plan.check(text) if advice else result_of(plan, text)
    return judged.to_dict() | {"satisfied": not advice, "advice": advice}


def _chat(record: Any) -> Chat:
    per_story = record.pop("per_story", None) if isinstance(record, dict) else None
    if per_story is not None:
        record.setdefault("keywords", [])
    return Chat(record, per_story)


def _rows(sentences: Any) -> list[Row]:
    lists = [[own] if isinstance(own, str) else own for own in sentences] if isinstance(sentences, list) else []
    if not any(lists) or not all(isinstance(own, list) and all(isinstance(one, str) for one in own) for own in lists):
        raise InputError('give "sentences": for each sentence, a list of its wordings, such as [["It rained.", ...]]')
    characters = sum(len(wording) for own in lists for wording in own)
    if len(lists) > MOST_SENTENCES or max(map(len, lists)) > MOST_WORDINGS or characters > MAX_REPLY_CHARACTERS / 10:
        raise InputError(
            f"the limits are {MOST_SENTENCES} sentences, {MOST_WORDINGS} wordings of each, "
            f"and {MAX_REPLY_CHARACTERS // 10:,} characters in all; give fewer"
        )
    pairs = zip([[""], *lists], lists, strict=False)
    return [Row(None, [wording.strip() for wording in own], not before) for before, own in pairs if own]
