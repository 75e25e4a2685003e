import pytest
import tiny_models

from keywright import Writer
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.writing.source_paths import SourcePaths

DOCUMENT = "Rain fell all week. On Monday, volunteers in boats rescued a dog from a roof. The river is falling."


def next_words(keyword, text, delays):
    request = parse_request({"task": "summary", "document": DOCUMENT, "keywords": [keyword], "allow_new": True})
    return SourcePaths(Rules(request)).next_words(0, text, delays)


@pytest.mark.parametrize(
    ("text", "delays", "expected"),
    [
        ("", range(7, 8), [" On"]),
        ("It rained.", range(5, 7), [" Volunteers"]),
        ("It rained.", range(3), []),
        ("It rained. Volun", range(9), ["teers"]),
        ("Then men in boats", range(2, 3), [" rescued"]),
        ("Then men in boats", range(3, 9), []),
        ("They rescued a", range(1), [""]),
        ("The river is", range(30), []),
    ],
)
def test_a_path_leads_to_the_keyword_inside_its_window(text, delays, expected):
    assert next_words("dog", text, delays) == expected
    assert next_words("dog that swam", text, delays) == expected


def test_a_keyword_that_opens_its_sentence_or_is_absent_has_nothing_to_follow():
    assert next_words("Rain", "It fell.", range(1)) == [" "]
    assert next_words("violin", "", range(30)) == []


def test_the_search_leads_in_to_a_keyword_that_has_one_chance():
    """Sampling would seldom choose "the", after which alone "cat" is cheap."""
    network, tokenizer = tiny_models.cat_after_the(the=-2.3, cat=-1.0), tiny_models.tokenizer()
    options = {"begin": "A dog of the", "words": (20, 20), "effort": "fast"}
    results = [Writer(network, tokenizer).story(["cat@50-55"], seed=seed, **options) for seed in range(4)]
    assert all(" the cat" in result.text for result in results)
