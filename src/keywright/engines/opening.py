"""Choosing the engine for a model."""

import ctypes
import re
import sys
from importlib.metadata import version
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
    if isinstance(model, str) and tuned and (device == "cpu" or (device in (None, "auto") and _has_only_a_cpu())):
        from keywright.engines.int8.loading import converted_engine

        if engine := converted_engine(model):
            return engine
    from keywright.engines.pytorch.loading import engine_around, load_engine

    return load_engine(model, device, tuned) if isinstance(model, str) else engine_around(model, tokenizer)


def _has_only_a_cpu() -> bool:
    """Whether that is certain without asking torch, which takes seconds to import."""
    build = version("torch").partition("+")[2]
    if sys.platform == "darwin" or not re.fullmatch(r"cpu|cu\d+|", build):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")  # NVIDIA's driver
    except OSError:
        return True
    return build == "cpu"
