"""The six kinds of error that the ranked-keywords paper counts (its section 4.2), as a rater is told them."""

from typing import NamedTuple


class Category(NamedTuple):
    name: str  # the heading of its column
    definition: str
    most: int | None = None  # in one story; None where sentences are counted


CATEGORIES = (
    Category("Grammar", "Sentences with at least one mistake of grammar."),
    Category("Contradiction", "Sentences that contradict themselves or an earlier one."),
    Category("Repetition", "Sentences that repeat or reword an earlier one."),
    Category("Illogical", "Sentences that contradict nothing, but do not follow from the story."),
    Category("Incomprehensible", "Sentences that make no sense, in the story or alone, even if grammatical."),
    Category("No ending", "1 if the story stops without a conclusive last remark, else 0.", most=1),
)
