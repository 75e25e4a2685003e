"""Noticing that a device cannot serve a model: its memory runs out, or it computes wrongly."""

import contextlib
import warnings
from collections.abc import Iterator

import numpy as np
import torch

from keywright.engines.protocol import Engine
from keywright.engines.resources import UnfitDeviceError, memory_errors

_TRIAL_TEXT = "The old keeper climbed the stairs of the lighthouse, and he lit the lamp."
_LEAST_CORRELATION = 0.98  # of two runs' logits; rounding to 16 bits leaves it well above this


@contextlib.contextmanager
def on_trial(name: str, device: torch.device) -> Iterator[None]:
    """For the first work on a device. A build of torch that has no code for it fails only then."""
    if device.type == "cpu":
        with memory_errors(name, "cpu"):
            yield
        return
    try:
        with memory_errors(name, str(device)):
            yield
    except (RuntimeError, TypeError) as error:  # MPS refuses a number format with a TypeError
        reason = str(error).strip().partition("\n")[0]
        raise UnfitDeviceError(f'this build of torch cannot run "{name}" on {device} ({reason})') from error


def require_sound_output(engine: Engine) -> None:
    """Read a text at once, and again by tokens beside another row. Any model's logits are finite, and agree."""
    tokens = engine.encode(_TRIAL_TEXT)[:12]
    state = engine.start(tokens)
    (at_once,) = engine.advance([(state, tokens)])
    for token, other in zip(tokens, reversed(tokens), strict=True):
        _, state = engine.advance([(state, [other]), (state, [token])])
    with warnings.catch_warnings(action="ignore"):  # logits that are not finite, or all alike, give NaN
        agrees = np.corrcoef(at_once.logits, state.logits)[0, 1] > _LEAST_CORRELATION
    if not agrees:
        raise UnfitDeviceError(f'"{engine.card.name}" gave unsound numbers in a trial on {engine.card.device}')
