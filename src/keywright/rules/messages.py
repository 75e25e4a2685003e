"""A message: a greeting, paragraphs and a sign-off."""

import re
from collections.abc import Sequence

from keywright.errors import InputError
from keywright.rules.languages import ENGLISH, grammar_of
from keywright.rules.request import Request
from keywright.rules.text import count_words, ends_sentence

GREETINGS = ("Hello,", "Hi,", "Good day,")
SIGN_OFFS = ("Kind regards.", "Best wishes.", "Thank you.")
_LONGEST_LINE = 8  # words of a greeting, or of a line of a signature
_MOST_SIGNATURE_LINES = 4
_ASKS_FOR_ONE = re.compile(
    r"\s*(?:please )?(?:(?:write|draft|compose) )?an? (?:[\w'-]+,? ){0,3}?(?:e-?mail|letter)"
    r"(?= (?:to|for|from|about|that|which|\w+ing)\b|[.,:;]|\s*$)",
    re.IGNORECASE,
)
_RECIPIENT = re.compile(
    r"\b(?:e-?mail|letter|message|note|reply) to ((?:Mrs?|Ms|Dr)\.? [A-Z][a-z]+|[A-Z][a-z]+(?=[,.:]| [a-z]))"
)
_GREETING = re.compile(r"\s*([^,\n]*,?)\s*(.*)", re.DOTALL)


def is_message(text: str, has_closing: bool = False) -> bool:
    """Whether a greeting has its first line, and a sign-off, unless the user's own closing is one, its last few."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) < 3 or count_words(lines[0]) > _LONGEST_LINE or lines[0].endswith("."):
        return False
    return has_closing or any(
        ends_sentence(lines[-size - 1]) and max(map(count_words, lines[-size:])) <= _LONGEST_LINE
        for size in range(1, min(_MOST_SIGNATURE_LINES, len(lines) - 2) + 1)
    )


def implies_message(request: Request) -> bool:
    """Whether its prompt asks for an email or a letter, and nothing else gives it a shape."""
    has_shape = request.item_count or request.form or request.headline or request.begin or request.end
    is_guided_text = request.task == "text" and request.method == "guided"
    return is_guided_text and not has_shape and bool(_ASKS_FOR_ONE.match(request.prompt or ""))


def sign_offs_for(request: Request) -> Sequence[str]:
    return SIGN_OFFS if request.language_code == ENGLISH else grammar_of(request.language_code).sign_offs


def greetings_for(request: Request) -> Sequence[str]:
    if request.language_code != ENGLISH:
        return grammar_of(request.language_code).greetings
    named = _RECIPIENT.search(request.prompt or "")
    return [*([f"Dear {named[1]},"] if named else []), *GREETINGS]


def second_greetings(request: Request) -> list[str]:
    """The words with which a model would greet the reader again, unless the user wrote them."""
    keywords = (form for keyword in request.keywords for form in (keyword.text, *keyword.forms))
    given = " ".join([*keywords, *filter(None, (request.prompt, request.source, request.begin, request.text))]).lower()
    return [word for word in ("dear", "hello") if word not in given]


def split_greeting(opening: str) -> tuple[str, str | None]:
    """The greeting that a message's opening starts with, and the rest."""
    greeting, rest = _GREETING.match(opening).groups()  # type: ignore[union-attr]
    if count_words(greeting) > _LONGEST_LINE or greeting.rstrip().endswith("."):
        raise InputError('a message opens with its greeting; start the opening (begin) with one, as in "Dear Sir,"')
    return greeting.strip(), rest or None
