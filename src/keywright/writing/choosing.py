"""Finding the text that meets the rules in a model's answer, or else the nearest. No model is asked."""

from collections.abc import Sequence
from typing import NamedTuple

from keywright.prompts.answers import Row, parts_of, read_answer, read_table
from keywright.rules.gaps import advice, distance, is_unclosed
from keywright.rules.lattice import Slot, cheapest
from keywright.rules.planning import Plan
from keywright.rules.text import count_words


class Choice(NamedTuple):
    text: str
    advice: list[str]  # empty if it meets every rule


class Reading(NamedTuple):
    choice: Choice
    left_out: list[str]  # the lines of the reply that were taken for a title or talk


def choose(plan: Plan, reply: str) -> Choice:
    """Of the versions in a reply, the first that meets the rules, or else the nearest."""
    return nearest_first(plan, readings_of(plan, reply))[0].choice


def nearest_first(plan: Plan, readings: Sequence[Reading]) -> list[Reading]:
    def shortfall(reading: Reading) -> tuple[object, ...]:
        text, advice = reading.choice
        return not text, bool(advice), distance(plan, plan.check(text))

    return sorted(readings, key=shortfall)


def readings_of(plan: Plan, reply: str) -> list[Reading]:
    """One for each version in the reply."""
    first, *headed = parts_of(reply)
    opening, preface = read_answer(first.reply)
    versions = (read_choice(plan, part.reply) for part in headed)
    readings = [Reading(choice, [*preface, *opening.splitlines(), *left_out]) for choice, left_out in versions]
    if not headed or headed[0].number is None:
        readings.insert(0, read_choice(plan, reply))
    elif opening and plan.request.task == "text" and all(own.choice.advice for own in readings):
        readings.append(read_choice(plan, reply))  # in a notice, "Option 1" may be the text's own
    return readings


def read_choice(plan: Plan, reply: str) -> Reading:
    """From a reply that holds one text, plain or as a table of wordings."""
    spellings, opening = [*plan.rules.spellings, plan.request.end or ""], plan.request.begin or ""
    answer, left_out = read_answer(reply, spellings, opening)
    rows, around = ([], []) if any("|" in words for words in (*spellings, opening)) else read_table(answer)
    # Without a choice of wordings, a number may be the text's own: a year, or the steps in a notice.
    is_only_numbered = rows and rows[0].number == 1 and not (around and plan.request.task == "text")
    if is_only_numbered or any(len(row.wordings) > 1 for row in rows):
        return Reading(choose_wordings(plan, rows), left_out + around)
    return Reading(Choice(answer, advice(plan, plan.check(answer))), left_out)


def choose_wordings(plan: Plan, rows: Sequence[Row]) -> Choice:
    """The first wordings are taken wherever they will do."""
    slots = [
        Slot(
            _space(row.opens_paragraph),
            {wording: min(rank, 1) for rank, wording in enumerate(dict.fromkeys(row.wordings))},
        )
        for row in rows
    ]
    if plan.request.headline:  # a model may give its headlines a line each
        slots = [Slot("", {wording.rstrip("."): 0 for slot in slots for wording in slot.costs})]
    valid = [text for text, _ in cheapest(plan, slots, 2) if not is_unclosed(plan, text)]
    text = valid[0] if valid else _nearest_wordings(plan, slots)
    return Choice(text, advice(plan, plan.check(text)))


def _space(opens_paragraph: bool) -> str:
    return "\n\n" if opens_paragraph else " "


def _nearest_wordings(plan: Plan, slots: list[Slot]) -> str:
    """Each sentence in turn takes the wording that brings the whole nearest to the rules."""
    chosen = [next(iter(slot.costs)) for slot in slots]

    def text_with(at: int, wording: str) -> str:
        wordings = [*chosen[:at], wording, *chosen[at + 1 :]]
        return "".join(slot.space + own for slot, own in zip(slots, wordings, strict=True)).strip()

    is_hopeless = sum(map(count_words, chosen)) > 3 * plan.lengths[1] + 100  # and would take long to go through
    for at, slot in enumerate(() if is_hopeless else slots):
        chosen[at] = min(slot.costs, key=lambda wording: distance(plan, plan.check(text_with(at, wording))))
    return text_with(0, chosen[0])
