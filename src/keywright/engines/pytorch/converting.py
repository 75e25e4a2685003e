"""A Llama-like model in int8: converted once, and from then on read from the cache."""

import logging
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from keywright.engines import conversions
from keywright.engines.pytorch.fusing import parts_of, quantized, shape_of
from keywright.engines.pytorch.llama import Llama, Shape
from keywright.engines.pytorch.traits import Traits, traits_of
from keywright.errors import ModelError

_log = logging.getLogger(__name__)


def int8_llama(
    name: str, folders: set[Path], read: Callable[[], Any], tokenizer: Any, kernel: str
) -> tuple[Llama, Traits]:
    """`read` gives the transformers network from these folders. Every kernel reads the same conversion."""

    def convert(into: Path) -> dict[str, Any]:
        _log.warning("converting %s to int8 in %s, once", name, into.parent)
        network = read()
        for number, part in enumerate(parts_of(network)):
            try:
                save_file(quantized(part), into / f"{number}.safetensors")
            except SafetensorError as error:  # as it reports a full disk
                raise OSError(str(error)) from error
        return asdict(traits_of(network, tokenizer)) | {"shape": asdict(shape_of(network))}

    stored, record = conversions.converted(conversions.source_of(name), conversions.fingerprint(folders), convert)
    parts = (load_file(stored / f"{number}.safetensors") for number in range(len(record["files"])))
    try:
        llama = Llama(Shape(**record["shape"]), parts, torch.device("cpu"), kernel)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f'the conversion of "{name}" could not be read ({error}); remove it with `keywright models --clear`'
        ) from error
    return llama, Traits(**{field.name: record[field.name] for field in fields(Traits)})
