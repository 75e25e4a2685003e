"""The conversation in which a chat model drafts a text, a passage to a turn."""

import re
from dataclasses import dataclass

from keywright.engines.protocol import Message
from keywright.keywords.topic import topic_of
from keywright.keywords.verbs import is_bare_verb
from keywright.prompts import examples
from keywright.prompts.instructions import in_text_order, reader_of
from keywright.rules.matching import find_first
from keywright.rules.parsing import parse_request
from keywright.rules.request import Keyword, Request
from keywright.rules.text import count_words

_LONGEST_SHORT_STORY = 85  # words
_PASSAGE_WORDS = {"short story": 14, "long story": 26, "text": 14, "summary": 17}
_SHORT_SENTENCE, _LONG_SENTENCE = 11, 17
_PLACES = ((25, "beginning"), (70, "middle"), (100, "end"))
_CUE_OPENING = re.compile(r"\b(?:Sentence \d+|Part \d+ of|Last sentence|The ending, \d+|All of it, \d+)$")
_NUMBERS = ("one", "two", "three", "four", "five")

_TOGETHER = (
    "We write {} together, a part at a time. Reply with that part alone. Use the words asked for exactly as spelled. "
)
_PLOTTER = "Give the plot of a story in three short sentences, in the third person and the past tense. One named character has one believable problem, and the ending settles it. It need not hold the words to come."
_SYSTEM = {
    "short story": "We write a very short story together, one sentence at a time. It is about ordinary life and makes complete sense: the first sentence names the main character, each one follows from the ones before, and the last one settles the problem.",
    "long story": _TOGETHER.format("a story")
    + "It follows its plot, and each event follows from the last. It keeps to the reader, person, tense and genre of its brief; if none is named, it is in the third person and the past tense.",
    "text": _TOGETHER.format("a short text")
    + "State only the facts given, each once, and keep every limit that they state. Invent no feature, number or promise.",
    "summary": _TOGETHER.format("a summary") + "Give the main news first. State only what the article says.",
}


@dataclass(frozen=True)
class Cue:
    number: int
    count: int  # of passages in all, as it now looks
    words: int
    using: tuple[str, ...] = ()
    some_of: tuple[str, ...] = ()
    how_many: int = 0  # of `some_of`

    @property
    def is_last(self) -> bool:
        return self.number == self.count


@dataclass(frozen=True)
class Brief:
    request: Request
    lengths: tuple[int, int]
    source: str | None  # as much of it as the model is to read
    plot: str | None = None
    foretells: bool = True  # the keywords, before each is due

    @property
    def kind(self) -> str:
        return kind_of(self.request, self.lengths)


def kind_of(request: Request, lengths: tuple[int, int]) -> str:
    if request.task == "story":
        return "short story" if sum(lengths) / 2 <= _LONGEST_SHORT_STORY else "long story"
    return "summary" if request.document else "text"


def passage_size(request: Request, lengths: tuple[int, int]) -> int:
    return _PASSAGE_WORDS[kind_of(request, lengths)]


def conversation(brief: Brief, first: Cue) -> list[Message]:
    messages = [Message("system", _SYSTEM[brief.kind])]
    for example in examples.BY_KIND[brief.kind]:
        messages += _example_turns(example)
    return [*messages, Message("user", f"{_brief_text(brief)}\n{cue_text(first, brief.kind)}")]


def plotting(brief: Brief) -> list[Message]:
    messages = [Message("system", _PLOTTER)]
    for example in examples.BY_KIND["long story"]:
        messages += [Message("user", _brief_text(_example_brief(example))), Message("assistant", example.plot or "")]
    return [*messages, Message("user", _brief_text(brief))]


def cue_text(cue: Cue, kind: str) -> str:
    unit, last = ("Sentence", "Last sentence") if kind == "short story" else ("Part", "The ending")
    part = "All of it" if cue.count == 1 else last if cue.is_last else f"{unit} {cue.number} of {cue.count}"
    if kind == "short story":  # told a number, it pads a sentence with a stray clause
        part += ", short" * (cue.words < _SHORT_SENTENCE) + ", long" * (cue.words > _LONG_SENTENCE)
    else:
        part += f", {cue.words} words"

    def quoted(text: str) -> str:
        # Asked for "hesitate", a model writes "hesitated" again and again, and at last "he hesitate".
        return f'"to {text}"' if kind.endswith("story") and is_bare_verb(text) else f'"{text}"'

    asked = list(map(quoted, cue.using))
    if cue.how_many:
        many = _NUMBERS[cue.how_many - 1] if cue.how_many <= len(_NUMBERS) else cue.how_many
        asked.append(f"{many} of: {', '.join(map(quoted, cue.some_of))}")
    return f"{part}{', with ' * bool(asked)}{' and '.join(asked)}."


def echoes_cue(text: str) -> bool:
    """Whether a text has run on into a cue, as it may where the model is denied the word that it wanted."""
    return _CUE_OPENING.search(text[-20:]) is not None


def _brief_text(brief: Brief) -> str:
    request, topic = brief.request, topic_of(brief.request)
    is_story = request.task == "story"
    lines = {
        "Article" if request.document else "Facts": brief.source,
        "Brief": " ".join(filter(None, [request.prompt, reader_of(request)])),
        "Form": request.headline and "One line, a headline, with no full stop.",
        "Subject": is_story and not request.prompt and topic and topic.text,
        "Words to come": brief.foretells
        and ", ".join(keyword.text + _place(keyword) for keyword in in_text_order(request)),
        "Never say": ", ".join(request.avoid[:12]),
        "Plot": brief.plot,
    }
    head = f"New {'story' if is_story else brief.kind}."
    return "\n".join([head, *(f"{label}: {value}" for label, value in lines.items() if value)])


def _place(keyword: Keyword) -> str:
    return f" ({next(n for edge, n in _PLACES if sum(keyword.position) / 2 <= edge)})" if keyword.position else ""


def _example_brief(example: examples.Example, plot: str | None = None) -> Brief:
    request, words = parse_request(example.request), count_words(" ".join(example.passages))
    return Brief(request, (words, words), request.source, plot)


def _example_turns(example: examples.Example) -> list[Message]:
    brief = _example_brief(example, example.plot)
    owed, messages = list(brief.request.keywords), list[Message]()
    for number, passage in enumerate(example.passages, 1):
        used = [keyword for keyword in owed if find_first(passage, [keyword.text])]
        free = [keyword for keyword in owed if not keyword.position and keyword is not topic_of(brief.request)]
        chosen = [keyword for keyword in used if keyword in free and not set(free) <= set(used)]
        spares = [keyword for keyword in free if keyword not in used][: len(chosen) + 1]
        using = tuple(keyword.text for keyword in used if keyword not in chosen)
        cue = Cue(
            number,
            len(example.passages),
            count_words(passage),
            using,
            tuple(k.text for k in free if k in chosen + spares),
            len(chosen),
        )
        asked = cue_text(cue, brief.kind) if messages else f"{_brief_text(brief)}\n{cue_text(cue, brief.kind)}"
        messages += [Message("user", asked), Message("assistant", passage)]
        owed = [keyword for keyword in owed if keyword not in used]
    return messages
