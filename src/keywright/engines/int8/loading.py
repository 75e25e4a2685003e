"""Making an engine from a converted model, without torch."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Any

from keywright.engines import conversions
from keywright.engines.folder_engine import FolderEngine, Traits
from keywright.engines.folders import ModelFiles, find_files, read_tokenizer
from keywright.engines.int8.instructions import KERNELS, best_kernel
from keywright.engines.int8.network import Int8Llama
from keywright.engines.int8.preambles import StoringDecoder
from keywright.engines.int8.stored import mapped
from keywright.engines.manifest import read_manifest
from keywright.engines.presence import is_on_machine
from keywright.engines.resources import WORKING_MEMORY, memory_size, require_memory
from keywright.engines.shape import Shape
from keywright.errors import ModelError


def converted_engine(name: str) -> FolderEngine | None:
    """None, if the model has yet to be downloaded or converted."""
    source = conversions.source_of(name)
    if not (conversions.record_of(source) and is_on_machine(name)):
        return None
    files = find_files(name)
    if not (record := conversions.record_of(source, files.fingerprint())):
        return None
    require_memory(name, record["parameters"] + WORKING_MEMORY, memory_size())
    return int8_engine(files, record)


def int8_engine(files: ModelFiles, record: dict[str, Any], tokenizer: Any = None) -> FolderEngine:
    name, kernel = files.name, best_kernel()
    with ThreadPoolExecutor(1) as aside:
        network = aside.submit(_network, name, record, kernel)
        tokenizer = tokenizer or read_tokenizer(name, files.folder, files.base)
    traits = Traits(**{field.name: record[field.name] for field in fields(Traits)})
    card = traits.card(name, files.revision, "cpu", f"int8-{kernel}", tokenizer, read_manifest(files.folder))
    decoder = StoringDecoder(network.result(), conversions.folder_for(record["source"]), record["fingerprint"] + kernel)
    return FolderEngine(card, tokenizer, decoder, traits)


def _network(name: str, record: dict[str, Any], kernel: str) -> Int8Llama:
    folder = conversions.folder_for(record["source"])
    try:
        parts = [mapped(folder / f"{number}.safetensors") for number in range(len(record["files"]))]
        return Int8Llama(Shape(**record["shape"]), parts, KERNELS[kernel])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f'the conversion of "{name}" could not be read ({error}); remove it with `keywright models --clear`'
        ) from error
