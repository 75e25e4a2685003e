"""What the reproductions share: holding one model at a time, and keeping processes out of each other's work."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from keywright.engines.manifest import Manifest
from keywright.errors import InputError
from keywright.training.output import OverwriteNeededError

if TYPE_CHECKING:
    from keywright.engines.pytorch.model import Model


class Loader:
    """Holds one model at a time."""

    def __init__(self, device: str | None) -> None:
        self._device = device
        self._held: dict[tuple[Path, bool], Model] = {}

    def load(self, folder: Path, tuned: bool = True) -> "Model":
        if (folder, tuned) not in self._held:
            from keywright.engines.pytorch.model import load_model

            self.release()
            self._held[folder, tuned] = load_model(str(folder), self._device, tuned)
        return self._held[folder, tuned]

    def release(self) -> None:
        self._held.clear()


def fingerprint(manifest: Manifest) -> str:
    return hashlib.sha256(json.dumps(asdict(manifest), sort_keys=True).encode()).hexdigest()[:16]


@contextlib.contextmanager
def claim(lock_file: Path, refusal: str = "") -> Iterator[None]:
    """Hold a lock. If another process has it, stop with `refusal`, or wait if there is none."""
    from filelock import FileLock, Timeout

    lock, folder = FileLock(lock_file, blocking=not refusal), lock_file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(refusal) from None
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder} ({error.strerror}). Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def without_overwrite_flag(folder: Path) -> Iterator[None]:
    try:
        yield
    except OverwriteNeededError as error:
        raise InputError(f"{error} This command has no --overwrite: delete {folder} instead.") from None
