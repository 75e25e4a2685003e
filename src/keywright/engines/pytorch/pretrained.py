"""Reading a network and its tokenizer from a folder, with no pickle and no remote code."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers import logging

from keywright import plugins
from keywright.engines import bundled
from keywright.engines.locating import RoomCheck, locate
from keywright.engines.manifest import read_manifest
from keywright.engines.pytorch.health import memory_errors
from keywright.errors import KeywrightError, MissingExtraError, ModelError

_WINDOW_WHEN_UNSTATED = 2048


def is_adapter(folder: Path) -> bool:
    return (folder / "adapter_config.json").is_file()


def read_pretrained(name: str, folder: Path, dtype: str | torch.dtype) -> tuple[Any, Any]:
    """The network and its tokenizer. An adapter comes merged into its base."""
    base, _ = base_of(folder)
    tokenizer = read_tokenizer(name, folder, base)
    return read_network(name, folder, base, tokenizer, dtype), tokenizer


def base_of(folder: Path, check_room: RoomCheck | None = None) -> tuple[Path, str | None]:
    """An adapter's base model, at the revision on which it was trained; any other model is its own."""
    if not is_adapter(folder):
        return folder, None
    with _reading(str(folder), folder):
        config, manifest = json.loads((folder / "adapter_config.json").read_bytes()), read_manifest(folder)
        revision = (manifest and manifest.run.get("base_revision")) or config.get("revision")
        return locate(config["base_model_name_or_path"], revision, check_room)


def read_config(name: str, folder: Path) -> dict[str, Any]:
    with _reading(name, folder):
        return dict(json.loads((folder / "config.json").read_bytes()))


def read_tokenizer(name: str, folder: Path, base: Path) -> Any:
    own = folder if (folder / "tokenizer_config.json").is_file() else base
    plugins.find("model type", read_config(name, base).get("model_type"))
    with _reading(name, own):
        return transformers.AutoTokenizer.from_pretrained(own, trust_remote_code=False)


def read_network(name: str, folder: Path, base: Path, tokenizer: Any, dtype: str | torch.dtype) -> Any:
    with _reading(name, folder):
        if folder == bundled.FOLDER:
            return _with_bundled_adapter(_network(base, dtype))
        return _network(folder, dtype) if folder == base else _with_adapter(folder, base, tokenizer)


def window_of(network: Any, tokenizer: Any) -> int:
    """The most tokens in a sequence. An encoder and its decoder each have this many."""
    config = network.config.get_text_config(decoder=True)
    stated = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", None)
    return stated or min(tokenizer.model_max_length, _WINDOW_WHEN_UNSTATED)


def read_skeleton(name: str, folder: Path) -> Any:
    """The network without its weights, from config.json alone. One that cannot write text is refused."""
    kind = read_config(name, folder).get("model_type")
    plugins.find("model type", kind)
    with _reading(name, folder):
        if kind is None or kind in transformers.CONFIG_MAPPING:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if type(config) in _loader(config)._model_mapping:
                with torch.device("meta"):
                    return _loader(config).from_config(config, trust_remote_code=False)
    raise ModelError(
        f'"{name}" has the architecture "{kind}", which transformers {transformers.__version__} cannot load as a '
        "text-generating model; use a GGUF file of it, serve it and name that with --endpoint, or choose another model"
    )


def _loader(config: Any) -> Any:
    return transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM


def _network(folder: Path, dtype: str | torch.dtype) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    network, report = _loader(config).from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its files lack weights such as {min(report['missing_keys'])}")
    return network


def _with_adapter(folder: Path, base: Path, tokenizer: Any) -> Any:
    try:
        from peft import PeftModel
    except ImportError:
        raise MissingExtraError(f"the LoRA adapter {folder}", "peft", "train") from None
    if not (folder / "adapter_model.safetensors").is_file():  # peft would fall back on a pickle
        raise ValueError("it has no adapter_model.safetensors")
    network = _network(base, torch.float32)
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    return PeftModel.from_pretrained(network, folder, torch_device="cpu").merge_and_unload()


@torch.no_grad()
def _with_bundled_adapter(network: Any) -> Any:
    """PEFT would do this too, but it is an extra."""
    config = json.loads((bundled.FOLDER / "adapter_config.json").read_bytes())
    weights = load_file(bundled.FOLDER / "adapter_model.safetensors")
    network.float()  # the base's bf16 would round most of the change away
    for name, down in weights.items():
        if name.endswith(".lora_A.weight"):
            layer = network.get_submodule(name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
            up = weights[name.replace("lora_A", "lora_B")]
            layer.weight.addmm_(up.float(), down.float(), alpha=config["lora_alpha"] / config["r"])
    return network


@contextlib.contextmanager
def _reading(name: str, folder: Path) -> Iterator[None]:
    try:
        with _quiet(), memory_errors(name, "cpu"):
            yield
    except KeywrightError:
        raise
    except Exception as error:  # a damaged or unsupported folder can fail anywhere inside transformers
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f'"{name}" could not be loaded as a text-generating model ({reason}); '
            f"if its files are damaged, replace {folder}; otherwise choose another model"
        ) from error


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
