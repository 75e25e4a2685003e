"""The output folder: checked before training, and filled only with a finished model."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from keywright.errors import InputError
from keywright.models.manifest import MANIFEST_NAME, Manifest, write_manifest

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


def check_output_folder(folder: Path, overwrite: bool) -> None:
    """Create the folder, and refuse one that cannot be written or already holds a model."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder} ({error.strerror}). Choose another --out.") from error
    killed_while_saving = (folder / CHECKPOINT_FILE).exists() and not (folder / MANIFEST_NAME).exists()
    if _model_files(folder) and not killed_while_saving and not overwrite:
        raise InputError(f"{folder} already holds a model. Choose another --out, or pass --overwrite to replace it.")


def publish(folder: Path, save_model: Callable[[Path], None], manifest: Manifest) -> None:
    """Replace the checkpoint, and any older model, with the new one. The manifest arrives last."""
    staging = folder / CHECKPOINT_FOLDER / "finished"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    save_model(staging)
    write_manifest(staging, manifest)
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
