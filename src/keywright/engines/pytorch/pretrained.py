"""Reading a network and its tokenizer from a folder, with no pickle and no remote code."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

from keywright import plugins
from keywright.engines import bundled
from keywright.engines.folders import base_of, read_config, read_tokenizer, reading
from keywright.errors import MissingExtraError, ModelError

_WINDOW_WHEN_UNSTATED = 2048


def read_pretrained(name: str, folder: Path, dtype: str | torch.dtype) -> tuple[Any, Any]:
    """The network and its tokenizer. An adapter comes merged into its base."""
    base, _ = base_of(folder)
    tokenizer = read_tokenizer(name, folder, base)
    return read_network(name, folder, base, tokenizer, dtype), tokenizer


def read_network(name: str, folder: Path, base: Path, tokenizer: Any, dtype: str | torch.dtype) -> Any:
    with reading(name, folder):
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
    with reading(name, folder):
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
