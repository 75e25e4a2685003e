"""What can be had of a model by chat alone: replies, and its leaning on a yes-or-no question."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from keywright.engines.protocol import Engine, Message, State
from keywright.errors import ModelError
from keywright.prompts.building import chat_prompt, shared_size, stem_size
from keywright.writing.jobs import Job, advance
from keywright.writing.sampler import draw
from keywright.writing.settings import Settings
from keywright.writing.style import at_sentence_end

Conversation = Sequence[Message]  # all but its last message are the same in many calls
Pulse = Callable[[], None]  # is called often while the work goes on, and may raise to abandon it
Watch = Callable[[str, bool], bool]  # is shown a reply after each word, and whether its sentence or line has ended
_Stretch = tuple[State, int, list[int]]  # a state, the tokens that it has read past its stem, and whose they are

_CAPABLE = 12e9  # parameters; see `benchmarks/following.py`
_MOST_ROWS = 32  # at once; each holds a row of logits and its share of the cache
_WORTH_A_PASS = 16  # tokens saved by reading a shared stretch once


class _Row(NamedTuple):
    number: int  # of its conversation
    state: State  # before `unread`
    written: tuple[int, ...] = ()
    unread: tuple[int, ...] = ()
    back: "_Row | None" = None  # itself, as it was when its last sentence ended


class Responder(Protocol):
    name: str
    is_capable: bool  # of following a whole request; any other is led a sentence and a question at a time

    def replies(
        self,
        conversations: Sequence[Conversation],
        count: int,
        most_tokens: int,
        settings: Settings,
        rng: np.random.Generator,
        pulse: Pulse,
    ) -> Job[list[list[str]]]:
        """Up to `count` for each conversation. One that is empty or cut off is left out."""


def ask(
    responder: Responder,
    prompt: str,
    words: int,
    settings: Settings,
    rng: np.random.Generator,
    pulse: Pulse,
    count: int = 1,
) -> Job[list[str]]:
    """With room for a text of so many words in several wordings."""
    (replies,) = yield from responder.replies([[Message("user", prompt)]], count, 9 * words + 200, settings, rng, pulse)
    return replies


def pick(responder: Responder, prompt: str, texts: Sequence[str], rng: np.random.Generator, pulse: Pulse) -> Job[str]:
    """The one whose number is the answer to the prompt; failing that, the first."""
    if len(texts) == 1:
        return texts[0]
    replies = yield from ask(responder, prompt, 0, Settings(temperature=0), rng, pulse)
    numbers = (int(number) for reply in replies for number in re.findall(r"\b\d\b", reply))
    return next((texts[number - 1] for number in numbers if 0 < number <= len(texts)), texts[0])


def no_use(responder: Responder, replies: Sequence[str]) -> ModelError:
    said = f'says "{textwrap.shorten(replies[0], 200)}"' if replies else "gives replies that are empty or cut off"
    return ModelError(f'"{responder.name}" does not answer what it is asked, but {said}; see to it, or choose another')


class LocalResponder:
    """Serves one job. It remembers the last source that it read: all of a conversation but its last line."""

    def __init__(self, engine: Engine) -> None:
        self.name = engine.card.name
        self.is_capable = engine.card.parameters >= _CAPABLE
        self._engine = engine
        self._stem: tuple[list[int], Any] = [], None

    def replies(
        self,
        conversations: Sequence[Conversation],
        count: int,
        most_tokens: int,
        settings: Settings,
        rng: np.random.Generator,
        pulse: Pulse,
        may_go_on: Watch | None = None,
    ) -> Job[list[list[str]]]:
        """A reply that `may_go_on` stops begins its sentence again, and then the slowest quarter are not waited for."""
        size, replies = max(_MOST_ROWS // count, 1), [list[str]() for _ in conversations]
        for first in range(0, len(conversations), size):
            states = yield from self._read(conversations[first : first + size], most_tokens, pulse)
            rows = [_Row(number, state) for number, state in enumerate(states, first) for _ in range(count)]
            for _ in range(most_tokens):
                rows = [own for row in rows if (own := self._grown(row, settings, rng, may_go_on, replies))]
                if not rows or (may_go_on and 4 * len(rows) <= count * len(states)):
                    break
                pulse()
                grown = yield from advance(self._engine, [(row.state, row.unread) for row in rows])
                rows = [row._replace(state=state, unread=()) for row, state in zip(rows, grown, strict=True)]
        return replies

    def _grown(
        self, row: _Row, settings: Settings, rng: np.random.Generator, may_go_on: Watch | None, replies: list[list[str]]
    ) -> _Row | None:
        """With one more token; or None, once it has been added to the `replies`."""
        vocabulary, token = self._engine.vocabulary, draw(row.state.logits, settings, rng)[0]
        text, piece = vocabulary.join(row.written).decode(errors="replace"), vocabulary.pieces[token]
        is_last, back = token in vocabulary.end_tokens, row.back or row
        if may_go_on and text[-1:].strip() and not piece[:1].isalnum():
            is_ended = is_last or b"\n" in piece or (piece[:1] == b" " and at_sentence_end(text))
            if not may_go_on(text, is_ended):
                return back
            back = row._replace(back=None) if is_ended else back
        if not is_last:
            return _Row(row.number, row.state, (*row.written, token), (token,), back if may_go_on else None)
        replies[row.number] += filter(None, [text.strip()])
        return None

    def leanings(self, conversations: Sequence[Conversation], pulse: Pulse) -> Job[list[float]]:
        """For each, the log odds that the answer is Yes and not No."""
        return [float(yes - no) for yes, no in (yield from self.odds(conversations, ("Yes", "No"), pulse))]

    def odds(
        self, conversations: Sequence[Conversation], answers: Sequence[str], pulse: Pulse
    ) -> Job[list[np.ndarray]]:
        """For each, the logit of each answer's first token."""
        tokens, odds = [self._engine.vocabulary.tokenize(answer)[0] for answer in answers], []
        for first in range(0, len(conversations), _MOST_ROWS // 4):
            states = yield from self._read(conversations[first : first + _MOST_ROWS // 4], 1, pulse)
            odds += [state.logits[tokens] for state in states]
        return odds

    def _read(self, conversations: Sequence[Conversation], room: int, pulse: Pulse) -> Job[list[State]]:
        engine, rests = self._engine, list[list[int]]()
        stems: list[_Stretch] = []
        for conversation in conversations:
            prompt = chat_prompt(engine, conversation)
            if engine.card.room_after(len(prompt.tokens)) < room:
                raise ModelError(
                    f'the window of "{self.name}" is too short: it holds {engine.card.window:,} tokens, and a prompt '
                    f"takes {len(prompt.tokens):,}; choose a model with a longer one"
                )
            pulse()
            stem = prompt.tokens[: max(stem_size(engine, conversation, prompt), 1)]
            if stem != self._stem[0]:
                self._stem = stem, engine.start(stem, prompt.fixed)
                stems.append((self._stem[1], 0, []))
            elif not stems:
                stems.append((self._stem[1], 0, []))
            stems[-1][2].append(len(rests))
            rests.append(prompt.tokens[len(stem) :])
        return (yield from _read_branches(engine, stems, rests, pulse))


def _read_branches(engine: Engine, stretches: list[_Stretch], rests: list[list[int]], pulse: Pulse) -> Job[list[State]]:
    """Tokens that several prompts share are read once."""
    states: dict[int, State] = {}
    while stretches:
        parts = []
        for state, read, numbers in stretches:
            by_next: dict[int, list[int]] = {}
            for number in numbers:
                if len(rests[number]) == read:
                    states[number] = state
                else:
                    by_next.setdefault(rests[number][read], []).append(number)
            for alike in by_next.values():
                size = shared_size([rests[number][read:] for number in alike])
                shared = rests[alike[0]][read : read + size]
                if len(alike) > 2 or len(shared) * (len(alike) - 1) >= _WORTH_A_PASS:
                    parts.append((state, shared, read + len(shared), alike))
                else:
                    parts += [(state, rests[number][read:], len(rests[number]), [number]) for number in alike]
        pulse()
        grown = yield from advance(engine, [(state, tokens) for state, tokens, _, _ in parts])
        stretches = [(state, read, numbers) for state, (_, _, read, numbers) in zip(grown, parts, strict=True)]
    return [states[number] for number in range(len(rests))]
