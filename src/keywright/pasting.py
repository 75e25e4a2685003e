"""Writing through any chat window: a prompt to paste into it, and the texts in its reply. No model is loaded.

Nothing is kept between the two. The same request gives the same plans, so a reply can be read at any later time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from keywright.engines.remote.reasoning import without_reasoning
from keywright.errors import InputError
from keywright.files.styles import with_style_file
from keywright.keywords.facts import omission_notes
from keywright.options import AskOptions, Keywords
from keywright.prompts.answers import parts_of
from keywright.prompts.asking import gap_prompt, is_tight, text_prompt
from keywright.prompts.listing import items_in, list_prompt
from keywright.prompts.pasted import CLOSING, joined_prompt, one_prompt
from keywright.rules.changes import changes
from keywright.rules.items import set_out
from keywright.rules.planning import Plan
from keywright.rules.request import TASK_INPUTS
from keywright.rules.result import Result
from keywright.rules.text import count_words, normalize
from keywright.spreading import spread
from keywright.version import __version__
from keywright.writer import checked_plan
from keywright.writing.choosing import Choice, Reading, nearest_first, read_choice, readings_of
from keywright.writing.listing import taken_items, what_is_wrong
from keywright.writing.pasted_fit import PastedFit

MAX_REPLY_CHARACTERS = 1_000_000
MAX_REPLY_TEXTS = 1_000
SOURCE_NOTE = (
    "only the Source rule was applied to the reply: each number, name and quotation is in the source, "
    "but no model had tested what the sentences say"
)
_WRITER = "a chat assistant"
_MOST_QUOTED = 300  # characters of each line that was left out
_NOTHING = Reading(Choice("", []), [])


@dataclass(frozen=True)
class Answer:
    """The texts that meet the rules and, if others are still wanted, why, and the one prompt that asks for them."""

    results: list[Result]
    problems: list[str]
    follow_up: str | None

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"results": [result.to_dict() for result in self.results]}


def ask(keywords: Keywords = (), **options: Unpack[AskOptions]) -> str:
    """A request as a prompt for any chat assistant: `ask(["violin@50"], words=(50, 54))`.

    The options are a request's fields, and `about` and `per_story` as for `stories`. A `document` asks for a summary,
    a `prompt` for a text, and a `text` for a fit.
    """
    return _chat_for(keywords, options).prompt()


def answer(reply: str | Sequence[str], keywords: Keywords = (), **options: Unpack[AskOptions]) -> Answer:
    """Read the reply to `ask` with the same request. After a follow-up, give a list of every reply so far."""
    return _chat_for(keywords, options).answer(reply)


def _chat_for(keywords: Keywords, given: AskOptions) -> "Chat":
    options = with_style_file({**given, "keywords": keywords})
    options.pop("time_limit", None)  # there is no model to wait for
    per_story, about = options.pop("per_story", None), options.pop("about", None)
    tasks = (task for task in ("fit", "summary", "text") if options.get(TASK_INPUTS[task]) is not None)
    return Chat({"task": next(tasks, "story"), "prompt": about, **options}, per_story)


class Chat:
    """One request, or a word list that is shared out over stories, on its way through a chat window."""

    def __init__(self, asked: Plan | Mapping[str, Any], per_story: int | None = None) -> None:
        self._is_list = per_story is not None
        if per_story is None or isinstance(asked, Plan):
            self._plans = [checked_plan(asked)]
        elif asked.get("task") not in (None, "story"):
            raise InputError("only stories share out a word list; leave out per_story")
        else:
            self._plans = spread(asked, per_story)
        self._request = request = self._plans[0].request
        if request.method != "guided":
            raise InputError(f'the method "{request.method}" needs a local model, not a chat window; leave it out')
        if (request.n or 1) > 1 and (self._is_list or request.task == "fit"):
            each = "story of a word list" if self._is_list else "fit"
            raise InputError(f"a chat window is asked for one draft of each {each}; leave out n (-n)")
        if request.item_count and (self._is_list or (request.n or 1) > 1):
            raise InputError("a chat window is asked for one list at a time; leave out n (-n) and per_story")
        if request.task == "fit" and self._plans[0].parts:
            raise InputError("a chat window fits a text as one piece; leave out each, per_word and end")

    def prompt(self) -> str:
        if self._request.task == "fit":
            return one_prompt(PastedFit(self._plans[0]).prompt())
        if self._request.item_count:
            return one_prompt(list_prompt(self._plans[0], self._request.source, [None] * self._request.item_count))
        return self._answer([(plan, _NOTHING) for plan in self._plans * (self._request.n or 1)]).follow_up or ""

    def answer(self, reply: str | Sequence[str]) -> Answer:
        replies = _checked(reply)
        if self._request.task == "fit":
            return self._fit(replies)
        if self._request.item_count:
            return self._items(replies)
        return self._answer(self._stories(replies) if self._is_list else self._drafts(replies))

    def _drafts(self, replies: list[str]) -> list[tuple[Plan, Reading]]:
        plan, wanted = self._plans[0], self._request.n or 1
        readings = nearest_first(plan, [reading for reply in replies for reading in readings_of(plan, reply)])
        distinct: dict[str, Reading] = {}
        for reading in readings:
            distinct.setdefault(normalize(reading.choice.text), reading)
        return [(plan, reading) for reading in [*distinct.values(), *[_NOTHING] * wanted][:wanted]]

    def _stories(self, replies: list[str]) -> list[tuple[Plan, Reading]]:
        """A part goes to the story whose keywords it holds, since a model may number its stories afresh."""
        readings: list[list[Reading]] = [[_NOTHING] for _ in self._plans]
        for part in (part for reply in replies for part in parts_of(reply)):
            text, numbered = normalize(part.reply), min(part.number or 1, len(self._plans)) - 1

            def share(at: int, text: str = text) -> float:
                rules = self._plans[at].rules
                return len(rules.keyword_finder.find(text)) / len(rules.keywords)

            at = numbered if share(numbered) > 2 / 3 else max([numbered, *range(len(self._plans))], key=share)
            if part.number or share(at) > 1 / 2:
                readings[at].append(read_choice(self._plans[at], part.reply))
        return [(plan, nearest_first(plan, own)[0]) for plan, own in zip(self._plans, readings, strict=True)]

    def _answer(self, found: list[tuple[Plan, Reading]]) -> Answer:
        results: list[Result] = []
        problems, prompts = [], {}
        has_headings = self._is_list or len(found) > 1
        for number, (plan, ((text, advice), left_out)) in enumerate(found, 1):
            if text and not advice:
                notes = [f'left out of the reply: "{line[:_MOST_QUOTED]}"' for line in left_out]
                results.append(result_of(plan, text, notes, len(results) + 1 if plan.request.n else None))
                continue
            heading, source = f"{'Story' if self._is_list else 'Draft'} {number}", plan.request.source
            problem = "; ".join(advice) if text else "no text came"
            if text and _is_no_attempt(plan, text):
                text, problem = "", f'no text came, only "{text[:_MOST_QUOTED]}"'
            problems.append(f"{heading.lower()}: " * has_headings + problem)
            given = () if self._is_list else [result.text for result in results]
            prompts[heading] = (
                gap_prompt(plan, source, text, advice) if text else text_prompt(plan, source, is_tight(plan), given)
            )
        follow_up = (joined_prompt(prompts) if has_headings else one_prompt(*prompts.values())) if prompts else None
        return Answer(results, problems, follow_up)

    def _items(self, replies: list[str]) -> Answer:
        """Under rules for each item, only the missing ones are asked for again; under rules for the whole, all are."""
        plan, request = self._plans[0], self._request
        lists = [items_in(plan, reply) for reply in replies]
        for offered in [*reversed(lists), [item for own in lists for item in own]]:
            if all(items := taken_items(plan, offered)):
                return Answer([result_of(plan, set_out(plan.frame, list(filter(None, items))))], [], None)
        advice, items = what_is_wrong(plan, lists[-1]), items if request.is_each else [None] * len(items)
        problems = [f"items still wanted: {items.count(None)} of {len(items)}"] * request.is_each + advice
        return Answer([], problems, one_prompt(list_prompt(plan, request.source, items, advice)))

    def _fit(self, replies: list[str]) -> Answer:
        fit = PastedFit(self._plans[0])
        if text := fit.fitted(replies):
            return Answer([result_of(self._plans[0], text, fit.script.notes(text))], [], None)
        return Answer([], [fit.script.failure(can_reword=True)], one_prompt(fit.prompt(is_follow_up=True)))


def result_of(plan: Plan, text: str, notes: Sequence[str] = (), draft: int | None = None) -> Result:
    """For a text that an assistant wrote, and that meets the rules. No seed had a part in it."""
    request = plan.request
    return Result(
        **vars(plan.check(text)),
        seed=None,
        model=_WRITER,
        revision=None,
        method=request.method,
        settings={"words": list(plan.lengths)},
        version=__version__,
        id=request.id,
        draft=draft,
        notes=(*notes, *[SOURCE_NOTE] * bool(plan.rules.source), *omission_notes(request, text)),
        changes=changes(request.text, text) if request.text else (),
        request=request.resolved(plan.lengths, request.seed),
        written_by=(f"{'fit' if request.text else 'draft'}: {_WRITER}",),
    )


def _is_no_attempt(plan: Plan, text: str) -> bool:
    """Such as a question, or the window's own notice of a limit, which it would be senseless to have mended."""
    rules = plan.rules
    is_scant = count_words(text) < plan.lengths[0] / 2
    return is_scant and bool(rules.keywords) and not rules.keyword_finder.find(normalize(text))


def _checked(reply: Any) -> list[str]:
    """Each reply, without the prompt and the model's reasoning, if they were copied along with it."""
    replies = [reply] if isinstance(reply, str) else reply
    if not isinstance(replies, Sequence) or not replies or not all(isinstance(own, str) for own in replies):
        raise InputError('give the assistant\'s "reply" as a string, or several as a list of strings')
    if sum(map(len, replies)) > MAX_REPLY_CHARACTERS or sum(map(len, map(parts_of, replies))) > MAX_REPLY_TEXTS:
        raise InputError(
            f"the reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters or {MAX_REPLY_TEXTS:,} texts; "
            "copy only the assistant's answer"
        )
    return list(map(_answer_in, replies))


def _answer_in(reply: str) -> str:
    after_prompt = reply.rpartition(CLOSING)[2]
    if answer := without_reasoning(after_prompt):
        return answer
    what = "only reasoning" if after_prompt.strip() else "the prompt itself" if reply.strip() else "empty"
    raise InputError(f"the reply is {what}; paste the prompt into a chat, and copy what the assistant answers")
