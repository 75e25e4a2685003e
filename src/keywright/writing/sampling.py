"""Plain generation, which enforces nothing: the baseline, and the positions paper's own method."""

from collections.abc import Sequence

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.writing.jobs import Job, advance
from keywright.writing.sampler import draw, log_softmax
from keywright.writing.settings import SampleSettings


def sample_text(
    engine: Engine, start: State, settings: SampleSettings, most_tokens: int, rng: np.random.Generator
) -> Job[str]:
    """With several beams, the best of the first so many texts to end."""
    ends = stop_tokens(engine)
    beams: list[tuple[float, State, list[int]]] = [(0.0, start, [])]
    finished: list[tuple[float, list[int]]] = []
    for length in range(1, most_tokens + 1):
        children = []
        for total, state, written in beams:
            scores = log_softmax(state.logits)
            scores[banned_tokens(written, settings, ends)] = -np.inf
            drawn = draw(scores, settings, rng)[: 2 * settings.beams if settings.beams > 1 else 1]
            children += [(total + float(scores[token]), state, [*written, token]) for token in drawn]
        children.sort(key=lambda child: -child[0])
        finished += [
            (total / length**settings.length_penalty, written[:-1] if written[-1] in ends else written)
            for total, _, written in children[: settings.beams]
            if written[-1] in ends or length == most_tokens
        ]
        going = [child for child in children if child[2][-1] not in ends][: settings.beams]
        if len(finished) >= settings.beams or length == most_tokens or not going:
            break
        states = yield from advance(engine, [(state, written[-1:]) for _, state, written in going])
        beams = [(total, state, written) for (total, _, written), state in zip(going, states, strict=True)]
    return decode(engine, max(finished, default=(0, []))[1])


def banned_tokens(written: Sequence[int], settings: SampleSettings, ends: list[int]) -> list[int]:
    """Only what has been written counts as a repeat, so that a summary can copy a name from its prompt."""
    banned = ends * (len(written) < settings.min_tokens)
    if size := settings.no_repeat_ngram:
        stem = written[len(written) - size + 1 :]
        banned += [
            written[at + size - 1] for at in range(len(written) - size + 1) if written[at : at + size - 1] == stem
        ]
    return banned


def stop_tokens(engine: Engine) -> list[int]:
    card, vocabulary = engine.card, engine.vocabulary
    if card.is_encoder_decoder or card.manifest or card.chats:
        return vocabulary.end_tokens
    return vocabulary.end_tokens + vocabulary.newlines  # it would go on to invent the next example


def decode(engine: Engine, tokens: Sequence[int]) -> str:
    return engine.vocabulary.join(tokens).decode(errors="replace").strip()
