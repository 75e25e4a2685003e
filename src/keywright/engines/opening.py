"""Choosing the engine for a model."""

from typing import Any

from keywright.engines.protocol import Engine


def open_engine(model: Any, tokenizer: Any, device: str | None, tuned: bool) -> Engine:
    """`model` is a name, or a loaded transformers model with its tokenizer."""
    from keywright.engines.pytorch.loading import engine_around, load_engine

    return load_engine(model, device, tuned) if isinstance(model, str) else engine_around(model, tokenizer)
