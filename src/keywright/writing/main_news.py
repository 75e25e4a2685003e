"""Asking for an article's main news before any keyword can pull a summary away from it."""

from typing import NamedTuple

from keywright.engines.protocol import Engine, State
from keywright.prompts import turns
from keywright.prompts.building import chat_prompt
from keywright.writing.assistant import Pulse
from keywright.writing.jobs import Job, advance

MOST_TOKENS = 60


class Reading(NamedTuple):
    """Every draft goes on from it, so the article is read once."""

    state: State
    size: int  # in tokens
    main_news: str


def read_article(engine: Engine, article: str, pulse: Pulse) -> Job[Reading | None]:
    """None if the model's window is too short."""
    prompt, vocabulary = chat_prompt(engine, turns.article_conversation(article)), engine.vocabulary
    if engine.card.room_after(len(prompt.tokens)) <= MOST_TOKENS:
        return None
    state, written = engine.start(prompt.tokens, prompt.fixed), list[int]()
    while len(written) < MOST_TOKENS and (token := int(state.logits.argmax())) not in vocabulary.end_tokens:
        pulse()
        written.append(token)
        (state,) = yield from advance(engine, [(state, [token])])
    return Reading(state, len(prompt.tokens) + len(written), vocabulary.join(written).decode(errors="ignore"))
