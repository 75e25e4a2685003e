"""The conversation in which a chat model drafts a text, a passage to a turn."""

import re
from dataclasses import dataclass, replace

from keywright.engines.protocol import Message
from keywright.keywords.evidence import unsaid
from keywright.keywords.topic import topic_of
from keywright.keywords.verbs import is_bare_verb, suits_present
from keywright.prompts import examples
from keywright.prompts.instructions import in_text_order, reader_of
from keywright.rules.matching import find_first
from keywright.rules.parsing import parse_request
from keywright.rules.request import Keyword, Request
from keywright.rules.text import count_words

SENTENCE_WORDS = {"story": 12, "fit": 12, "text": 14, "summary": 17}  # by task
_LONGEST_PLAIN_STORY = 85  # words
_SHORT_SENTENCE, _LONG_SENTENCE = 9, 16
_PLACES = ((25, "beginning"), (70, "middle"), (100, "end"))
_CUE_OPENING = re.compile(r"\b(?:Sentence \d+|Part \d+ of|Last sentence|The ending, \d+|All of it, \d+)$")
_NUMBERS = ("one", "two", "three", "four", "five")

_TOGETHER = (
    "We write {} together, a part at a time. Reply with that part alone. Use the words asked for exactly as spelled. "
)
_STORY = _TOGETHER.format("a story") + "Use plain sentences, each following from the last. "
_SYSTEM = {
    "plain story": _STORY + "One named person has one ordinary problem and solves it. No jokes or twists.",
    "story": _STORY
    + "It has one main character and a simple plot, and keeps to the reader, person, tense and genre of its brief.",
    "text": _TOGETHER.format("a short text")
    + "State only the facts given, each once, and keep every limit that they state. Invent no feature, quality, number or promise.",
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
    unsaid: tuple[str, ...] = ()  # facts

    @property
    def is_last(self) -> bool:
        return self.number == self.count


@dataclass(frozen=True)
class Brief:
    request: Request
    kind: str
    source: str | None  # as much of it as the model is to read
    hero: str | None = None
    foretells: bool = True  # the keywords, before each is due


def kind_of(request: Request, lengths: tuple[int, int]) -> str:
    if request.task != "story":
        return "summary" if request.document else "text"
    return "plain story" if sum(lengths) / 2 <= _LONGEST_PLAIN_STORY and not request.prompt else "story"


def opening_keyword(request: Request) -> Keyword | None:
    """The one that the first passage must hold. A story's premise names its subject better than a word list does."""
    return None if request.ordered or (request.task == "story" and request.prompt) else topic_of(request)


def conversation(brief: Brief, first: Cue) -> list[Message]:
    return [*_preamble(brief.kind), Message("user", first_message(brief, first))]


def article_conversation(article: str) -> list[Message]:
    """A summary's `first_message` follows the answer to this."""
    return [*_preamble("summary"), _about(article)]


def cue_text(cue: Cue, brief: Brief) -> str:
    is_story, in_present = brief.request.task == "story", brief.kind == "story" and suits_present(brief.request)
    unit, last = ("Sentence", "Last sentence") if is_story else ("Part", "The ending")
    part = "All of it" if cue.count == 1 else last if cue.is_last else f"{unit} {cue.number} of {cue.count}"
    if is_story:  # told a number, it pads a sentence with a stray clause
        part += ", short" * (cue.words < _SHORT_SENTENCE) + ", long" * (cue.words > _LONG_SENTENCE)
        part += ', told by "I" in the present tense' * (in_present and cue.number == 1)
    else:
        part += f", {cue.words} words"

    def quoted(text: str) -> str:
        # Asked for "hesitate", a model writes "hesitated" again and again, and at last "he hesitate".
        return f'"to {text}"' if is_story and not in_present and is_bare_verb(text) else f'"{text}"'

    asked = list(map(quoted, cue.using))
    if cue.how_many:
        many = _NUMBERS[cue.how_many - 1] if cue.how_many <= len(_NUMBERS) else cue.how_many
        asked.append(f"{many} of: {', '.join(map(quoted, cue.some_of))}")
    left = f" Facts not yet said: {'; '.join(cue.unsaid)}." if cue.unsaid else ""
    return f"{part}{', with ' * bool(asked)}{' and '.join(asked)}.{left}"


def echoes_cue(text: str) -> bool:
    """Whether a text has run on into a cue, as it may where the model is denied the word that it wanted."""
    return _CUE_OPENING.search(text[-20:]) is not None


def first_message(brief: Brief, cue: Cue) -> str:
    request, topic = brief.request, topic_of(brief.request)
    is_story = request.task == "story"
    lines = {
        "Facts": not request.document and brief.source,
        "Brief": " ".join(filter(None, [request.prompt, reader_of(request)])),
        "Form": request.headline and "One line, a headline, with no full stop.",
        "Main character": brief.hero,
        "Subject": is_story and not request.prompt and topic and not topic.position and topic.text,
        "Words to come": brief.foretells
        and ", ".join(keyword.text + _place(keyword) for keyword in in_text_order(request)),
        "Never say": ", ".join(request.avoid[:12]),
    }
    head = "Now the summary." if request.document else f"New {'story' if is_story else brief.kind}."
    return "\n".join([head, *(f"{label}: {value}" for label, value in lines.items() if value), cue_text(cue, brief)])


def _preamble(kind: str) -> list[Message]:
    messages = [Message("system", _SYSTEM[kind])]
    for example in examples.BY_KIND[kind]:
        if example.main_news:
            messages += [_about(example.request["document"]), Message("assistant", example.main_news)]
        messages += _example_turns(example, kind)
    return messages


def _about(article: str) -> Message:
    return Message("user", f"New article: {article}\nFirst, its main news in one short sentence.")


def _place(keyword: Keyword) -> str:
    return f" ({next(n for edge, n in _PLACES if sum(keyword.position) / 2 <= edge)})" if keyword.position else ""


def _example_turns(example: examples.Example, kind: str) -> list[Message]:
    request, passages = parse_request(example.request), example.sentences
    brief = Brief(request, kind, request.source, example.hero)
    owed, opener, messages = list(request.keywords), opening_keyword(request), list[Message]()
    for number, passage in enumerate(passages, 1):
        used = [keyword for keyword in owed if find_first(passage, [keyword.text])]
        free = [keyword for keyword in owed if not keyword.position and keyword is not opener]
        chosen = [keyword for keyword in used if keyword in free and not set(free) <= set(used)]
        using = tuple(keyword.text for keyword in used if keyword not in chosen)
        cue = Cue(number, len(passages), count_words(passage), using)
        if number > 1:
            cue = replace(cue, unsaid=unsaid(request, " ".join(passages[: number - 1])))
        if chosen:
            cue = replace(cue, some_of=tuple(keyword.text for keyword in free), how_many=len(chosen))
        asked = cue_text(cue, brief) if messages else first_message(brief, cue)
        messages += [Message("user", asked), Message("assistant", passage)]
        owed = [keyword for keyword in owed if keyword not in used]
    return messages
