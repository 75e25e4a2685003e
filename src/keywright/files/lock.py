"""Keeping processes out of each other's work."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from keywright.errors import InputError

_held: set[Path] = set()


@contextlib.contextmanager
def locked(path: Path, refusal: str | None = None) -> Iterator[None]:
    """Have a file or folder to oneself. If another process has it, stop with `refusal`, or wait if there is none."""
    from filelock import FileLock, Timeout

    lock_file = path.absolute().with_name(f".{path.absolute().name}.lock")
    lock = FileLock(lock_file, blocking=refusal is None)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(str(refusal)) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
    _held.add(lock_file)
    try:
        yield
    finally:
        _remove(lock_file)  # while it is held: filelock tries again if the file that it waited for is gone
        lock.release()


def abandon_locks() -> None:
    """For a process about to end without unwinding."""
    for lock_file in list(_held):
        _remove(lock_file)


def _remove(lock_file: Path) -> None:
    _held.discard(lock_file)
    with contextlib.suppress(OSError):  # Windows refuses, and filelock removes it there
        lock_file.unlink()
