"""Keeping the fixed examples' keys and values beside a conversion, since they take seconds to read again."""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from keywright.engines.decoder import Decoder
from keywright.engines.int8.network import Int8Llama
from keywright.engines.protocol import State
from keywright.errors import KeywrightError
from keywright.files.atomic import replacing
from keywright.files.lock import locked
from keywright.version import __version__

FORMAT_VERSION = 1  # a file is the bare array, and its name is a digest of all that shaped it
_FEWEST_TOKENS = 100
_MOST_BYTES = 0.4e9  # for a model; the files that were used longest ago go first


class StoringDecoder(Decoder):
    network: Int8Llama

    def __init__(self, network: Int8Llama, folder: Path, stamp: str) -> None:
        """`stamp` names the weights and the kernel."""
        super().__init__(network, frozen=True)
        self._folder, self._stamp = folder, stamp

    def _read_preamble(self, tokens: Sequence[int]) -> State:
        if len(tokens) < _FEWEST_TOKENS:
            return self._read(tokens)
        digest = hashlib.sha256(repr((__version__, self._stamp, list(tokens))).encode()).hexdigest()[:32]
        file = self._folder / f"examples-v{FORMAT_VERSION}-{digest}.bf16"
        try:
            entries = np.asarray(np.memmap(file, np.uint16, "r")).reshape(self.network.entry_shape(len(tokens)))
        except (OSError, ValueError):
            entries = _entries_of(self._read(tokens))
            with contextlib.suppress(OSError, KeywrightError):  # a full or read-only disk only costs time
                _store(file, entries)
        with contextlib.suppress(OSError):
            os.utime(file)
        return self.network.branch(None, 0).grown(entries)


def _entries_of(state: Any) -> np.ndarray:
    arrays, memory = [], state.memory
    while memory:
        entries, memory = memory
        arrays.append(entries)
    return np.concatenate(arrays[::-1], axis=1)


def _store(file: Path, entries: np.ndarray) -> None:
    with locked(file.with_name("examples"), "another process is storing examples"):
        room = _MOST_BYTES - entries.nbytes
        for other in sorted(file.parent.glob("*examples-v*"), key=lambda other: -other.stat().st_mtime):
            room -= other.stat().st_size
            if room < 0:
                other.unlink()
        with replacing(file) as partial:
            entries.tofile(partial)
