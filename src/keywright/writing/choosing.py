"""Finding the text that meets the rules in a model's answer, or else the nearest. No model is asked."""

from typing import NamedTuple

from keywright.prompts.answers import plain_answer, rows_of
from keywright.rules.gaps import advice, distance, is_unclosed
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.planning import Plan


class Choice(NamedTuple):
    text: str
    advice: list[str]  # empty if it meets every rule


def choose(plan: Plan, reply: str) -> Choice:
    """A plain text is taken as it is. From a table, the first wordings are taken wherever they will do."""
    answer = plain_answer(reply)
    has_bar = any("|" in text for text in (*plan.rules.spellings, plan.request.begin or ""))
    slots = [
        Slot(
            _space(row.opens_paragraph),
            {wording: min(rank, 1) for rank, wording in enumerate(dict.fromkeys(row.wordings))},
        )
        for row in ([] if has_bar else rows_of(answer))
    ]
    if plan.request.headline and slots:  # a model may give its headlines a line each
        slots = [Slot("", {wording.rstrip("."): 0 for slot in slots for wording in slot.costs})]
    valid = [text for text, _ in cheapest(plan, slots, 2) if not is_unclosed(plan, text)] if slots else []
    text = valid[0] if valid else _nearest(plan, slots) if slots else answer
    return Choice(text, advice(plan, plan.check(text)))


def _space(opens_paragraph: bool) -> str:
    return "\n\n" if opens_paragraph else " "


def _nearest(plan: Plan, slots: list[Slot]) -> str:
    """Each sentence in turn takes the wording that brings the whole nearest to the rules."""
    chosen = [next(iter(slot.costs)) for slot in slots]

    def text_with(at: int, wording: str) -> str:
        wordings = [*chosen[:at], wording, *chosen[at + 1 :]]
        return "".join(slot.space + own for slot, own in zip(slots, wordings, strict=True)).strip()

    for at, slot in enumerate(slots):
        chosen[at] = min(slot.costs, key=lambda wording: distance(plan, plan.check(text_with(at, wording))))
    return text_with(0, chosen[0])
