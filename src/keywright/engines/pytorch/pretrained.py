"""Reading a network and its tokenizer from a folder, with no pickle and no remote code."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, logging

from keywright.engines.locating import locate
from keywright.errors import KeywrightError, MissingExtraError, ModelError
from keywright.papers import bilstm  # noqa: F401  (registers itself with the Auto classes)

_WINDOW_WHEN_UNSTATED = 2048


def is_adapter(folder: Path) -> bool:
    return (folder / "adapter_config.json").is_file()


def read_pretrained(name: str, folder: Path, dtype: str | torch.dtype) -> tuple[Any, Any]:
    """The network and its tokenizer. An adapter comes merged into its base, in fp32."""
    try:
        with _quiet():
            return _read_adapter(folder) if is_adapter(folder) else (_network(folder, dtype), _tokenizer(folder))
    except KeywrightError:
        raise
    except Exception as error:  # a damaged or unsupported folder can fail anywhere inside transformers
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f'"{name}" could not be loaded as a text-generating model ({reason}); '
            f"if its files are damaged, replace {folder}; otherwise choose another model"
        ) from error


def window_of(network: Any, tokenizer: Any) -> int:
    """The most tokens in a sequence. An encoder and its decoder each have this many."""
    config = network.config.get_text_config(decoder=True)
    stated = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", None)
    return stated or min(tokenizer.model_max_length, _WINDOW_WHEN_UNSTATED)


def _tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _network(folder: Path, dtype: str | torch.dtype) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    loader = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    network, report = loader.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its files lack weights such as {min(report['missing_keys'])}")
    return network


def _read_adapter(folder: Path) -> tuple[Any, Any]:
    try:
        from peft import PeftModel
    except ImportError:
        raise MissingExtraError(f"the LoRA adapter {folder}", "peft", "train") from None
    if not (folder / "adapter_model.safetensors").is_file():  # peft would fall back on a pickle
        raise ValueError("it has no adapter_model.safetensors")
    base, _ = locate(json.loads((folder / "adapter_config.json").read_bytes())["base_model_name_or_path"])
    tokenizer = _tokenizer(folder if (folder / "tokenizer_config.json").is_file() else base)
    network = _network(base, torch.float32)
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    return PeftModel.from_pretrained(network, folder, torch_device="cpu").merge_and_unload(), tokenizer


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Hide transformers' advice to model authors, and a progress bar that only flashes. Downloads keep theirs."""
    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
