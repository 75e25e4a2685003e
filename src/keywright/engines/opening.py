"""Choosing the engine for a model."""

import re
from pathlib import Path
from typing import Any

from keywright.engines import bundled
from keywright.engines.gguf.locating import is_gguf
from keywright.engines.protocol import Engine
from keywright.engines.remote.services import SERVICES
from keywright.errors import InputError
from keywright.extras import require

_OLLAMA_NAME = re.compile(r"[\w.-]{2,}:[\w.-]+")


def open_engine(model: Any, tokenizer: Any, device: str | None, tuned: bool) -> Engine:
    """`model` is a name, or a loaded transformers model with its tokenizer."""
    if is_gguf(model):
        require("a GGUF model", "llama_cpp", extra="gguf")
        from keywright.engines.gguf.engine import GgufEngine

        return GgufEngine(model, device)
    if isinstance(model, str) and _OLLAMA_NAME.fullmatch(model) and model != bundled.NAME and not Path(model).exists():
        raise InputError(
            f'"{model}" names no service ({", ".join(SERVICES)}); if it is Ollama\'s, name it as ollama:{model}'
        )
    from keywright.engines.pytorch.loading import engine_around, load_engine

    return load_engine(model, device, tuned) if isinstance(model, str) else engine_around(model, tokenizer)
