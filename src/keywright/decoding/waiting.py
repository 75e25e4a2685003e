"""What it costs to put a free keyword off."""

from collections.abc import Sequence

from keywright.decoding.guard import Progress
from keywright.keywords.topic import topic_of
from keywright.rules.request import Keyword, Request

_OPENING_WORDS = range(4, 20)
_FIRST_SPAN, _SPAN_PER_KEYWORD, _WIDEST_SPAN = 55, 4, 85  # percent

# In nats a word.
_TOPIC_PRICE = 0.45
_LATE_PRICE = 0.2


def free_span(keywords: Sequence[Keyword]) -> int:
    """The percent of a text by which its free keywords are due. Many need more room."""
    return min(_FIRST_SPAN + _SPAN_PER_KEYWORD * len(keywords), _WIDEST_SPAN)


class Waiting:
    """The topic should open a text, and the others should come while it can still make sense of them.

    A keyword that is left to the last sentence is tacked on. A summary follows its document's order instead.
    """

    def __init__(self, request: Request) -> None:
        free = {} if request.task == "summary" else {n: k for n, k in enumerate(request.keywords) if not k.position}
        topic = topic_of(request)
        self._span = free_span(request.keywords)
        self.free = sum(1 << number for number in free)
        self._topic = sum(1 << number for number, keyword in free.items() if keyword is topic)

    def price(self, progress: Progress) -> float:
        """For the word that has just been written."""
        is_late = progress.percent > self._span
        lacks_topic = bool(progress.owed & self._topic) and progress.words in _OPENING_WORDS
        return _LATE_PRICE * is_late * (progress.owed & self.free).bit_count() + _TOPIC_PRICE * lacks_topic
