"""Mapping a converted model's files into memory. Nothing is copied, and processes share the one model."""

import json
from pathlib import Path

import numpy as np

Part = dict[str, np.ndarray]  # the embedding, a layer or the output

_TYPES = {"I8": np.int8, "BF16": np.uint16, "F16": np.float16, "F32": np.float32, "F64": np.float64}


def mapped(file: Path) -> Part:
    """The safetensors library gives numpy only copies, and no bf16."""
    content = np.asarray(np.memmap(file, mode="r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    return {
        name: content[start:][slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(content[8:start].tobytes()).items()
    }


def widened(array: np.ndarray) -> np.ndarray:
    """A copy in fp32. Numpy lacks bf16, which is the upper half of that."""
    return (array.astype(np.uint32) << 16).view(np.float32) if array.dtype == np.uint16 else array.astype(np.float32)
