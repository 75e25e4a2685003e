"""Refusing, before any long work, a model that this machine has no room for."""

import contextlib
import shutil
from pathlib import Path

import psutil

from keywright.errors import ModelError

_SMALLER_MODELS = (
    (2.5e9, "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
    (1e9, "HuggingFaceTB/SmolLM2-360M-Instruct"),
    (0, "HuggingFaceTB/SmolLM2-135M-Instruct"),
)
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{size / 1e6:.0f} MB"


def memory_size() -> int:
    sizes = [psutil.virtual_memory().total]
    for limit in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)


def require_memory(name: str, needed: float, present: float) -> None:
    if needed > present:
        raise ModelError(
            f'"{name}" needs about {gigabytes(needed)} of memory, and there is {gigabytes(present)}; '
            f"choose a smaller model, as with --model {_smaller(name, present)}"
        )


def require_disk(name: str, needs: dict[Path, float], variable: str) -> None:
    """`needs` are bytes for each folder, of which some may share a disk. `variable` would move them."""
    places = {
        folder: next(place for place in (folder, *folder.absolute().parents) if place.exists()) for folder in needs
    }
    for folder, place in places.items():
        needed = sum(needs[other] for other in needs if places[other].stat().st_dev == place.stat().st_dev)
        if needed > (free := shutil.disk_usage(place).free):
            raise ModelError(
                f'"{name}" needs {gigabytes(needed)} of disk, and {folder} has {gigabytes(free)} free; make room, '
                f"set {variable} to another disk, or choose a smaller model, as with --model {_smaller(name, free / 3)}"
            )


def _smaller(name: str, room: float) -> str:
    return next((model for size, model in _SMALLER_MODELS if 1.5 * size <= room and model != name), name)
