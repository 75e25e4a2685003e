"""Whether a model can be loaded with no download."""

from pathlib import Path

from huggingface_hub.errors import HFValidationError

from keywright.engines import bundled
from keywright.engines.defaults import PINNED_REVISIONS
from keywright.engines.gguf.locating import gguf_on_machine, is_gguf
from keywright.engines.snapshots import weight_files, whole_snapshot


def is_on_machine(name: str) -> bool:
    if name == bundled.NAME:  # an adapter, whose base is a download of its own
        return False
    try:
        if is_gguf(name):
            return gguf_on_machine(name) is not None
        path = Path(name).expanduser()
        return bool(weight_files(path) if path.is_dir() else whole_snapshot(name, PINNED_REVISIONS.get(name)))
    except HFValidationError:
        return False
