import json

import numpy as np
import pytest

from keywright import InputError, Keyword
from keywright.rules.parsing import parse_request, parse_words
from keywright.rules.request import parse_keyword


@pytest.mark.parametrize(
    ("typed", "text", "position"),
    [
        ("violin@30", "violin", (30, 40)),
        ("violin@95", "violin", (90, 100)),
        ("violin@100", "violin", (90, 100)),
        ("violin@20-50", "violin", (20, 50)),
        ("miracle  dog@start", "miracle dog", (0, 20)),
        ("me@example.org", "me@example.org", None),
        ("me@example.org@end", "me@example.org", (80, 100)),
        ({"text": "violin@30"}, "violin@30", None),
    ],
)
def test_keyword(typed, text, position):
    assert parse_keyword(typed) == Keyword(text, position=position)


@pytest.mark.parametrize(
    ("typed", "lengths"), [("50-54", (50, 54)), ("50", (45, 50)), (25, (23, 25)), ([1, 1], (1, 1))]
)
def test_words(typed, lengths):
    assert parse_words(typed) == lengths


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"keywords": [""]}, "empty"),
        ({"keywords": ["?!"]}, "letter or digit"),
        ({"keywords": ["\u02bc"]}, "letter or digit"),
        ({"keywords": ["@50"]}, "without a keyword"),
        ({"keywords": ["cat@60-20"]}, "reversed; write 20-60"),
        ({"keywords": ["cat@20-20"]}, "empty"),
        ({"keywords": ["cat@150"]}, "from 0 to 100"),
        ({"keywords": ["a\x1b[2Jb"]}, "control character"),
        ({"keywords": "cat"}, "must be a list"),
        ({"keywords": None}, 'no "keywords"'),
        ({"keywords": [5]}, "quotes"),
        ({"keywords": [{"text": "cat", "postion": [0, 9]}]}, 'did you mean "position"'),
        ({"keywords": [{"text": "cat", "weight": float("nan")}]}, "weight"),
        ({"keywords": ["cat"] * 51}, "limit is 50"),
        ({"keywords": ["a " * 21]}, "limit is 20"),
        ({"avoid": ["cat"] * 501}, "limit is 500"),
        ({"avoids": []}, 'did you mean "avoid"'),
        ({"length": 50}, 'did you mean "words"'),
        ({"id": float("nan")}, "id must be"),
        ({"words": [54, 50]}, "reversed"),
        ({"words": 1001}, "1,000"),
        ({"words": "many"}, "such as 50"),
        ({"seed": True}, "seed"),
        ({"ordered": "yes"}, "true or false"),
        ({"task": "poem"}, "story, summary, text"),
        ({"task": "summary"}, "document"),
        ({"task": "text"}, "prompt"),
        ({"document": "Unread."}, "summary"),
        ({"task": "summary", "document": "word " * 100_001}, "100,000 words"),
        ({"task": "fit"}, 'needs a "text"'),
        ({"text": "A draft."}, 'set "task" to "fit"'),
        ({"text": "A draft.", "satisfied": True}, "this is a result"),
        ({"task": "summary", "document": "A mug.", "facts": "blue"}, "one source"),
        ({"facts": " "}, "facts is empty"),
        ({"level": "C2"}, "A1, A2, B1, B2, C1, or a reader's age"),
        ({"level": 2}, "age from 4"),
        ({"avoid": ["! ?"]}, "letter or digit"),
        ({"keywords": [{"text": "cat", "forms": [""]}]}, 'one form of "cat" is empty'),
        ({"keywords": [{"text": "cat", "min_uses": 3}], "max_uses": 2}, "impossible.*min_uses 3 and max_uses 2"),
        ({"max_tokens": 9}, 'set the length with "words"'),
        ({"gamma": 1}, 'the method "pplm"'),
        ({"model": "gpt2"}, "--model"),
    ],
)
def test_malformed_request_names_the_cause(fields, message):
    with pytest.raises(InputError, match=message):
        parse_request({"keywords": [], **fields})


def test_a_level_is_named_or_follows_from_an_age():
    def levels(*typed):
        return " ".join(parse_request({"keywords": [], "level": level}).level for level in typed)

    assert levels("a2", " B1", "9", 9.5) == "A2 B1 A2 A2"
    assert levels(*range(6, 17)) == "A1 A1 A2 A2 B1 B1 B2 B2 B2 C1 C1"


def test_marks_and_beginnings_can_be_avoided():
    assert parse_request({"keywords": [], "avoid": [" ! ", "—", "...", "sparkl*"]}).avoid == (
        "!",
        "—",
        "...",
        "sparkl*",
    )


def test_the_source_is_the_document_or_the_facts():
    sources = [{}, {"facts": "blue"}, {"document": "A mug."}]
    requests = [parse_request({"text": "Mine."}, {"task": "fit", "keywords": [], **source}) for source in sources]
    assert [request.source for request in requests] == [None, "blue", "A mug."]


def test_numbers_as_numpy_and_pandas_give_them():
    request = parse_request({"keywords": [], "id": 1.0, "seed": np.int64(2), "words": [np.int64(4), 5.0]})
    assert json.dumps([request.id, request.seed, request.words]) == "[1, 2, [4, 5]]"


def test_weights_follow_rank_unless_given():
    def weights(keywords, **fields):
        return parse_request({"keywords": keywords, **fields}).weights()

    assert weights(["a", "b", "c"]) == [1.5, 1, 0.5]
    assert weights(["a", "b", {"text": "c", "weight": 4}]) == [1.5, 1, 4]
    assert weights(["a", "b"], unranked=True) == [1, 1]
