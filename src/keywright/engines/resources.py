"""Refusing a model that this machine has no room for: before any long work, where that can be foreseen."""

import contextlib
import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil

from keywright.errors import ModelError

_SMALLER_MODELS = {  # the bytes that each needs, on x86
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": {"memory": 2.7e9, "disk": 5.5e9},
    "HuggingFaceTB/SmolLM2-360M-Instruct": {"memory": 1.3e9, "disk": 1.2e9},
    "HuggingFaceTB/SmolLM2-135M-Instruct": {"memory": 1.1e9, "disk": 0.5e9},
}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_NO_MEMORY = re.compile(r"out of memory|not enough memory|can(?:'|no)t allocate memory|alloc_failed|bad_alloc", re.I)
WORKING_MEMORY = 0.9e9  # bytes beside the weights


class UnfitDeviceError(ModelError):
    """An accelerator cannot serve this model, though the CPU may. Its one argument is the reason."""

    def __str__(self) -> str:
        return f"{self.args[0]}; use --device cpu, or choose another model"


@contextlib.contextmanager
def memory_errors(name: str, device: str) -> Iterator[None]:
    """Only Python and CUDA have an error class for this. The other backends say it in words."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        is_named_so = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
        if not (is_named_so or _NO_MEMORY.search(str(error))):
            raise
        if device != "cpu":
            raise UnfitDeviceError(f'"{name}" ran out of memory on {device}') from error
        raise ModelError(
            f'"{name}" ran out of memory; close other programs, ask for fewer texts at a time, '
            "or choose a smaller model"
        ) from error


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{math.ceil(size / 1e6)} MB"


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
            f"choose a smaller model{_example(name, 'memory', present)}"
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
                f"set {variable} to another disk, or choose a smaller model{_example(name, 'disk', free)}"
            )


def _example(name: str, resource: str, room: float) -> str:
    """The largest of those after this one that fits."""
    models = list(_SMALLER_MODELS)
    smaller = models[models.index(name) + 1 :] if name in models else models
    return next((f", as with --model {model}" for model in smaller if _SMALLER_MODELS[model][resource] <= room), "")
