"""glibc hands each large tensor back to the system, and every step then pays to fault the same pages in again."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_KEPT_BYTES = 2**30
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)


def release_freed_memory() -> None:
    """For now and then: batches differ in size, so the gaps that they leave would add up."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
