"""The memory and disk that a model will take, judged from its files' sizes before any is fetched or read."""

from collections.abc import Mapping
from typing import Any

import torch

from keywright.engines import conversions
from keywright.engines.downloading import hub_cache
from keywright.engines.pytorch.devices import memory_of
from keywright.engines.resources import require_disk, require_memory

_WORKING_MEMORY = 0.9e9  # bytes beside the weights
_CONVERTED_BYTES = 1.2  # for a weight; the embeddings are not narrowed


def require_room(
    name: str, config: Mapping[str, Any], size: int, to_download: int, device: torch.device, precision: str
) -> None:
    weights = size / _bytes_each(str(config.get("dtype") or config.get("torch_dtype")))
    require_memory(name, weights * _bytes_each(precision) + _WORKING_MEMORY, memory_of(device))
    if "int8" in precision and not conversions.is_converted(conversions.source_of(name)):
        needs = {conversions.cache_folder(): weights * _CONVERTED_BYTES}
        if to_download:
            require_disk(name, needs | {hub_cache(): to_download}, "KEYWRIGHT_CACHE or HF_HOME")
        else:
            require_disk(name, needs, "KEYWRIGHT_CACHE")


def _bytes_each(number_format: str) -> int:
    return 1 if "int8" in number_format else 2 if "16" in number_format else 4
