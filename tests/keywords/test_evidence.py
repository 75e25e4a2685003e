import pytest

from keywright.keywords.evidence import Evidence, unsaid
from keywright.rules.parsing import parse_request


@pytest.mark.parametrize(
    ("given", "text", "left"),
    [
        (
            {"facts": "Refunds: not available; Dishwasher safe: no"},
            "",
            ["Refunds: not available", "Dishwasher safe: no"],
        ),
        ({"facts": "Not for children, pets, or ponds"}, "Children like it.", ["Not for children, pets, or ponds"]),
        ({"facts": "Dr. Lee opens on March 3, 2025"}, "", ["Dr. Lee opens on March 3, 2025"]),
        ({"prompt": "Use only these facts. Two glasses, cork lid."}, "It has a glass.", ["cork lid"]),
        ({"prompt": "Facts: -5 degrees inside"}, "", ["-5 degrees inside"]),
        ({"prompt": "Use these facts to write a cheerful advert"}, "", []),
    ],
)
def test_the_facts_that_are_left_keep_their_meaning(given, text, left):
    request = parse_request({"task": "text", "keywords": [], "prompt": "Describe it."} | given)
    assert list(unsaid(request, text)) == left


def test_words_stray_if_they_need_a_third_passage_of_a_long_source():
    source = f"Herons nest on cranes. {'Rain fell on that day. ' * 20}Otters eat crabs. Foxes sleep."
    assert Evidence(source).strays("A heron nested, and otters eat crabs.") == set()
    assert Evidence(source).strays("A heron nested, otters eat crabs, and a fox flew.") == {"fox", "fly"}
