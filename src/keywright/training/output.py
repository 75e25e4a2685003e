"""The output folder: checked before training, and filled only with a finished model."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from keywright.engines.manifest import MANIFEST_NAME, Manifest, write_manifest
from keywright.errors import InputError

CHECKPOINT_FOLDER = "checkpoint"
CHECKPOINT_FILE = Path(CHECKPOINT_FOLDER, "state.safetensors")

_MODEL_FILES = (
    MANIFEST_NAME,
    "config.json",
    "generation_config.json",
    "adapter_config.json",
    "adapter_model.safetensors",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-*-of-*.safetensors",
    "chat_template.jinja",
)


class OverwriteNeededError(InputError):
    """The folder holds a model or a checkpoint that this run would replace."""


def step_folder(folder: Path, step: int) -> Path:
    return folder / f"step-{step}"


def check_output_folder(folder: Path, overwrite: bool, kept_steps: Iterable[int] = ()) -> None:
    """Create the folder, and refuse one that cannot be written or already holds a model."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder} ({error.strerror}). Choose another --out.") from error
    unfinished = (folder / CHECKPOINT_FILE).exists() and not (folder / MANIFEST_NAME).exists()
    for place in (folder, *(step_folder(folder, step) for step in kept_steps)):
        if _model_files(place) and not unfinished and not overwrite:
            raise OverwriteNeededError(
                f"{place} already holds a model. Choose another --out, or pass --overwrite to replace it."
            )


@contextlib.contextmanager
def saving(place: Path) -> Iterator[None]:
    """safetensors and tokenizers report a full disk, or any fault of the system's, in exceptions of their own."""
    try:
        yield
    except Exception as error:
        if found := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1])), str(place)) from error
        raise


def publish(folder: Path, save_model: Callable[[Path], None], manifest: Manifest) -> None:
    """Replace the checkpoint, and any older model, with the new one. The manifest arrives last."""
    staging = folder / CHECKPOINT_FOLDER / "finished"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        with saving(folder):
            save_model(staging)
            write_manifest(staging, manifest)
    except OSError:
        shutil.rmtree(staging)
        raise
    for old in _model_files(folder):
        old.unlink()
    for new in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST_NAME):
        shutil.copymode(staging / MANIFEST_NAME, new)  # safetensors makes its files private to their owner
        new.replace(folder / new.name)
    staging.rmdir()
    (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
    if not any(staging.parent.iterdir()):
        staging.parent.rmdir()


def _model_files(folder: Path) -> list[Path]:
    return [path for pattern in _MODEL_FILES for path in folder.glob(pattern)]
