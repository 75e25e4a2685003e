"""Converting a Llama-like model to int8, once."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file

from keywright.engines import conversions
from keywright.engines.folders import ModelFiles
from keywright.engines.int8.rotation import block_width, signs
from keywright.engines.pytorch.fusing import parts_of, shape_of
from keywright.engines.pytorch.traits import traits_of
from keywright.engines.shape import PRODUCTS

_log = logging.getLogger(__name__)
_CACHED_ROWS = 256  # of a weight: few enough to stay in the processor's cache
_TINY = 1e-20


def convert_once(files: ModelFiles, read: Callable[[], Any], tokenizer: Any) -> dict[str, Any]:
    """The conversion's record. `read` gives the transformers network."""

    def convert(into: Path) -> dict[str, Any]:
        _log.warning("converting %s to int8 in %s, once", files.name, into.parent)
        network = read()
        for number, part in enumerate(parts_of(network)):
            for name in part.keys() & PRODUCTS:
                part[name], part[f"{name}.scales"] = quantize(part[name])
            try:
                save_file(part, into / f"{number}.safetensors")
            except SafetensorError as error:  # as it reports a full disk
                raise OSError(str(error)) from error
        return asdict(traits_of(network, tokenizer)) | {"shape": asdict(shape_of(network))}

    return conversions.converted(conversions.source_of(files.name), files.fingerprint(), convert)[1]


def quantize(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated rows in int8, and their scales."""
    rounded, scales, block = [], [], block_width(weight.shape[1])
    for rows in weight.split(_CACHED_ROWS):
        rotated = torch.mm(rows.float().reshape(-1, block), rotation(block)).view(rows.shape)
        scales.append(rotated.abs().amax(-1, True).clamp_min_(_TINY) / 127)
        rounded.append(rotated.div_(scales[-1]).round_().to(torch.int8))
    return torch.cat(rounded), torch.cat(scales)[:, 0]


@cache
def rotation(block: int) -> torch.Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < block:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return torch.tensor(signs(block))[:, None] * matrix / block**0.5
