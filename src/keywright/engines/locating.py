"""Finding a model's files: in a folder, in the Hub's cache, or else by download."""

import contextlib
import errno
import os
from pathlib import Path

from huggingface_hub import constants, errors, snapshot_download

from keywright.errors import InputError, ModelError

# Settings, tokenizers and safetensors only: pickled weights and a repository's own code are never fetched.
_WANTED = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", "adapter_model.safetensors"]


def locate(name: str) -> tuple[Path, str | None]:
    """The model's folder and, for a Hub model, its revision. A model once downloaded needs no network."""
    path = Path(name).expanduser()
    if name and path.is_dir():
        folder, revision = path, None
    elif path.is_file():
        raise InputError(f'"{name}" is a file; give the folder that holds the model')
    else:
        folder = _cached(name) or _download(name)
        revision = folder.name
    if not _has_weights(folder):
        raise ModelError(
            f'the model "{name}" has no weights in safetensors format, and Keywright never loads pickled ones; '
            "give the folder that holds model.safetensors, or choose another model"
        )
    return folder, revision


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors")) or (folder / "adapter_model.safetensors").is_file()


def _snapshot(name: str, local_files_only: bool) -> Path:
    return Path(
        snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=["*/*"], local_files_only=local_files_only)
    )


def _cached(name: str) -> Path | None:
    with contextlib.suppress(errors.LocalEntryNotFoundError, errors.HFValidationError):
        folder = _snapshot(name, local_files_only=True)
        if _has_weights(folder):
            return folder
    return None


def _download(name: str) -> Path:
    unknown = (
        f'"{name}" is neither a folder here nor a model that the Hugging Face Hub will serve; '
        "check the spelling, or set HF_TOKEN if the model is private or gated"
    )
    try:
        return _snapshot(name, local_files_only=False)
    except errors.HFValidationError:
        raise InputError(f'there is no model folder "{name}"; give a folder, or a Hub id such as gpt2') from None
    except Exception as error:  # the HTTP client's own errors pass through the Hub library
        answer = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        if isinstance(answer, errors.HfHubHTTPError) and answer.response.status_code in (401, 403, 404):
            raise InputError(unknown) from error
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR):
            raise ModelError(
                f'"{name}" could not be saved in {constants.HF_HUB_CACHE}: {os.strerror(error.errno)}; '  # type: ignore[attr-defined]
                "make room there, or set HF_HOME to another folder"
            ) from error
        remedy = "unset HF_HUB_OFFLINE" if constants.HF_HUB_OFFLINE else "connect to the network"
        raise ModelError(
            f'"{name}" is not a folder here, and could not be downloaded from the Hugging Face Hub; '
            f"check the name, or {remedy} and run this again"
        ) from error
