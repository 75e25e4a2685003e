import pytest

from keywright.keywords.spelling import NearSpellings
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request

REQUEST = {"keywords": ["accordion", "passport", "violin", "receive", "Maria"], "prompt": "About Violyn."}


@pytest.mark.parametrize("last", ["accordian", "Accordeon", "pass port", "violn", "recieve", "pasport", "accor again"])
def test_a_near_spelling_that_is_no_word(last):
    assert NearSpellings(Rules(parse_request(REQUEST))).ends(f"She saw the {last}")


@pytest.mark.parametrize(
    "last",
    [
        "accordion",
        "accord",
        "according",
        "violins",
        "viola",
        "violent",
        "deceive",
        "Marie",
        "Violyn",
        "port",
        "pass by",
    ],
)
def test_a_keyword_its_beginning_a_word_a_name_or_the_users_own_spelling(last):
    assert not NearSpellings(Rules(parse_request(REQUEST))).ends(f"She saw the {last}")
