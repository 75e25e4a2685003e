"""Taking a list's items from those that a model offers. No model is asked."""

from collections.abc import Collection, Sequence

from keywright.prompts.answers import Row
from keywright.rules.foreign import language_fault
from keywright.rules.items import set_out, wording_of
from keywright.rules.planning import Plan
from keywright.rules.result import Fault
from keywright.writing.choosing import Choice


def taken_items(plan: Plan, offered: Sequence[str], earlier: Collection[str] = ()) -> list[str | None]:
    """An item for each of the plan's parts, or None where none will do. None is among the `earlier` ones."""
    distinct = {wording_of(own): own.removesuffix(plan.frame[-1]) for own in offered}
    unused = [item for item in distinct.values() if item not in earlier]
    is_whole = len(unused) == len(plan.parts) and not plan.request.is_each
    if is_whole and plan.check(set_out(plan.frame, unused)).satisfied:
        return list(unused)
    items: list[str | None] = [None] * len(plan.parts)
    for number, part in sorted(enumerate(plan.parts), key=lambda own: not own[1].request.keywords):
        if item := next((own for own in unused if not item_faults(plan, part, own)), None):
            items[number] = item
            unused.remove(item)
    return items


def item_faults(plan: Plan, part: Plan, item: str) -> tuple[Fault, ...]:
    """Only a word's sentence needs its full stop."""
    wrong = language_fault(item, part.rules.language)
    faults = part.rules.check(item, part.lengths, is_own=not plan.request.per_word).faults
    return (*faults, Fault("language", wrong)) if wrong else faults


def choose_items(plan: Plan, rows: Sequence[Row]) -> Choice:
    """From some wordings of each item: the first ones if they will do, or else each item's first that is right."""
    text = _as_list(plan, [row.wordings[0] for row in rows])
    if not plan.check(text).satisfied and len(rows) == len(plan.parts):
        wordings = ([own.removesuffix(plan.frame[-1]) for own in row.wordings] for row in rows)
        pairs = zip(plan.parts, wordings, strict=True)
        text = set_out(
            plan.frame, [min(own, key=lambda item: len(item_faults(plan, part, item))) for part, own in pairs]
        )
    return Choice(text, [fault.message for fault in plan.check(text).faults])


def what_is_wrong(plan: Plan, offered: Sequence[str]) -> list[str]:
    """With the items that were offered, one by one or as a whole, as the rules have it."""
    if not plan.request.is_each:
        return [fault.message for fault in plan.check(_as_list(plan, offered)).faults]
    nearest = {item: min((item_faults(plan, part, item) for part in plan.parts), key=len) for item in offered}
    return [f'"{item}": {faults[0].message}' for item, faults in nearest.items() if faults]


def _as_list(plan: Plan, items: Sequence[str]) -> str:
    """However many there are."""
    return plan.frame[0] + (plan.frame[1] if len(plan.parts) > 1 else "\n\n" + plan.frame[0]).join(items)
