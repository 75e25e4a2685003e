"""Random requests, small enough for brute force and full of keywords that meet one another."""

import re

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


MIXED = [
    *("cat", "Cat", "ice", "ice cream", "give up", "put on", "it", "the", "up", "iPhone", "Dr. Who", "Yahoo!", "end."),
    *("5", "million", "Jack", "Palmer", "world-class", "ubiquitous", "one—two", '"hi', "dogs'", "Zoë’s", "big red dog"),
    *("Jack®", "Jack Palmer", "l'ice"),
]
MIXED_AVOIDED = ["world class", "a*", "th*", "the c*", "!", ".", ",", '"', "—", "...", "take off", "so", "cat, cat"]
MIXED_AVOIDED += ["now/too/still", "aga(i)n", "--"]
SOURCE = 'Jack Nicklaus and Arnold Palmer won 5 cups and $1.6 billion. "We gave it up," said Zoë in the U.S. Navy. '


KNOWN = re.findall(
    r"\w+",
    """give put on off we go he said world class ice cat dog run see look big red sun day home play eat
fish tree bird book jump happy little house water friend school mother night""",
)


def mixed_request(random):
    """A request with any of the rules at once, drawn by a `random.Random`. About half can be met."""

    def maybe(chance, value):
        return value if random.random() < chance else None

    def keyword(text):
        low, least = random.randrange(96), maybe(0.25, random.choice([2, 2, 3]))
        return {
            "text": text,
            "forms": maybe(0.15, [random.choice(MIXED)]),
            "position": maybe(0.4, [low, min(low + random.choice([5, 10, 20, 50]), 100)]),
            "min_uses": least,
            "max_uses": maybe(0.25, (least or 1) + random.randrange(2)),
        }

    keywords = [keyword(text) for text in random.sample(MIXED, random.choice([0, 1, 2, 3, 3, 4, 5, 10]))]
    shortest = random.randint(1, 30)
    size = 4 * shortest + sum(len(keyword["text"]) for keyword in keywords)
    task = random.choice(
        [
            {},
            {"task": "text", "prompt": "Describe it.", "facts": SOURCE},
            {"task": "summary", "document": SOURCE + " ".join(MIXED)},
        ]
    )
    record = task | {
        "keywords": keywords,
        "words": maybe(0.9, [shortest, shortest + random.randrange(5)]),
        "avoid": random.sample(MIXED_AVOIDED, random.choice([0, 0, 1, 2, 4])),
        "begin": maybe(0.25, random.choice([*OPENINGS, "He gave the", "Put it on", "'We gave"])),
        "max_chars": maybe(0.3, size + random.randrange(25)),
        "level": maybe(0.4, random.choice(["A1", "A1", "B1"])),
        "seed": random.randrange(10**6),
        **{switch: maybe(0.25, True) for switch in ("ordered", "inflect", "any_case", "headline")},
        "known": maybe(0.2, random.sample(KNOWN, 32) + random.choice([[], ["the", "is"]])),
    }
    return {name: value for name, value in record.items() if value is not None}


def mixed_requests():
    return st.randoms(use_true_random=True).map(mixed_request)
