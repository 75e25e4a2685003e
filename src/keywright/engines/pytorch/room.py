"""The memory and disk that a model will take, judged from its settings and sizes before any weight is fetched."""

from collections.abc import Mapping
from typing import Any

import torch

from keywright.engines import conversions
from keywright.engines.downloading import hub_cache
from keywright.engines.pytorch.devices import memory_of
from keywright.engines.pytorch.tuning import linear_layers
from keywright.engines.resources import WORKING_MEMORY, UnfitDeviceError, gigabytes, require_disk, require_memory

_CONVERTED_BYTES = 1.2  # for a weight; the embeddings are not narrowed


def require_room(
    name: str,
    config: Mapping[str, Any],
    size: int,
    to_download: int,
    device: torch.device,
    precision: str,
    skeleton: Any = None,
) -> None:
    """`skeleton` is the network without its weights, for one that keeps transformers' layers."""
    weights = size / _bytes_each(str(config.get("dtype") or config.get("torch_dtype")))
    held = weights * _bytes_each(precision) if skeleton is None else _bytes_held(skeleton, precision)
    needed, present = held + WORKING_MEMORY, memory_of(device)
    if device.type != "cpu" and needed > present:
        raise UnfitDeviceError(
            f'"{name}" needs about {gigabytes(needed)} of memory on {device}, which has {gigabytes(present)} free'
        )
    require_memory(name, needed, present)
    if "int8" in precision and not conversions.record_of(conversions.source_of(name)):
        needs = {conversions.cache_folder(): weights * _CONVERTED_BYTES}
        if to_download:
            require_disk(name, needs | {hub_cache(): to_download}, "KEYWRIGHT_CACHE or HF_HOME")
        else:
            require_disk(name, needs, "KEYWRIGHT_CACHE")


def _bytes_held(skeleton: Any, precision: str) -> int:
    """Only linear layers are packed. Embeddings, and the experts of a mixture, are then in fp32."""
    if not precision.startswith("packed"):
        return skeleton.num_parameters() * _bytes_each(precision)
    packed = [layer for _, _, layer in linear_layers(skeleton)]
    others = {weight for part in set(skeleton.modules()) - set(packed) for weight in part.parameters(recurse=False)}
    return 2 * sum(layer.weight.numel() for layer in packed) + 4 * sum(weight.numel() for weight in others)


def _bytes_each(number_format: str) -> int:
    return 1 if "int8" in number_format else 2 if "16" in number_format else 4
