"""Finding a model's files: in a folder, in the Hub's cache, or else by download."""

import contextlib
import errno
import json
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub import constants, errors, snapshot_download
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import tqdm, validate_repo_id

from keywright.engines.defaults import PINNED_REVISIONS
from keywright.engines.resources import gigabytes, require_disk
from keywright.errors import InputError, KeywrightError, ModelError

# Pickled weights and a repository's own code are never fetched.
_SETTINGS = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ["model*.safetensors", "adapter_model.safetensors"]
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model")

_log = logging.getLogger(__name__)

RoomCheck = Callable[[Path, int, int], None]  # a folder with the settings; the weights' bytes; those yet to download


def locate(name: str, revision: str | None = None, check_room: RoomCheck | None = None) -> tuple[Path, str | None]:
    """The model's folder and, for a Hub model, its revision. A model once downloaded needs no network."""
    path = Path(name).expanduser()
    if name and path.is_dir():
        folder, revision = path, None
    elif path.is_file():
        raise InputError(f'"{name}" is a file; give the folder that holds the model')
    else:
        revision = revision or PINNED_REVISIONS.get(name)
        with hub_errors(name):
            folder = _cached(name, revision) or _download(name, revision, check_room)
        revision = folder.name
    if not (weights := _weights(folder)):
        raise ModelError(
            f'the model "{name}" has no weights in safetensors format, and Keywright never loads pickled ones; '
            "give the folder that holds model.safetensors, or choose another model"
        )
    if check_room:
        check_room(folder, sum(file.stat().st_size for file in weights), 0)
    return folder, revision


def revision_in_cache(name: str) -> str | None:
    """Of a model that someone else has loaded from the Hub, if the cache leaves no doubt."""
    with contextlib.suppress(errors.HFValidationError):
        snapshots = [folder for folder in _repository(name).glob("snapshots/*") if _weights(folder)]
        return snapshots[0].name if len(snapshots) == 1 and not Path(name).exists() else None
    return None


def fetch(
    name: str, revision: str | None, patterns: list[str], before: Callable[[int, int], None] | None = None
) -> Path:
    """Download the matching files. `before` is first told their bytes, and those of the ones not yet here."""
    asked: dict[str, Any] = {"revision": revision, "allow_patterns": patterns, "ignore_patterns": ["*/*"]}
    if before:
        files = snapshot_download(name, **asked, dry_run=True, tqdm_class=_NoBar)
        missing = sum(file.file_size for file in files if file.will_download)
        before(sum(file.file_size for file in files), missing)
        require_disk(name, {Path(constants.HF_HUB_CACHE): missing}, "HF_HOME")
        if missing:
            _log.warning("downloading %s (%s) into %s, once", name, gigabytes(missing), constants.HF_HUB_CACHE)
    return Path(snapshot_download(name, **asked, tqdm_class=None if before else _NoBar))


def abandon_downloads() -> None:
    """For a process about to end without unwinding. The Hub's client could never go on with its partial files."""
    for file in psutil.Process().open_files():
        if file.path.endswith(".incomplete"):
            with contextlib.suppress(OSError):
                Path(file.path).unlink()


@contextlib.contextmanager
def hub_errors(name: str) -> Iterator[None]:
    """Talk to the Hub with its telemetry off, and put its failures into plain words."""
    was_disabled, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    except KeywrightError:
        raise
    except errors.HFValidationError:
        raise InputError(f'there is no model folder "{name}"; give a folder, or a Hub id such as gpt2') from None
    except Exception as error:  # the HTTP client's own errors pass through the Hub library
        answer = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        if isinstance(answer, errors.HfHubHTTPError) and answer.response.status_code in (401, 403, 404):
            raise InputError(
                f'"{name}" is neither a folder here nor a model that the Hugging Face Hub will serve; '
                "check the spelling, or set HF_TOKEN if the model is private or gated"
            ) from error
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
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = was_disabled


def _download(name: str, revision: str | None, check_room: RoomCheck | None) -> Path:
    folder = fetch(name, revision, _SETTINGS)
    return fetch(name, folder.name, _WEIGHTS, lambda size, missing: check_room and check_room(folder, size, missing))


def _cached(name: str, revision: str | None) -> Path | None:
    """Another program may have left a snapshot in part, or moved `main` to one that it never filled."""
    repository = _repository(name)
    snapshots = sorted(repository.glob(f"snapshots/{revision or '*'}"), key=lambda folder: -folder.stat().st_mtime)
    with contextlib.suppress(OSError):
        named = (repository / "refs" / (revision or "main")).read_text().strip()
        snapshots.insert(0, repository / "snapshots" / named)
    return next(filter(_is_whole, snapshots), None)


def _is_whole(folder: Path) -> bool:
    if (folder / "adapter_config.json").is_file():
        return bool(_weights(folder))
    index = folder / "model.safetensors.index.json"
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
    return has_tokenizer and all((folder / name).is_file() for name in {"config.json", *weights})


def _weights(folder: Path) -> list[Path]:
    return [file for pattern in _WEIGHTS for file in folder.glob(pattern)]


def _repository(name: str) -> Path:
    validate_repo_id(name)
    return Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))


class _NoBar(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": True})
