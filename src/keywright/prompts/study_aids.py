"""Asking for definitions and comprehension questions: all at once of a capable model, or one by one after examples."""

import re
from collections.abc import Iterable, Iterator, Sequence

from keywright.engines.protocol import Message
from keywright.prompts.asking import numbered
from keywright.rules.study_aids import LONGEST_ANSWER
from keywright.rules.text import normalize

NO_ANSWER = "NO ANSWER"

_DEFINING = (
    "You write a glossary for children. Say what the word means in this sentence, in a few easy words, "
    "as a dictionary would. Never use the word itself. Write in the language of the sentence."
)
_DEFINITIONS = {
    ("They sat on the bank and watched the boats.", "bank"): "the land at the side of a river",
    ("Omar trembled as he opened the door.", "tremble"): "to shake because you are cold or afraid",
    ("Her bag was light, so she ran ahead.", "light"): "not heavy",
    ("At last the old dog gave up and lay down.", "give up"): "to stop trying",
    ("Will you book a table for us?", "book"): "to ask for something to be kept for you",
}

_KITE = (
    "On Saturday, Nina took her kite to the hill. The wind was so strong that the string broke. "
    "Her uncle found the kite in a pear tree."
)
_BREAD = "Ben baked bread because the shop was shut. He forgot the salt. His sister ate three slices anyway."
_ASKING = (
    "You write reading questions for children. Ask one short question that the given sentence answers. "
    "Its answer is a few words copied exactly from that sentence. Write in the language of the text."
)
_QUESTIONS = {
    (_KITE, "On Saturday, Nina took her kite to the hill."): "Where did Nina take her kite? | to the hill",
    (_KITE, "The wind was so strong that the string broke."): "Why did the string break? | The wind was so strong",
    (_BREAD, "He forgot the salt."): "What did Ben forget? | the salt",
}
_ANSWERING = (
    "Answer the question with a few words copied exactly from the text. "
    f"If the text does not say, or the question gets something wrong, reply {NO_ANSWER}."
)
_ANSWERS = {
    (_KITE, "Who found the kite?"): "Her uncle",
    (_KITE, "Where did Nina find the kite?"): NO_ANSWER,
    (_BREAD, "Why did Ben bake bread?"): "because the shop was shut",
    (_BREAD, "What did Ben buy at the shop?"): NO_ANSWER,
}
_ROW = re.compile(r"^[^\w\n]*(?:Text )?(\d{1,4})[.)* ]*\|(.+)", re.MULTILINE)


def defining(sentence: str, word: str) -> list[Message]:
    return _led(_DEFINING, "Sentence: {}\nWord: {}", _DEFINITIONS, sentence, word)


def questioning(passage: str, sentence: str) -> list[Message]:
    return _led(_ASKING, "Text: {}\nSentence: {}", _QUESTIONS, passage, sentence)


def answering(passage: str, question: str) -> list[Message]:
    return _led(_ANSWERING, "Text: {}\nQuestion: {}", _ANSWERS, passage, question)


def all_aids(passages: Sequence[str], words: Sequence[Sequence[str]], questions: int, reader: str) -> str:
    """`words` are those to define from each passage."""
    listed = "".join(f"\nText {number}: {' | '.join(own)}" for number, own in enumerate(words, 1) if own)
    definitions = (
        "Define each of these words in the sense that its text uses, in at most twelve easy words, and without the "
        f"word itself in any form:{listed}\nGive each as a line: the text's number | the word | its definition"
    )
    asking = (
        f"Write {questions} comprehension questions on each text, the best first, about different things that matter "
        f"in it. Each has one right answer, of at most {LONGEST_ANSWER} words copied exactly from the text. No answer "
        "is yes or no, or is given away by a question.\n"
        "Give each as a line: the text's number | the question | its answer"
    )
    closing = f"This is for a worksheet. Write in the language of the texts. {reader}\nReply with those lines alone."
    return "\n\n".join(filter(None, [_texts(passages), definitions * bool(listed), asking * bool(questions), closing]))


def all_answers(passages: Sequence[str], questions: Sequence[tuple[int, str]]) -> str:
    """Each question comes with the index of its passage. The answers first given are not shown."""
    asked = numbered([f"(Text {passage + 1}) {question}" for passage, question in questions])
    return (
        f"{_texts(passages)}\n\nQuestions:\n{asked}\n\n{_ANSWERING} Do so too if it has several right answers.\n"
        "Give each as a line: the question's number | its answer\nReply with those lines alone."
    )


def rows(replies: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The numbered lines of a reply to either of those two: the number from 0, and the cells after it."""
    for number, rest in _ROW.findall("\n".join(replies)):
        yield int(number) - 1, cells(rest)


def cells(line: str) -> list[str]:
    return [cell.strip(" *`\r") for cell in line.strip().strip("|").split("|")]


def _texts(passages: Sequence[str]) -> str:
    return "\n\n".join(f"Text {number}:\n{normalize(passage)}" for number, passage in enumerate(passages, 1))


def _led(system: str, form: str, examples: dict[tuple[str, str], str], *parts: str) -> list[Message]:
    messages = [Message("system", system)]
    for example, answer in examples.items():
        messages += [Message("user", form.format(*example)), Message("assistant", answer)]
    return [*messages, Message("user", form.format(*map(normalize, parts)))]
