"""What the Hub's cache holds of a model. Other programs share it, and may leave a snapshot in part."""

import contextlib
import json
from pathlib import Path

from huggingface_hub import errors, get_cached_repo_tree
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import validate_repo_id

from keywright.engines.downloading import hub_cache
from keywright.engines.manifest import MANIFEST_NAME

WEIGHTS = ["model*.safetensors", "adapter_model.safetensors"]
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model")
# A model would load without these, and then be prompted or stopped wrongly.
_NEEDED_IF_PUBLISHED = {
    "chat_template.jinja", "generation_config.json", "tokenizer.json", "tokenizer_config.json", MANIFEST_NAME
}  # fmt: skip


def whole_snapshot(name: str, revision: str | None) -> Path | None:
    """Without a revision, that of `main`; or the newest, if `main` has been moved to one that was never filled."""
    repository = repository_folder(name)
    snapshots = sorted(repository.glob(f"snapshots/{revision or '*'}"), key=lambda folder: -folder.stat().st_mtime)
    with contextlib.suppress(OSError):
        named = (repository / "refs" / (revision or "main")).read_text().strip()
        snapshots.insert(0, repository / "snapshots" / named)
    return next((folder for folder in snapshots if _is_whole(name, folder)), None)


def revision_in_cache(name: str) -> str | None:
    """Of a model that someone else has loaded from the Hub, if the cache leaves no doubt."""
    with contextlib.suppress(errors.HFValidationError):
        snapshots = [folder for folder in repository_folder(name).glob("snapshots/*") if weight_files(folder)]
        return snapshots[0].name if len(snapshots) == 1 and not Path(name).exists() else None
    return None


def weight_files(folder: Path) -> list[Path]:
    return [file for pattern in WEIGHTS for file in folder.glob(pattern) if file.is_file()]


def _is_whole(name: str, folder: Path) -> bool:
    if (folder / "adapter_config.json").is_file():
        needed = {"adapter_model.safetensors"}
    elif any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        index = folder / "model.safetensors.index.json"
        weights = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
        needed = {"config.json", *weights}
    else:
        return False
    with contextlib.suppress(errors.CachedRepoTreeNotFoundError):
        needed |= _NEEDED_IF_PUBLISHED & {file.path for file in get_cached_repo_tree(name, revision=folder.name)}
    return all((folder / file).is_file() for file in needed)


def repository_folder(name: str) -> Path:
    validate_repo_id(name)
    return hub_cache() / repo_folder_name(repo_id=name, repo_type="model")
