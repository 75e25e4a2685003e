"""Asking a small chat model for one sentence of a text in other words, or for notes."""

from keywright.engines.protocol import Message
from keywright.keywords.verbs import is_bare_verb

SHORTER = "Say it in fewer words"
LONGER = "Add two or three words"
REORDERED = "Say it another way, starting differently"
SIMPLER = "Say it in short sentences of easy words"
TRUER = "Say only what the source supports"

_EDITOR = "You are a careful editor. You change one sentence of a text as little as you can, in plain words, and keep its meaning, tense and voice. Reply with the new wording alone."
_TEXT = "Text: Tom took his sister out for lunch. When the bill came, he could not find his wallet. She laughed and paid for them both."


def including(word: str) -> str:
    return f'Work in "{word}", exactly as spelled'


def recasts(word: str) -> list[str]:
    """For a sentence that has the word in another form. Asked only for "scatter", a model keeps "scattered"."""
    return [including(f"{lead} {word}") for lead in ("to", "began to")] if is_bare_verb(word) else [including(word)]


def without(word: str) -> str:
    return f'Say it without "{word}"'


def beginning(opening: str) -> str:
    return f'Begin it with "{opening}"'


def sequel(word: str | None = None) -> str:
    return "Add one short sentence to follow it" + (f', with "{word}"' if word else "")


_EXAMPLES = (
    (SHORTER, "When the bill came, he could not find his wallet.", "He could not find his wallet."),
    (LONGER, "Tom took his sister out for lunch.", "Tom took his little sister out for a late lunch."),
    (SHORTER, "She laughed and paid for them both.", "She laughed and paid."),
    (
        REORDERED,
        "When the bill came, he could not find his wallet.",
        "His wallet was nowhere to be found when the bill came.",
    ),
    (
        including("forgive"),
        "She laughed and paid for them both.",
        "Quick to forgive him, she laughed and paid for them both.",
    ),
    (
        without("wallet"),
        "When the bill came, he could not find his wallet.",
        "When the bill came, he could not find his money.",
    ),
    (including("to pay"), "She laughed and paid for them both.", "She laughed and offered to pay for them both."),
    (sequel("blushed"), "When the bill came, he could not find his wallet.", "He blushed and checked every pocket."),
)


def rewording(text: str, sentence: str, change: str, source: str | None = None) -> list[Message]:
    messages = [Message("system", _EDITOR)]
    for number, (asked, before, after) in enumerate(_EXAMPLES):
        messages += [Message("user", f"{_TEXT}\n" * (not number) + _line(before, asked)), Message("assistant", after)]
    context = f"Source: {source}\n" * bool(source) + f"Text: {text}"
    return [*messages, Message("user", f"{context}\n{_line(sentence, change)}")]


def noting(part: str) -> list[Message]:
    return [Message("user", f"{part}\nGive the main facts of this passage in three sentences, with their names.")]


def _line(sentence: str, change: str) -> str:
    return f"Sentence: {sentence} {change}."
