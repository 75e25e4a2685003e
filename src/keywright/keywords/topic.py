"""The keyword that a text is to be about."""

from keywright.keywords.lexicon import GENERAL_WORDS
from keywright.rules.languages import stop_words
from keywright.rules.request import Keyword, Request

_LATEST_START = 40  # percent


def topic_of(request: Request) -> Keyword | None:
    """The keyword that outweighs every other, unless it is held back till late or is no subject: "also", "buy a"."""
    weights = request.weights()
    if request.unranked or not weights or weights.count(max(weights)) > 1:
        return None
    first = request.by_weight()[0]
    last_word = first.text.split()[-1]
    is_late = first.position is not None and first.position[0] > _LATEST_START
    says_little = last_word in stop_words(request.language_code) or last_word.lower() in GENERAL_WORDS
    return None if is_late or says_little else first
