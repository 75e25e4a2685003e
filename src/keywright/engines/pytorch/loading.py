"""Making an engine: from a name, tuned to the processor at hand, or around a network that the caller has loaded."""

import contextlib
import gc
import logging
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch

from keywright.engines import bundled
from keywright.engines.locating import locate
from keywright.engines.manifest import Manifest, read_manifest
from keywright.engines.protocol import Card
from keywright.engines.pytorch.converting import int8_llama
from keywright.engines.pytorch.devices import CPU, DTYPES, accelerators, best_precision, has_fast_bf16, named_device
from keywright.engines.pytorch.engine import TorchEngine
from keywright.engines.pytorch.fusing import is_llama_like, parts_of, shape_of
from keywright.engines.pytorch.health import UnfitDeviceError, on_trial, require_sound_output
from keywright.engines.pytorch.llama import Llama
from keywright.engines.pytorch.pretrained import (
    base_of,
    is_adapter,
    read_config,
    read_network,
    read_skeleton,
    read_tokenizer,
)
from keywright.engines.pytorch.room import require_room
from keywright.engines.pytorch.row_decoder import RowDecoder
from keywright.engines.pytorch.stock import supports_tree, tree_forward
from keywright.engines.pytorch.traits import Traits, traits_of
from keywright.engines.pytorch.tree_decoder import TreeDecoder
from keywright.engines.pytorch.tuning import tune
from keywright.engines.snapshots import revision_in_cache

_log = logging.getLogger(__name__)


def load_engine(name: str, device: str | None = None, tuned: bool = True) -> TorchEngine:
    """Load a Hub model, a model folder or a PEFT folder. Untuned, it is plain transformers in fp32.

    Unless a device is named, it goes on the first accelerator that can serve it, or else on the CPU.
    """
    if device is not None and device != "auto":
        return _load_on(named_device(device), name, tuned)
    for accelerator, following in pairwise([*accelerators(), CPU]):
        try:
            return _load_on(accelerator, name, tuned)
        except UnfitDeviceError as error:
            _log.warning("%s; trying %s instead", error.args[0], following)
        gc.collect()  # what was loaded there
        with contextlib.suppress(RuntimeError):  # after some faults, a device refuses every call
            torch.accelerator.empty_cache()
    return _load_on(CPU, name, tuned)


def _load_on(place: torch.device, name: str, tuned: bool) -> TorchEngine:
    with on_trial(name, place):
        if place != CPU:
            torch.ones(2, device=place).sum().item()  # before anything is downloaded for it
        engine = _load(place, name, tuned)
        if place != CPU:
            require_sound_output(engine)
    return engine


def _load(place: torch.device, name: str, tuned: bool) -> TorchEngine:
    def precision_for(config: dict[str, Any]) -> str:
        return best_precision(place, is_llama_like(config)) if tuned else "fp32"

    def check_room(folder: Path, size: int, to_download: int) -> None:
        if size and not is_adapter(folder):  # an adapter's base is checked in its turn
            config = read_config(name, folder)
            skeleton = None if is_llama_like(config) else read_skeleton(name, folder)
            require_room(name, config, size, to_download, place, precision_for(config), skeleton)

    def read() -> Any:
        # Layers are converted one by one from the stored type, so a whole fp32 copy is never held.
        return read_network(name, folder, base, tokenizer, "auto").eval().requires_grad_(False)

    folder, revision = (bundled.FOLDER, None) if name == bundled.NAME else locate(name, check_room=check_room)
    base, base_revision = base_of(folder, check_room)
    if name == bundled.NAME:
        revision = f"{base_revision}+{bundled.digest()}"
    config, manifest, tokenizer = read_config(name, base), read_manifest(folder), read_tokenizer(name, folder, base)
    precision, network = precision_for(config), None
    decoder: TreeDecoder | RowDecoder
    if "int8" in precision:
        llama, traits = int8_llama(name, {folder, base}, read, tokenizer, precision.removeprefix("int8-"))
        decoder = TreeDecoder(llama, place, torch.bfloat16 if has_fast_bf16(place) else torch.float32, frozen=True)
    elif tuned and is_llama_like(config):
        source, dtype = read(), DTYPES[precision]
        llama, traits = Llama(shape_of(source), parts_of(source), place, dtype), traits_of(source, tokenizer)
        decoder = TreeDecoder(llama, place, dtype, frozen=True)
    else:
        network = read()
        traits = traits_of(network, tokenizer)  # packed weights would go uncounted
        if tuned:
            tune(network, place, precision)
        else:
            network.to(device=place, dtype=torch.float32)
        decoder = _stock_decoder(network, frozen=True)
    card = _card(name, revision, place, precision, traits, tokenizer, manifest)
    return TorchEngine(card, tokenizer, decoder, traits.output_size, traits.end_tokens, network)


def engine_around(network: Any, tokenizer: Any) -> TorchEngine:
    """Leaves the network as it is. It is the caller's, who may yet change its weights."""
    name, traits = network.config.name_or_path or type(network).__name__, traits_of(network, tokenizer)
    precision = str(network.dtype).removeprefix("torch.")
    card = _card(name, revision_in_cache(name), network.device, precision, traits, tokenizer, None)
    decoder = _stock_decoder(network, frozen=False)
    return TorchEngine(card, tokenizer, decoder, traits.output_size, traits.end_tokens, network)


def _stock_decoder(network: Any, frozen: bool) -> TreeDecoder | RowDecoder:
    if supports_tree(network):
        return TreeDecoder(tree_forward(network), network.device, network.dtype, frozen)
    return RowDecoder(network)


def _card(
    name: str,
    revision: str | None,
    place: torch.device,
    precision: str,
    traits: Traits,
    tokenizer: Any,
    manifest: Manifest | None,
) -> Card:
    return Card(
        name,
        revision,
        str(place),
        precision,
        window=traits.window,
        parameters=traits.parameters,
        chats=bool(tokenizer.chat_template) and not (manifest or traits.is_encoder_decoder),
        is_encoder_decoder=traits.is_encoder_decoder,
        copies_instructions=traits.copies_instructions,
        manifest=manifest,
    )
