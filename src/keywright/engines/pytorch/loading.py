"""Making an engine: from a name, tuned to the processor at hand, or around a network that the caller has loaded."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from keywright.engines import bundled, conversions
from keywright.engines.locating import constants, locate, revision_in_cache
from keywright.engines.manifest import Manifest, read_manifest
from keywright.engines.protocol import Card
from keywright.engines.pytorch.decoders import RowDecoder, TreeDecoder, supports_tree, tree_forward
from keywright.engines.pytorch.engine import TorchEngine
from keywright.engines.pytorch.fusing import is_llama_like, parts_of, quantized, shape_of
from keywright.engines.pytorch.llama import Llama, Shape
from keywright.engines.pytorch.pretrained import base_of, read_config, read_network, read_tokenizer, window_of
from keywright.engines.pytorch.tuning import DTYPES, best_precision, choose_device, has_fast_bf16, memory_of, tune
from keywright.engines.resources import require_disk, require_memory

_WORKING_MEMORY = 0.9e9  # bytes beside the weights
_CONVERTED_SHARE = 0.6  # of the weights' size in 16 bits

_log = logging.getLogger(__name__)


def load_engine(name: str, device: str | None = None, tuned: bool = True) -> TorchEngine:
    """Load a Hub model, a model folder or a PEFT folder. Untuned, it is plain transformers in fp32."""
    place = choose_device(device)

    def precision_for(folder: Path) -> str:
        return best_precision(place, is_llama_like(read_config(name, folder))) if tuned else "fp32"

    def check_room(folder: Path, size: int, to_download: int) -> None:
        if not (folder / "config.json").is_file():  # an adapter's base is checked in its turn
            return
        config, precision = read_config(name, folder), precision_for(folder)
        weights = size / (2 if "16" in str(config.get("dtype") or config.get("torch_dtype")) else 4)
        each = 1 if "int8" in precision else 2 if "16" in precision else 4
        require_memory(name, weights * each + _WORKING_MEMORY, memory_of(place))
        if "int8" in precision and not conversions.folder_for(_source(name, folder)).exists():
            needs = {conversions.cache_folder(): 2 * weights * _CONVERTED_SHARE}
            require_disk(name, needs | {Path(constants.HF_HUB_CACHE): to_download}, "KEYWRIGHT_CACHE or HF_HOME")

    folder, revision = (bundled.FOLDER, None) if name == bundled.NAME else locate(name, check_room=check_room)
    base, base_revision = base_of(folder, check_room)
    if name == bundled.NAME:
        revision = f"{base_revision}+{bundled.digest()}"
    precision, tokenizer = precision_for(base), read_tokenizer(name, folder, base)

    def read() -> Any:
        # Layers are converted one by one from the stored type, so a whole fp32 copy is never held.
        return read_network(name, folder, base, tokenizer, "auto").eval().requires_grad_(False)

    manifest, network = read_manifest(folder), None
    if "int8" in precision:
        stamp = conversions.fingerprint({folder, base})
        stored, traits = conversions.converted(_source(name, folder), stamp, _converter(name, read, tokenizer))
        parts = (load_file(stored / f"{number}.safetensors") for number in range(len(traits["files"])))
        llama = Llama(Shape(**traits["shape"]), parts, place, precision.removeprefix("int8-"))
        decoder = TreeDecoder(llama, place, torch.bfloat16 if has_fast_bf16(place) else torch.float32, frozen=True)
    elif tuned and is_llama_like(read_config(name, base)):
        source, dtype = read(), DTYPES[precision]
        traits = _traits(source, tokenizer)
        decoder = TreeDecoder(Llama(shape_of(source), parts_of(source), place, dtype), place, dtype, frozen=True)
    else:
        network = read()
        tune(network, place, precision) if tuned else network.to(device=place, dtype=torch.float32)
        return engine_around(network, tokenizer, name, revision, manifest, precision)
    card = _card(name, revision, place, precision, tokenizer, manifest, traits)
    return TorchEngine(card, tokenizer, decoder, traits["output_size"], traits["end_tokens"])


def engine_around(
    network: Any,
    tokenizer: Any,
    name: str | None = None,
    revision: str | None = None,
    manifest: Manifest | None = None,
    precision: str | None = None,
) -> TorchEngine:
    """Leaves the network as it is. One that has no `name` is the caller's, who may yet change its weights."""
    traits, place, frozen = _traits(network, tokenizer), network.device, name is not None
    if name is None:
        name = network.config.name_or_path or type(network).__name__
        revision = revision_in_cache(name)
    precision = precision or str(network.dtype).removeprefix("torch.")
    decoder = (
        TreeDecoder(tree_forward(network), place, network.dtype, frozen)
        if supports_tree(network)
        else RowDecoder(network)
    )
    card = _card(name, revision, place, precision, tokenizer, manifest, traits)
    return TorchEngine(card, tokenizer, decoder, traits["output_size"], traits["end_tokens"], network)


def _source(name: str, folder: Path) -> str:
    return str(folder.resolve()) if Path(name).expanduser().is_dir() else name


def _converter(name: str, read: Callable[[], Any], tokenizer: Any) -> Callable[[Path], dict[str, Any]]:
    def convert(into: Path) -> dict[str, Any]:
        _log.warning("converting %s to int8 in %s, once", name, into.parent)
        network = read()
        for number, part in enumerate(parts_of(network)):
            try:
                save_file(quantized(part), into / f"{number}.safetensors")
            except SafetensorError as error:
                raise OSError(str(error)) from error
        return _traits(network, tokenizer) | {"shape": asdict(shape_of(network))}

    return convert


def _traits(network: Any, tokenizer: Any) -> dict[str, Any]:
    """All that is taken from a transformers config. A conversion stores it."""
    config, ends = network.config, network.generation_config.eos_token_id
    window = window_of(network, tokenizer)
    if supports_tree(network):  # short of its sliding window, a model's attention is full
        window = min(window, getattr(config, "sliding_window", None) or window)
    return {
        "window": window,
        "parameters": network.num_parameters(),
        "output_size": config.get_text_config(decoder=True).vocab_size,
        "end_tokens": ends if isinstance(ends, list) else [ends],
        "is_encoder_decoder": config.is_encoder_decoder,
        "copies_instructions": config.is_encoder_decoder and "t5" not in config.model_type,
    }


def _card(
    name: str,
    revision: str | None,
    place: torch.device,
    precision: str,
    tokenizer: Any,
    manifest: Manifest | None,
    traits: dict[str, Any],
) -> Card:
    chats = bool(tokenizer.chat_template) and not (manifest or traits["is_encoder_decoder"])
    known = {key: traits[key] for key in ("window", "parameters", "is_encoder_decoder", "copies_instructions")}
    return Card(name, revision, str(place), precision, chats=chats, manifest=manifest, **known)
