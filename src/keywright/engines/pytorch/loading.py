"""Making an engine: from a name, tuned to the processor at hand, or around a network that the caller has loaded."""

import contextlib
import gc
import logging
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch

from keywright.engines.decoder import Decoder
from keywright.engines.folder_engine import FolderEngine
from keywright.engines.folders import find_files, is_adapter, read_config, read_tokenizer
from keywright.engines.int8.loading import int8_engine
from keywright.engines.manifest import read_manifest
from keywright.engines.pytorch.converting import convert_once
from keywright.engines.pytorch.devices import CPU, DTYPES, accelerators, best_precision, named_device
from keywright.engines.pytorch.fusing import is_llama_like, parts_of, shape_of
from keywright.engines.pytorch.health import on_trial, require_sound_output
from keywright.engines.pytorch.llama import Llama
from keywright.engines.pytorch.pretrained import read_network, read_skeleton
from keywright.engines.pytorch.room import require_room
from keywright.engines.pytorch.row_decoder import RowDecoder
from keywright.engines.pytorch.stock import supports_tree, tree_forward
from keywright.engines.pytorch.traits import traits_of
from keywright.engines.pytorch.tree import TreeNetwork
from keywright.engines.pytorch.tuning import tune
from keywright.engines.resources import UnfitDeviceError
from keywright.engines.snapshots import revision_in_cache

_log = logging.getLogger(__name__)


def load_engine(name: str, device: str | None = None, tuned: bool = True) -> FolderEngine:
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


def _load_on(place: torch.device, name: str, tuned: bool) -> FolderEngine:
    with on_trial(name, place):
        if place != CPU:
            torch.ones(2, device=place).sum().item()  # before anything is downloaded for it
        engine = _load(place, name, tuned)
        if place != CPU:
            require_sound_output(engine)
    return engine


def _load(place: torch.device, name: str, tuned: bool) -> FolderEngine:
    def precision_for(config: dict[str, Any]) -> str:
        return best_precision(place, is_llama_like(config)) if tuned else "fp32"

    def check_room(folder: Path, size: int, to_download: int) -> None:
        if size and not is_adapter(folder):  # an adapter's base is checked in its turn
            config = read_config(name, folder)
            skeleton = None if is_llama_like(config) else read_skeleton(name, folder)
            require_room(name, config, size, to_download, place, precision_for(config), skeleton)

    def read() -> Any:
        # Layers are converted one by one from the stored type, so a whole fp32 copy is never held.
        return read_network(name, files.folder, files.base, tokenizer, "auto").eval().requires_grad_(False)

    files = find_files(name, check_room)
    config, manifest = read_config(name, files.base), read_manifest(files.folder)
    tokenizer, precision, network = read_tokenizer(name, files.folder, files.base), precision_for(config), None
    decoder: Decoder | RowDecoder
    if "int8" in precision:
        return int8_engine(files, convert_once(files, read, tokenizer), tokenizer)
    if tuned and is_llama_like(config):
        source, dtype = read(), DTYPES[precision]
        llama, traits = Llama(shape_of(source), parts_of(source), place, dtype), traits_of(source, tokenizer)
        decoder = Decoder(TreeNetwork(llama, place, dtype), frozen=True)
    else:
        network = read()
        traits = traits_of(network, tokenizer)  # packed weights would go uncounted
        if tuned:
            tune(network, place, precision)
        else:
            network.to(device=place, dtype=torch.float32)
        decoder = _stock_decoder(network, frozen=True)
    card = traits.card(name, files.revision, str(place), precision, tokenizer, manifest)
    return FolderEngine(card, tokenizer, decoder, traits, network)


def engine_around(network: Any, tokenizer: Any) -> FolderEngine:
    """Leaves the network as it is. It is the caller's, who may yet change its weights."""
    name, traits = network.config.name_or_path or type(network).__name__, traits_of(network, tokenizer)
    precision = str(network.dtype).removeprefix("torch.")
    card = traits.card(name, revision_in_cache(name), str(network.device), precision, tokenizer, None)
    return FolderEngine(card, tokenizer, _stock_decoder(network, frozen=False), traits, network)


def _stock_decoder(network: Any, frozen: bool) -> Decoder | RowDecoder:
    if supports_tree(network):
        return Decoder(TreeNetwork(tree_forward(network), network.device, network.dtype), frozen)
    return RowDecoder(network)
