"""The file that tells Keywright how a trained folder was made and how to prompt it."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from keywright.errors import ModelError

MANIFEST_NAME = "keywright.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    recipe: str
    task: str  # "story" or "summary"
    base_model: str
    settings: dict[str, Any] = field(default_factory=dict)
    decoding: dict[str, Any] = field(default_factory=dict)
    source_tokens: int | None = None  # the most tokens of a document seen in training, controls apart
    run: dict[str, Any] = field(default_factory=dict)  # what was really done: steps, examples, seconds, loss
    format_version: int = FORMAT_VERSION


def read_manifest(folder: Path) -> Manifest | None:
    """The folder's manifest, or None for a folder that Keywright did not train."""
    path = folder / MANIFEST_NAME
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{path} has format version {stored['format_version']}, and this Keywright reads up to "
                f"{FORMAT_VERSION}. Upgrade Keywright to use the model."
            )
        return Manifest(**{known.name: stored[known.name] for known in fields(Manifest) if known.name in stored})
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged ({error!r}). Restore it, or train the model again.") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(asdict(manifest), indent=2, ensure_ascii=False)
    (folder / MANIFEST_NAME).write_text(text + "\n", encoding="utf-8")
