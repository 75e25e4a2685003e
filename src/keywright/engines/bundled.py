"""The story adapter that comes in the package. Its folder is an ordinary one from `keywright train story`."""

import hashlib
from pathlib import Path

NAME = "keywright:story"
FOLDER = Path(__file__).with_name("story_adapter")


def digest() -> str:
    return hashlib.sha256((FOLDER / "adapter_model.safetensors").read_bytes()).hexdigest()[:12]
