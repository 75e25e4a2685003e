"""What the Hub's cache holds of a model. Other programs share it, and may leave a snapshot in part."""

import contextlib
import json
from pathlib import Path

from huggingface_hub import errors, snapshot_download
from huggingface_hub.file_download import repo_folder_name

from keywright.engines.downloading import hub_cache
from keywright.engines.manifest import MANIFEST_NAME

WEIGHTS = ["model*.safetensors", "adapter_model.safetensors"]
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model")
# A model would load without these, and then be prompted or stopped wrongly.
_NEEDED = ["chat_template.jinja", "generation_config.json", "tokenizer.json", "tokenizer_config.json", MANIFEST_NAME]


def whole_snapshot(name: str, revision: str | None) -> Path | None:
    """Without a revision, that of `main`; or the newest, if `main` has been moved to one that was never filled."""
    for wanted in [revision] if revision else ["main", *(folder.name for folder in snapshots_of(name))]:
        with contextlib.suppress(errors.LocalEntryNotFoundError):
            folder = Path(snapshot_download(name, revision=wanted, allow_patterns=_NEEDED, local_files_only=True))
            if _holds_a_model(folder):
                return folder
    return None


def revision_in_cache(name: str) -> str | None:
    """Of a model that someone else has loaded from the Hub, if the cache leaves no doubt."""
    with contextlib.suppress(errors.HFValidationError):
        snapshots = [folder for folder in snapshots_of(name) if weight_files(folder)]
        return snapshots[0].name if len(snapshots) == 1 and not Path(name).exists() else None
    return None


def snapshots_of(name: str) -> list[Path]:
    """The newest first. The library's `scan_cache_dir` would leave a model out if `main` names no snapshot."""
    repository = hub_cache() / repo_folder_name(repo_id=name, repo_type="model")
    return sorted(repository.glob("snapshots/*/"), key=lambda folder: -folder.stat().st_mtime)


def weight_files(folder: Path) -> list[Path]:
    return [file for pattern in WEIGHTS for file in folder.glob(pattern) if file.is_file()]


def _holds_a_model(folder: Path) -> bool:
    """The library cannot tell for files that were fetched one by one, as transformers does: it has no listing."""
    if (folder / "adapter_config.json").is_file():
        return (folder / "adapter_model.safetensors").is_file()
    index = folder / "model.safetensors.index.json"
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
    return has_vocabulary and all((folder / file).is_file() for file in {"config.json", *weights})
