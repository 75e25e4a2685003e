"""Random requests, small enough for brute force and full of keywords that meet one another."""

from hypothesis import strategies as st

from keywright import InputError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan

SEPARATE = ["cat", "art", "can", "5", "Bob", "big red dog", "ice cream", "the", "C++", "$4.99", "didn't", "Dr. Who"]
ENTANGLED = ["ice", "cream", "cream cheese", "red", "dog-eared", "dog", "us", "US", "Cat", "again", "5,000", "end."]
OTHER_SCRIPTS = ["Zoë’s", "東京", "Ярослав", "<s>", "हिन्दी"]


@st.composite
def positions(draw):
    low = draw(st.integers(0, 95))
    return [low, min(low + draw(st.sampled_from([1, 5, 10, 10, 20, 50, 100])), 100)]


@st.composite
def requests(draw, phrases, most_keywords=4, most_words=12):
    texts = draw(st.lists(st.sampled_from(phrases), max_size=most_keywords, unique=True))
    shortest = draw(st.integers(1, most_words))
    return {
        "keywords": [{"text": text, "position": draw(st.none() | positions())} for text in texts],
        "words": [shortest, shortest + draw(st.integers(0, 4))],
        "ordered": draw(st.booleans()),
        "seed": draw(st.integers(0, 1000)),
    }


OPENINGS = [
    "The",
    "Zoë’s  cat",
    "I love ice",
    "A big red",
    "Just 5",
    'She said, "',
    "Wait,",
    "It is the end.",
    "Oh shit",
]
AVOIDED = ["a", "the cat", "now", "red cat", "ice, cream", "s", "cat art", "end."]


@st.composite
def limited_requests(draw, phrases, most_keywords=4, most_words=12):
    """Requests with an opening, a headline, or limits on characters and uses, which are often only just enough."""
    record = draw(requests(phrases, most_keywords, most_words))
    for keyword in record["keywords"]:
        keyword["max_uses"] = draw(st.sampled_from([None, None, 1, 2]))
        keyword["position"] = draw(st.sampled_from([None, keyword["position"]]))
    begin = draw(st.none() | st.sampled_from(OPENINGS))
    size = 4 * record["words"][0] + len(begin or "") // 2 + sum(len(k["text"]) // 2 for k in record["keywords"])
    return record | {
        "begin": begin,
        "headline": draw(st.booleans()),
        "max_uses": draw(st.sampled_from([None, 1])),
        "max_chars": draw(st.none() | st.integers(size, size + 20)),
        "avoid": draw(st.lists(st.sampled_from(AVOIDED), max_size=2)),
    }


def is_feasible(record):
    try:
        return bool(plan(parse_request(record)))
    except InputError:
        return False
