"""Random requests, small enough for brute force and full of keywords that meet one another."""

from hypothesis import strategies as st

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
