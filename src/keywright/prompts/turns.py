"""The conversation in which a chat model drafts a text, a passage to a turn."""

import re
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Message
from keywright.keywords.topic import topic_of
from keywright.keywords.verbs import is_bare_verb
from keywright.prompts import examples, translations
from keywright.prompts.instructions import in_text_order, place_of, reader_of, spelling_of
from keywright.rules.checking import Rules
from keywright.rules.languages import ENGLISH, name_of
from keywright.rules.matching import find_first
from keywright.rules.parsing import parse_request
from keywright.rules.request import Keyword, Request
from keywright.rules.text import count_words

SENTENCE_WORDS = {"story": 12, "text": 14, "summary": 17}  # by task
_CUE_OPENING = re.compile(r"\b(?:Sentence \d+|Part \d+ of|Last sentence|The ending, \d+|All of it, \d+)$")
_HEROES = "Alice Amir Anna Chloe Daniel Elena Emma Grace Henry Jack Julia Leo Lucy Marco Maya Mei Noah Ravi Rosa Sam"

_SYSTEM = "We write {} together, a part at a time. Reply with that part alone. Use the words asked for {}. {}"
_AIMS = {
    "story": "Use plain sentences, each following from the last. One named person has one problem and solves it. "
    "No jokes or twists. Keep to the reader, person, tense and genre of any brief.",
    "text": "State only the facts given, each once, and keep every limit that they state. Invent no feature, quality, number or promise.",
    "summary": "Give the main news first, for a reader who has not seen the article. State only what the article says, "
    "in its own words: take each sentence from one of its sentences, and leave out what matters least.",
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
    source: str | None  # as much of it as the model is to read
    hero: str | None = None


def brief_for(request: Request, source: str | None, rng: np.random.Generator) -> Brief:
    """Without a name for its main character, a small model writes about a thing, and loses its way."""
    has_own = request.prompt or request.begin or request.source or any(k.text[0].isupper() for k in request.keywords)
    is_nameless = request.task == "story" and not (request.headline or has_own)
    heroes = translations.heroes(request) if translations.has_own_examples(request) else _HEROES.split()
    return Brief(request, source, str(rng.choice(heroes)) if is_nameless else None)


def opening_keyword(request: Request) -> Keyword | None:
    """The one that the first passage must hold. A story's premise names its subject better than a word list does."""
    return None if request.ordered or (request.task == "story" and request.prompt) else topic_of(request)


def conversation(brief: Brief, first: Cue) -> list[Message]:
    request, task, language = brief.request, brief.request.task, brief.request.language_code
    work = f"a {task}" + f" in {name_of(language)}" * (language != ENGLISH)
    spelling = spelling_of(request) if _inflects_freely(request) else "exactly as spelled"
    shown = translations.examples_for(request) if translations.has_own_examples(request) else examples.BY_TASK[task]
    messages = [Message("system", _SYSTEM.format(work, spelling, _AIMS[task]))]
    messages += [turn for example in shown for turn in _example_turns(example)]
    return [*messages, Message("user", _first_message(brief, first))]


def cue_text(cue: Cue, brief: Brief) -> str:
    is_story = brief.request.task == "story"
    unit, last = ("Sentence", "Last sentence") if is_story else ("Part", "The ending")
    part = "All of it" if cue.count == 1 else last if cue.is_last else f"{unit} {cue.number} of {cue.count}"
    # Told a number, it pads a story's sentence with a stray clause.
    part += ", short" * (cue.words < 9) + ", long" * (cue.words > 16) if is_story else f", {cue.words} words"

    def quoted(text: str) -> str:
        # Asked for "hesitate", a model writes "hesitated" again and again, and at last "he hesitate".
        is_bare = is_story and brief.request.language_code == ENGLISH and is_bare_verb(text)
        return f'"to {text}"' if is_bare else f'"{text}"'

    asked = list(map(quoted, cue.using))
    if cue.how_many:
        asked.append(f"{cue.how_many} of: {', '.join(map(quoted, cue.some_of))}")
    return f"{part}{', with ' * bool(asked)}{' and '.join(asked)}."


def echoes_cue(text: str) -> bool:
    """Whether a text has run on into a cue, as it may where the model is denied the word that it wanted."""
    return _CUE_OPENING.search(text[-20:]) is not None


def _inflects_freely(request: Request) -> bool:
    return request.inflect and request.language_code != ENGLISH


def _first_message(brief: Brief, cue: Cue) -> str:
    request, topic = brief.request, topic_of(brief.request)
    is_story = request.task == "story"
    lines = {
        "Article" if request.document else "Facts": brief.source,
        "Brief": " ".join(filter(None, [request.prompt, reader_of(request)])),
        "Form": request.headline and "One line, a headline, with no full stop.",
        "Main character": brief.hero,
        "Subject": is_story and not request.prompt and topic and not topic.position and topic.text,
        "Words to come": ", ".join(keyword.text + place_of(keyword) for keyword in in_text_order(request)),
        "Never say": ", ".join(request.avoid[:12]),
    }
    head = f"New {request.task}."
    return "\n".join([head, *(f"{label}: {value}" for label, value in lines.items() if value), cue_text(cue, brief)])


def _example_turns(example: examples.Example) -> list[Message]:
    request, passages = parse_request(example.request), example.sentences
    brief = Brief(request, request.source, example.hero)
    owed, opener, messages = list(request.keywords), opening_keyword(request), list[Message]()
    forms = dict(zip(request.keywords, Rules(request).forms, strict=True))
    for number, passage in enumerate(passages, 1):
        used = [keyword for keyword in owed if find_first(passage, forms[keyword])]
        free = [keyword for keyword in owed if not keyword.position and keyword is not opener]
        chosen = [keyword for keyword in used if keyword in free and not set(free) <= set(used)]
        using = tuple(keyword.text for keyword in used if keyword not in chosen)
        cue = Cue(number, len(passages), count_words(passage), using)
        if chosen:
            cue = replace(cue, some_of=tuple(keyword.text for keyword in free), how_many=len(chosen))
        asked = cue_text(cue, brief) if messages else _first_message(brief, cue)
        messages += [Message("user", asked), Message("assistant", passage)]
        owed = [keyword for keyword in owed if keyword not in used]
    return messages
