"""Loading the model that training starts from, and choosing its precision."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from keywright.errors import InputError, ModelError

_USUAL_WINDOW = 1024


def base_model_name(model: str) -> str:
    """A Hub id, or a folder by a path that holds from anywhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def load_base_model(name: str, task: str) -> tuple[Any, Any]:
    """The model in fp32, and its tokenizer."""
    if (Path(name) / "adapter_config.json").exists():
        raise InputError(f"{name} holds an adapter. Give --model a whole model, such as the adapter's own base.")
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the model {name}: {error}") from error
    if config.is_encoder_decoder != (task == "summary"):
        needed = "an encoder-decoder model such as BART" if task == "summary" else "a decoder-only model such as GPT-2"
        raise InputError(f"A {task} corpus needs {needed}, and {name} is not one. Choose another --model.")
    loader = AutoModelForSeq2SeqLM if task == "summary" else AutoModelForCausalLM
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = loader.from_pretrained(name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the model {name}: {error}") from error
    if tokenizer.eos_token_id is None:
        raise ModelError(f"The tokenizer of {name} has no end-of-text token. Choose another --model.")
    return model, tokenizer


def window_of(model: Any) -> int:
    return getattr(model.config, "max_position_embeddings", None) or _USUAL_WINDOW


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulating it is much slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return False
