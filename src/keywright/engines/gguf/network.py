"""llama.cpp's model and context, as Python objects that free themselves."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import llama_cpp
import numpy as np
import psutil

from keywright.errors import InputError, ModelError

TOKENS_PER_PASS = 256

_ERROR_LEVEL = 4
_NO_ROOM = 1
_complaints: list[str] = []


@llama_cpp.llama_log_callback
def _keep_complaint(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL:
        _complaints.append(text.decode(errors="replace").strip())


class Network:
    def __init__(self, name: str, path: Path, device: str | None) -> None:
        llama_cpp.llama_log_set(_keep_complaint, ctypes.c_void_p())
        llama_cpp.llama_backend_init()
        _complaints.clear()
        self.name = name
        self.on_gpu = device != "cpu" and llama_cpp.llama_supports_gpu_offload()
        if device not in (None, "auto", "cpu") and not self.on_gpu:
            raise InputError(f'this build of llama-cpp-python has no device "{device}"; leave out --device')
        options = llama_cpp.llama_model_default_params()
        options.n_gpu_layers = -1 if self.on_gpu else 0
        if (number := (device or "").partition(":")[2]).isdecimal():
            options.split_mode, options.main_gpu = llama_cpp.LLAMA_SPLIT_MODE_NONE, int(number)
        self.pointer = llama_cpp.llama_model_load_from_file(os.fsencode(path), options)
        if not self.pointer:
            raise self.failure("be read", "download it again, or upgrade llama-cpp-python if the model is new")
        weakref.finalize(self, llama_cpp.llama_model_free, self.pointer)
        self.vocab = llama_cpp.llama_model_get_vocab(self.pointer)
        self.width: int = llama_cpp.llama_vocab_n_tokens(self.vocab)

    def failure(self, verb: str, advice: str) -> ModelError:
        reason = f" (llama.cpp says: {_complaints[0]})" if _complaints else ""
        _complaints.clear()
        return ModelError(f'"{self.name}" could not {verb}{reason}; {advice}')


class Stretch(NamedTuple):
    sequence: int
    position: int
    tokens: Sequence[int]
    wants_logits: bool


class Context:
    """Keys and values in `cells` that all its sequences share."""

    def __init__(self, network: Network, cells: int, sequences: int) -> None:
        options = llama_cpp.llama_context_default_params()
        options.n_ctx, options.n_seq_max = cells, sequences
        options.n_batch = options.n_ubatch = TOKENS_PER_PASS
        options.n_threads = options.n_threads_batch = _threads()
        options.kv_unified = options.swa_full = True
        options.op_offload = network.on_gpu
        self._network = network
        self._pointer = llama_cpp.llama_init_from_model(network.pointer, options)
        if not self._pointer:
            raise network.failure("be given its working memory", "choose a smaller model")
        self._batch = llama_cpp.llama_batch_init(TOKENS_PER_PASS, 0, 1)
        weakref.finalize(self, _free, self._pointer, self._batch, network)
        self.memory = llama_cpp.llama_get_memory(self._pointer)

    def decode(self, stretches: Sequence[Stretch]) -> list[np.ndarray] | None:
        """The logits that were wanted; or None, with nothing changed, if too few cells are free."""
        batch, row, ends = self._batch, 0, []
        for sequence, first, tokens, wants_logits in stretches:
            for position, token in enumerate(tokens, first):
                batch.token[row], batch.pos[row], batch.logits[row] = token, position, False
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
                row += 1
            if wants_logits:
                batch.logits[row - 1] = True
                ends.append(row - 1)
        batch.n_tokens = row
        if (status := llama_cpp.llama_decode(self._pointer, batch)) == _NO_ROOM:
            return None
        if status:
            raise self._network.failure("be run", "choose another model")
        rows = (llama_cpp.llama_get_logits_ith(self._pointer, end) for end in ends)
        return [np.ctypeslib.as_array(row, [self._network.width]).copy() for row in rows]

    def saved(self, sequence: int) -> ctypes.Array[ctypes.c_uint8]:
        content = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(self._pointer, sequence))()
        llama_cpp.llama_state_seq_get_data(self._pointer, content, len(content), sequence)
        return content

    def restore(self, sequence: int, content: ctypes.Array[ctypes.c_uint8]) -> bool:
        """Whether there was room."""
        is_restored = bool(llama_cpp.llama_state_seq_set_data(self._pointer, content, len(content), sequence))
        _complaints.clear()
        return is_restored


def _free(context: object, batch: object, _outlives_it: Network) -> None:
    llama_cpp.llama_batch_free(batch)
    llama_cpp.llama_free(context)


def _threads() -> int:
    """One for each core that this process may use; llama.cpp's own default is always four."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(named):
        return int(named)
    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores
