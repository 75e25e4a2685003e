"""Plain sampling, with retries or under a mask, on Keywright's engine and with its sampler."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter

import numpy as np

from keywright.engines.protocol import Engine, Message, State
from keywright.prompts.asking import text_prompt
from keywright.prompts.building import build_prompt, chat_prompt
from keywright.rules.planning import Plan
from keywright.writing.sampler import draw
from keywright.writing.sampling import decode, stop_tokens
from keywright.writing.settings import guided_settings

ROWS = 16  # samples in a batch, or particles

Tokens = tuple[int, ...]
System = Callable[[Plan, float], Sequence[str]]  # is given a deadline, and returns its texts, the best first


def most_tokens(plan: Plan) -> int:
    return round(2.5 * plan.lengths[1]) + 16


def started(engine: Engine, plan: Plan) -> State:
    prompt = build_prompt(engine, plan.request, plan.lengths)
    return engine.start(prompt.tokens, prompt.fixed)


def sample(
    engine: Engine,
    plan: Plan,
    starts: list[State],
    rng: np.random.Generator,
    deadline: float,
    allowed: Callable[[Tokens], np.ndarray] | None = None,
) -> Iterator[str]:
    """Each text as it ends and leaves the batch; last, those that ran out of tokens or time."""
    settings, ends = guided_settings(plan.request), stop_tokens(engine)
    rows = [(state, Tokens()) for state in starts]
    for _ in range(most_tokens(plan)):
        going = []
        for state, text in rows:
            logits = np.where(allowed(text), state.logits, -np.inf) if allowed else state.logits
            if (token := draw(logits, settings, rng)[0]) in ends:
                yield decode(engine, text)
            else:
                going.append((state, (*text, token)))
        rows = going
        if not rows or perf_counter() > deadline:
            break
        states = engine.advance([(state, text[-1:]) for state, text in rows])
        rows = [(state, text) for state, (_, text) in zip(states, rows, strict=True)]
    yield from (decode(engine, text) for _, text in rows)


def retries(engine: Engine, seconds_for: Callable[[Plan], float]) -> System:
    """Batches until a text meets the rules. The first may run over the seconds; a later one is broken off."""

    def write(plan: Plan, deadline: float) -> list[str]:
        spent, rng = min(perf_counter() + seconds_for(plan), deadline), np.random.default_rng(plan.seed)
        starts, texts = [started(engine, plan)], []
        if engine.card.chats:  # half of the rows are told every rule, in place of being shown examples
            told = chat_prompt(engine, [Message("user", text_prompt(plan, plan.request.source, in_table=False))])
            starts.append(engine.start(told.tokens, told.fixed))
        while not texts or perf_counter() < spent:
            is_first = not texts
            for text in sample(engine, plan, starts * (ROWS // len(starts)), rng, deadline if is_first else spent):
                if plan.check(text).satisfied:
                    return [text]
                if is_first or perf_counter() < spent:
                    texts.append(text)
        return texts

    return write


def masking(engine: Engine) -> System:
    """One sample, with every token hidden that the grammar forbids."""
    from grammar import masks_for

    masks = masks_for(engine)

    def write(plan: Plan, deadline: float) -> list[str]:
        rng = np.random.default_rng(plan.seed)
        return list(sample(engine, plan, [started(engine, plan)], rng, deadline, masks(plan).allowed))

    return write
