"""Loading the model that training starts from."""

from pathlib import Path
from typing import Any

import torch

from keywright.engines.folders import is_adapter
from keywright.engines.locating import locate
from keywright.engines.pytorch.pretrained import read_pretrained
from keywright.errors import InputError, ModelError


def base_model_name(model: str) -> str:
    """A Hub id, or a folder by a path that holds from anywhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def load_base_model(name: str, task: str) -> tuple[Any, Any, str | None]:
    """The model in fp32, its tokenizer and its revision."""
    folder, revision = locate(name)
    if is_adapter(folder):
        raise InputError(f"{name} holds an adapter. Give --model a whole model, such as the adapter's own base.")
    model, tokenizer = read_pretrained(name, folder, torch.float32)
    if model.config.is_encoder_decoder != (task == "summary"):
        needed = "an encoder-decoder model such as BART" if task == "summary" else "a decoder-only model such as GPT-2"
        raise InputError(f"A {task} corpus needs {needed}, and {name} is not one. Choose another --model.")
    if tokenizer.eos_token_id is None:
        raise ModelError(f"The tokenizer of {name} has no end-of-text token. Choose another --model.")
    model.name_or_path = model.config.name_or_path = name  # what an adapter records as its base, not the cache's path
    return model, tokenizer, revision
