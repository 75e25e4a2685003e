"""Fetching files from the Hugging Face Hub, with its telemetry off and its failures in plain words."""

import contextlib
import errno
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub import constants, errors, snapshot_download
from huggingface_hub.utils import tqdm

from keywright.engines.resources import gigabytes, require_disk
from keywright.errors import InputError, KeywrightError, ModelError

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR)
_BAR = "{percentage:3.0f}% |{bar}| {n_fmt}B of {total_fmt}B, {remaining} left"

_log = logging.getLogger(__name__)


def hub_cache() -> Path:
    return Path(constants.HF_HUB_CACHE)


def fetch(
    name: str, revision: str | None, patterns: list[str], before: Callable[[int, int], None] | None = None
) -> Path:
    """Download the matching files, within `hub_errors`.

    Large ones need `before`, which is told their bytes and those of the ones not yet here, and may refuse them.
    Only then is the download announced and shown.
    """
    asked: dict[str, Any] = {"revision": revision, "allow_patterns": patterns, "ignore_patterns": ["*/*"]}
    missing = 0
    if before:
        files = snapshot_download(name, **asked, dry_run=True, tqdm_class=_NoBar)
        missing = sum(file.file_size for file in files if file.will_download)
        before(sum(file.file_size for file in files), missing)
    if missing:
        require_disk(name, {hub_cache(): missing}, "HF_HOME")
        _log.warning("downloading %s (%s) into %s, once", name, gigabytes(missing), hub_cache())
    return Path(snapshot_download(name, **asked, tqdm_class=_OneBar if missing else _NoBar))


def abandon_downloads() -> None:
    """For a process about to end without unwinding. The Hub's client could never go on with its partial files."""
    for file in psutil.Process().open_files():
        if file.path.endswith(".incomplete"):
            with contextlib.suppress(OSError):
                Path(file.path).unlink()


@contextlib.contextmanager
def hub_errors(name: str, revision: str | None = None) -> Iterator[None]:
    """Talk to the Hub with its telemetry off, and put its failures into plain words."""
    was_disabled, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    except KeywrightError:
        raise
    except errors.HFValidationError:
        raise InputError(f'there is no model folder "{name}"; give a folder, or a Hub id such as gpt2') from None
    except errors.RevisionNotFoundError as error:
        raise ModelError(
            f'the Hugging Face Hub no longer has revision {revision} of "{name}"; '
            "choose another model or, for an adapter that was trained on that revision, train it again"
        ) from error
    except Exception as error:  # the HTTP client's own errors pass through the Hub library
        answer = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        if isinstance(answer, errors.HfHubHTTPError) and answer.response.status_code in (401, 403, 404):
            raise InputError(
                f'"{name}" is neither a folder here nor a model that the Hugging Face Hub will serve; '
                "check the spelling, or set HF_TOKEN if the model is private or gated"
                + f". A service's model is named as ollama:{name} or openai:{name}"
                * ("/" not in name)
            ) from error
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            raise ModelError(
                f'"{name}" could not be saved in {hub_cache()}: {error.strerror}; '
                "make room there, or set HF_HOME to another folder"
            ) from error
        remedy = "unset HF_HUB_OFFLINE" if constants.HF_HUB_OFFLINE else "connect to the network"
        wanted = f'"{name}" at revision {revision}' if revision else f'"{name}"'
        raise ModelError(
            f"{wanted} is not a folder here, and could not be downloaded from the Hugging Face Hub; "
            f"check the name, or {remedy} and run this again"
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = was_disabled


class _NoBar(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": True})


class _OneBar(tqdm):
    """The client draws three: of files, of bytes received and of bytes written. The last is enough."""

    def __init__(self, *args: Any, **options: Any) -> None:
        is_written = options.get("unit") == "B" and not options.get("name", "").endswith("transfer")
        super().__init__(*args, **options | ({"bar_format": _BAR} if is_written else {"disable": True}))
