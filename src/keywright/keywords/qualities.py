"""Words that claim a quality. A description invents mostly by adjective, and a model's test lets a mild one through."""

from keywright.rules.inflection import analyse, content_lemmas, content_words

# Praise, courtesy, and words that are seldom adjectives in a description.
_HARMLESS_WORDS = (
    "able amazing attractive available bad beautiful best better busy charming classic cosy cozy cute daily dear "
    "delicious delightful disappointing elegant enjoyable essential everyday excellent fantastic favorite favourite "
    "fine first fun further future glad good gorgeous grateful great handsome handy happy home ideal important "
    "included indoor inside just kind later like little lovely loved made measuring meet morning much new next nice "
    "outdoor outside own perfect personal please pleased practical present pretty quiet ready regular right simple "
    "sincere single sleek smart sorry special stylish suitable sure tasty thoughtful timeless unable unexpected "
    "unfortunate useful valued various versatile welcome well wonderful"
)
_HARMLESS = frozenset(_HARMLESS_WORDS.split())


def telling_words(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in _HARMLESS]


def new_qualities(text: str, given: frozenset[str]) -> set[str]:
    """`given` are the `lemmas` of all that the user has said."""
    return {word for word in telling_words(text) if "ADJ" in analyse(word)[1] and analyse(word)[0] not in given}


def lemmas(text: str) -> frozenset[str]:
    return frozenset(content_lemmas(text))
