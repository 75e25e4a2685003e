"""Reading a model's settings and tokenizer from its folder. None of it needs torch, which is slow to import."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from transformers import logging

from keywright import plugins
from keywright.engines import bundled, conversions
from keywright.engines.locating import RoomCheck, locate
from keywright.engines.manifest import read_manifest
from keywright.engines.resources import memory_errors
from keywright.errors import KeywrightError, ModelError

_TRUSTED_WITH_TOKENIZERS = ("llama", "smollm3")  # for other types, transformers may overrule the class in a folder


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    base: Path
    revision: str | None

    def fingerprint(self) -> str:
        return conversions.fingerprint({self.folder, self.base})


def find_files(name: str, check_room: RoomCheck | None = None) -> ModelFiles:
    folder, revision = (bundled.FOLDER, None) if name == bundled.NAME else locate(name, check_room=check_room)
    base, base_revision = base_of(folder, check_room)
    return ModelFiles(name, folder, base, f"{base_revision}+{bundled.digest()}" if name == bundled.NAME else revision)


def is_adapter(folder: Path) -> bool:
    return (folder / "adapter_config.json").is_file()


def base_of(folder: Path, check_room: RoomCheck | None = None) -> tuple[Path, str | None]:
    """An adapter's base model, at the revision on which it was trained; any other model is its own."""
    if not is_adapter(folder):
        return folder, None
    with reading(str(folder), folder):
        config, manifest = json.loads((folder / "adapter_config.json").read_bytes()), read_manifest(folder)
        revision = (manifest and manifest.run.get("base_revision")) or config.get("revision")
        return locate(config["base_model_name_or_path"], revision, check_room)


def read_config(name: str, folder: Path) -> dict[str, Any]:
    with reading(name, folder):
        return dict(json.loads((folder / "config.json").read_bytes()))


def read_tokenizer(name: str, folder: Path, base: Path) -> Any:
    own = folder if (folder / "tokenizer_config.json").is_file() else base
    kind, settings = read_config(name, base).get("model_type"), own / "tokenizer_config.json"
    plugins.find("model type", kind)
    with reading(name, own):
        stated = settings.is_file() and json.loads(settings.read_bytes()).get("tokenizer_class")
        if kind in _TRUSTED_WITH_TOKENIZERS and stated in ("PreTrainedTokenizerFast", "TokenizersBackend"):
            return transformers.TokenizersBackend.from_pretrained(own)  # `AutoTokenizer` would import torch
        return transformers.AutoTokenizer.from_pretrained(own, trust_remote_code=False)


@contextlib.contextmanager
def reading(name: str, folder: Path) -> Iterator[None]:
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
