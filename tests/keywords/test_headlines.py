import pytest

from keywright.keywords.fact_words import FactWords
from keywright.keywords.facts import named_facts
from keywright.keywords.headlines import is_headline, plain_headlines
from keywright.writer import checked_plan

FACTS = "Pane window cleaning: from £18 a visit; sills included; sizes S to XL; refrigerate after opening; outside only"
WORDS = FactWords(checked_plan({"task": "text", "prompt": "Sell it.", "facts": FACTS, "keywords": ["window"]}))


@pytest.mark.parametrize(
    "line", ["Book Pane Window Cleaning Today", "Window Cleaning From £18 a Visit", "Sills Included"]
)
def test_whole_facts_and_the_name_make_a_headline(line):
    assert is_headline(WORDS, line)


@pytest.mark.parametrize(
    "line",
    [
        "Buy a Window",
        "Window Cleaning, £18 a Visit",
        "Sizes S to XL Cleaning",
        "Refrigerate After Opening",
        "Add Sills",
    ],
)
def test_a_scrap_or_an_instruction_makes_none(line):
    assert not is_headline(WORDS, line)


def test_a_name_is_not_cut_at_its_and():
    facts = "Moor Fig and Cedar candle; soy wax; cotton wick"
    lines = plain_headlines(
        FactWords(checked_plan({"task": "text", "prompt": "Sell.", "facts": facts, "keywords": []}))
    )
    assert "Discover Moor Fig and Cedar" in lines
    assert all("Fig and Cedar" in line for line in lines if "Fig" in line or "Cedar" in line)


def test_the_plain_ones_can_fill_a_list():
    lines = plain_headlines(WORDS)
    assert {"Window Cleaning by Pane", "Pane: Sills Included", "Discover Pane"} < set(lines)
    assert sum(len(line) <= 30 and is_headline(WORDS, line) for line in lines) >= 10


@pytest.mark.parametrize(
    ("facts", "name"),
    [
        ("Panebright window cleaning: up to two storeys; cheap", "Panebright window cleaning"),
        ("Mill Cottage: no pets; sleeps 4", "Mill Cottage"),
        ("Dishwasher safe: no; steel", None),
        ("Oven use: up to 200 C; steel", None),
    ],
)
def test_a_name_is_found_before_a_limit(facts, name):
    assert named_facts(facts)[0] == name
