"""Asking a small chat model for one sentence of a text in other words, or for notes."""

from keywright.engines.protocol import Message
from keywright.keywords.verbs import is_bare_verb
from keywright.rules.languages import ENGLISH, name_of

SHORTER = "Say it in fewer words"
CUT = "Leave out the words that add least, and change no other"
LONGER = "Add two or three words"
REORDERED = "Say it another way, starting differently"
SIMPLER = "Say it in short sentences of easy words"
TRUER = "Say only what the source supports"

_EXACTLY = ", exactly as spelled"
_EDITOR = "You are a careful editor. You change one sentence of a text as little as you can, in plain words. You keep its meaning, tense and voice, and every number, name and word of doubt. Reply with the new wording alone."
_FIRST, _SECOND, _THIRD = (
    "The bridge on Mill Road will be closed to all traffic from 3 May so that engineers can carry out repairs.",
    "The work is expected to take a total of about six weeks to complete.",
    "Drivers who use the bridge are asked to follow the signs, and not to park on the grass.",
)


def including(word: str) -> str:
    return f'Work in "{word}"{_EXACTLY}'


def recasts(word: str) -> list[str]:
    """For a sentence that has the word in another form. Asked only for "scatter", a model keeps "scattered"."""
    return [including(f"{lead} {word}") for lead in ("to", "began to")] if is_bare_verb(word) else [including(word)]


def in_tense(tense: str) -> str:
    return f"Put every verb in the {tense} tense"


def replacing(word: str) -> str:
    return f'Put another word in place of "{word}"'


def without(word: str) -> str:
    return f'Say it without "{word}"'


def beginning(opening: str) -> str:
    return f'Begin it with "{opening}"'


def sequel(word: str | None = None) -> str:
    return "Add one short sentence to follow it" + (f', with "{word}"' if word else "")


_EXAMPLES = (
    (SHORTER, _FIRST, "The bridge on Mill Road will close to all traffic from 3 May for repairs."),
    (including("safety"), _THIRD, f"For safety, d{_THIRD[1:]}"),
    (CUT, _SECOND, "The work is expected to take about six weeks."),
    (LONGER, _THIRD, _THIRD.replace("follow the signs", "follow the road signs with care")),
    (
        REORDERED,
        _FIRST,
        "So that engineers can carry out repairs, the bridge on Mill Road will be closed to all traffic from 3 May.",
    ),
    (CUT, _THIRD, "Drivers are asked to follow the signs, and not to park on the grass."),
    (replacing("asked"), _THIRD, _THIRD.replace("asked", "requested")),
    (without("engineers"), _FIRST, _FIRST.replace("engineers can carry out repairs", "repairs can be made")),
    (including("to close"), _FIRST, _FIRST.replace("will be closed", "is to close")),
    (sequel("patience"), _THIRD, "Thank you for your patience."),
)

_EARLY = ", near the beginning"
_PLACER = "You are a careful editor. The writer wants a word in their text. Find the one sentence that already speaks of that thing in other words, and reply with that sentence, with the word put in naturally. Change as little as you can, and add no new fact."
_PLACED = (
    ("The library will shut at 2 pm on Friday. People who have books due that day can bring them on Monday. The van will still call at Elm Road.", '"readers"', "Readers who have books due that day can bring them on Monday."),
    ("Thanks for your call about the fence. I can do the job next week for about £300. I will bring the timber.", '"quote"', "I can do the job next week, and my quote is about £300."),
    ("Your parcel left us on 4 May, but the courier has lost it. We are sending another today.", '"afraid"', "Your parcel left us on 4 May, but I am afraid that the courier has lost it."),
    ("Six houses in Low Lane were damaged on Sunday when the river burst its banks. The council has opened the school hall. More rain is forecast.", f'"flood"{_EARLY}', "Six houses in Low Lane were damaged in a flood on Sunday when the river burst its banks."),
    ("Entries for the show are now open. Each class costs £2. Please send your form to Jo by 1 June.", '"deadline"', "Please send your form to Jo by the deadline of 1 June."),
    ("The new cafe opens on Monday. It will serve soups and pies, none of which has meat in it. Dogs are welcome.", '"vegetarian"', "It will serve vegetarian soups and pies, none of which has meat in it."),
    ("We leave from the station at nine. Bring a coat. If you get lost, wait by the clock until someone comes.", '"meeting place"', "If you get lost, wait at the meeting place by the clock until someone comes."),
)  # fmt: skip

_PROOFREADER = "You are a strict editor. One sentence of a text has been edited. Answer Yes if it is natural English and true to the text. Answer No if a word has been stuck in awkwardly, or if it changes or invents a fact."
_EDITS = (
    ("The project is expected to take a total of about six weeks to complete.", "Yes"),
    ("The work is expected to take about six maintenance weeks to complete.", "No"),
    ("The bridge on Mill Road will be closed to all traffic from 3 May for maintenance.", "Yes"),
    ("The bridge on Mill Road will be closed from 3 May after an accident.", "No"),
    (_THIRD.replace("signs", "diversion signs"), "Yes"),
    (_THIRD.replace("grass", "diversion grass"), "No"),
    ("Drivers are asked not to follow the signs or park on the grass.", "No"),
    ("The work is expected to take about six weeks.", "Yes"),
)


def rewording(
    sentences: list[str], number: int, change: str, source: str | None = None, language: str = ENGLISH
) -> list[Message]:
    if language != ENGLISH:
        change = f"{change.removesuffix(_EXACTLY)}, in correct {name_of(language)}"
    shown = _shown(_EDITOR, [(_line(before, asked), after) for asked, before, after in _EXAMPLES])
    context = f"Source: {source}\n" * bool(source) + _around(sentences, number)
    return [*shown, Message("user", f"{context}\n{_line(sentences[number], change)}")]


def placing(sentences: list[str], word: str, is_early: bool) -> list[Message]:
    """The model chooses the sentence. Told which to change, it would put the word into any."""
    messages = [Message("system", _PLACER)]
    for text, own, answer in _PLACED:
        messages += [Message("user", f"{text}\nWord: {own}"), Message("assistant", answer)]
    return [*messages, Message("user", f'{" ".join(sentences)}\nWord: "{word}"{_EARLY * is_early}')]


def is_sound_edit(sentences: list[str], number: int, wording: str) -> list[Message]:
    shown = _shown(_PROOFREADER, [(f"Edited: {edit}", answer) for edit, answer in _EDITS])
    return [*shown, Message("user", f"{_around(sentences, number)}\nEdited: {wording}")]


def noting(part: str) -> list[Message]:
    return [Message("user", f"{part}\nGive the main facts of this passage in three sentences, with their names.")]


def _shown(system: str, examples: list[tuple[str, str]]) -> list[Message]:
    messages = [Message("system", system)]
    for number, (asked, answer) in enumerate(examples):
        text = f"Text: {_FIRST} {_SECOND} {_THIRD}\n" * (not number)
        messages += [Message("user", text + asked), Message("assistant", answer)]
    return messages


def _around(sentences: list[str], number: int) -> str:
    """Neighbours are shown the same stretch of the text, so that it is read once for all of them."""
    return f"Text: {' '.join(sentences[number - number % 30 :][:30])}"


def _line(sentence: str, change: str) -> str:
    return f"Sentence: {sentence} {change}."
