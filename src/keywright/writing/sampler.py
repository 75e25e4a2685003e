"""The one way in which tokens are drawn."""

import numpy as np

from keywright.writing.settings import Settings

_NEGLIGIBLE = 20.0  # nats below the likeliest token
_SPARES = 40


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())


def draw(scores: np.ndarray, settings: Settings, rng: np.random.Generator) -> list[int]:
    """Tokens sampled without replacement, so that the first is a plain sample and each next one can stand in for it.

    After those inside top-k and top-p come a few spares, the likeliest first.
    """
    tokens = np.flatnonzero(scores > scores.max() - _NEGLIGIBLE * max(settings.temperature, 1))
    most = max(settings.top_k if settings.temperature else 1, _SPARES, 2 * settings.beams)
    if len(tokens) > most and (settings.top_k or not settings.temperature):
        tokens = np.sort(tokens[np.argpartition(scores[tokens], -most)[-most:]])
    tokens = tokens[np.argsort(-scores[tokens], kind="stable")]
    if not settings.temperature:
        return tokens.tolist()
    tempered = (scores[tokens[: settings.top_k or None]].astype(float) - scores.max()) / settings.temperature
    reached = np.exp(tempered).cumsum()
    count = 1 + int((reached[:-1] < settings.top_p * reached[-1]).sum())
    # A generator of its own keeps later draws in step, however many tokens were in the running here.
    noise = np.random.default_rng(rng.integers(2**63)).gumbel(size=count)
    return [*tokens[np.argsort(-tempered[:count] - noise)].tolist(), *tokens[count:most].tolist()]
