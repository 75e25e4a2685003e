"""What it costs to put a free keyword off."""

from keywright.keywords.topic import topic_of
from keywright.rules.guard import Progress
from keywright.rules.request import Request

_OPENING_WORDS = range(4, 20)
_LEAST_SPAN = 55  # percent
_WORDS_PER_KEYWORD = 1.6  # by which each keyword widens it

# In nats a word.
_TOPIC_PRICE = 0.45
_LATE_PRICE = 0.2


def free_span(progress: Progress) -> float:
    """The percent of a text by which its free keywords are due. Many need more room."""
    return min(_LEAST_SPAN + 100 * _WORDS_PER_KEYWORD * len(progress.firsts) / progress.aim, 100)


class Waiting:
    """The topic should open a text, and the others should come while it can still make sense of them.

    A keyword that is left to the last sentence is tacked on. A summary follows its document's order instead.
    """

    def __init__(self, request: Request) -> None:
        free = {} if request.task == "summary" else {n: k for n, k in enumerate(request.keywords) if not k.position}
        topic = topic_of(request)
        self.free = sum(1 << number for number in free)
        may_open = [number for number in free if not (request.ordered and number)]
        self._topic = sum(1 << number for number in may_open if free[number] is topic)

    def price(self, progress: Progress) -> float:
        """For the word that has just been written."""
        is_late = progress.percent > free_span(progress)
        lacks_topic = bool(progress.owed & self._topic) and progress.words in _OPENING_WORDS
        return _LATE_PRICE * is_late * (progress.owed & self.free).bit_count() + _TOPIC_PRICE * lacks_topic
