"""A sentence for each word of a list, and the gap-fill by which one is tried out."""

from collections.abc import Sequence

from keywright.engines.protocol import Message
from keywright.prompts.instructions import reader_of, spelling_of
from keywright.prompts.translations import form_in, has_own_examples, word_examples
from keywright.rules.languages import ENGLISH, name_of
from keywright.rules.request import Request

BLANK = "____"
AIM = (
    "one natural, everyday sentence whose other words make the word's meaning clear, "
    "so that a student could guess it if it were left blank. It is no definition, and does not speak of the word itself"
)
_SENTENCES = {
    "umbrella": "It began to rain, so I opened my umbrella.",
    "borrow": "I forgot my pen, so can I borrow yours?",
    "thirsty": "Ben drank three glasses of water because he was so thirsty.",
    "give up": "The race was long and hard, but Mia did not give up.",
    "library": "We go to the library to read books.",
    "whisper": "Please whisper, because the baby is asleep.",
}
_BANK = ("umbrella", "whisper", "thirsty")


def sentence_for(request: Request, word: str) -> list[Message]:
    language = request.language_code
    spelling = "exactly as spelled" if language == ENGLISH and not request.tense else spelling_of(request)
    subject = "vocabulary exercises" + f" in {name_of(language)}" * (language != ENGLISH)
    system = f"You write {subject}. For each word, reply with {AIM}. Use the word once, {spelling}."
    examples = {f"Word: {own}": sentence for own, sentence in _examples(request).items()}
    lines = {"Facts": request.source, "Topic": request.prompt, "Reader": reader_of(request), "Word": word}
    return _asked(system, examples, "\n".join(f"{label}: {value}" for label, value in lines.items() if value))


def instruction_for(request: Request, word: str) -> str:
    """For a writer that is shown no examples."""
    return f'For "{word}", write {AIM}. {request.prompt or ""}'.rstrip()


def gap_fill(request: Request, bank: Sequence[str], gapped: str) -> list[Message]:
    def question(words: Sequence[str], sentence: str) -> str:
        return f"Words: {' | '.join(sorted(words))}\n{sentence}"

    shown = _examples(request)
    words = list(shown)[: len(_BANK)] if has_own_examples(request) else _BANK
    forms = {word: form_in(shown[word], word, request.language_code) for word in words}
    examples = {question(words, shown[word].replace(forms[word], BLANK)): word for word in words}
    return _asked("Reply with the word that fills the blank.", examples, question(bank, gapped))


def _examples(request: Request) -> dict[str, str]:
    return word_examples(request) if has_own_examples(request) else _SENTENCES


def _asked(system: str, examples: dict[str, str], question: str) -> list[Message]:
    turns = (
        turn for asked, answer in examples.items() for turn in (Message("user", asked), Message("assistant", answer))
    )
    return [Message("system", system), *turns, Message("user", question)]
