"""The net: a beam search, token by token, in which no step leaves a rule unmeetable. It serves any model."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.errors import ModelError, NoTextError
from keywright.prompts.building import Prompt, opening_tokens
from keywright.rules.guard import Progress
from keywright.writing.jobs import Job, Watcher, advance
from keywright.writing.policy import Policy, Prefix
from keywright.writing.sampler import draw, log_softmax
from keywright.writing.settings import Settings
from keywright.writing.style import tidy

_SPARE_TOKENS_PER_WORD = 3


@dataclass(frozen=True, slots=True)
class _Candidate:
    state: State  # before its last token
    tokens: tuple[int, ...]
    prefix: Prefix
    log_prob: float

    @property
    def promise(self) -> float:
        return self.log_prob + self.prefix.promise


def search(
    engine: Engine,
    prompt: Prompt,
    policy: Policy,
    opening: tuple[str, Progress],
    settings: Settings,
    rng: np.random.Generator,
    taken: Collection[str],
    watch: Watcher,
) -> Job[str]:
    """The likeliest text found, by the token, that goes on from the opening and is not `taken` (normalized)."""
    text, progress = opening
    given = opening_tokens(engine, text)
    needed, room = policy.tokens_needed(progress), engine.card.room_after(len(prompt.tokens)) - len(given)
    if room < needed:
        raise ModelError(
            f'the window of "{engine.card.name}" is too short: it leaves {max(room, 0):,} tokens for '
            f"{progress.shortest:,} words; ask for fewer words, or choose a model with a longer window"
        )
    budget = min(room, needed + _SPARE_TOKENS_PER_WORD * (progress.longest - progress.words + 1))
    states = yield from advance(engine, [(engine.start(prompt.tokens, prompt.fixed), given)])
    candidates = [_Candidate(states[0], (), policy.prefix(progress, budget), 0.0)]
    finished: dict[str, float] = {}

    def written(candidate: _Candidate) -> str:
        return tidy(text + engine.vocabulary.join(candidate.tokens).decode(errors="ignore"))

    while True:
        children = []
        for parent, state in zip(candidates, states, strict=True):
            log_probs = log_softmax(state.logits)
            offered = draw(log_probs, settings, rng)
            for choice in policy.choices(parent.prefix, log_probs, offered, max(settings.beams // 4, 2)):
                log_prob = parent.log_prob + choice.log_prob
                if choice.prefix:
                    children.append(_Candidate(state, (*parent.tokens, choice.token), choice.prefix, log_prob))
                elif parent.prefix.progress.text.rstrip() not in taken:
                    merit = log_prob / (len(parent.tokens) + 1)
                    finished[written(parent)] = max(merit, finished.get(written(parent), merit))
        candidates = _survivors(children, settings.beams, taken)
        if not candidates or len(finished) >= 2 * settings.beams:
            break
        watch(written(candidates[0]), candidates[0].prefix.progress.percent / 100)
        states = yield from advance(engine, [(candidate.state, candidate.tokens[-1:]) for candidate in candidates])
    if not (finished or taken) and (fewest := policy.moves.layout.rules.request.min_chars):
        raise NoTextError(f"no text reached {fewest:,} characters in so few words; allow more, or lower min_chars")
    if not finished:
        raise NoTextError(
            f"only {len(taken)} distinct texts were found for this request; ask for fewer, or allow more words"
        )
    return max(finished, key=finished.__getitem__)


def _survivors(children: list[_Candidate], width: int, taken: Collection[str]) -> list[_Candidate]:
    """The most promising, and always one that is sure to reach an end. Those that retrace a taken text come last."""

    def rank(child: _Candidate) -> tuple[bool, float]:
        return any(text.startswith(child.prefix.progress.text.rstrip()) for text in taken), -child.promise

    distinct: dict[tuple[int, ...], _Candidate] = {}
    for child in sorted(children, key=rank):
        distinct.setdefault(child.tokens + child.prefix.queue, child)
    ranked = list(distinct.values())
    if any(child.prefix.progress.safe for child in ranked[:width]):
        return ranked[:width]
    return ranked[:width] + [child for child in ranked if child.prefix.progress.safe][:1]
