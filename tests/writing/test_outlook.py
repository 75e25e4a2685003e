from keywright.rules.guard import Guard
from keywright.writer import checked_plan
from keywright.writing.outlook import outlook

PLAN = checked_plan({"keywords": ["kite", "hill", "dog", "rain", "cake", "bell", "moon", "boat"], "words": [50, 60]})


def worth_of_boat(text):
    guard = Guard(PLAN.layout, PLAN.lengths)
    used, unused = (outlook(PLAN.layout, guard.after(f"{text} {word} ")) for word in ("boat", "coat"))
    return used - unused


def test_a_free_keyword_is_worth_little_until_the_text_falls_behind():
    assert 0 < 3 * worth_of_boat("A kite, a hill, a dog and a") < worth_of_boat("It was a long day and they had a")
