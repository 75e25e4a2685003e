"""Finding a model's files: in a folder, in the Hub's cache, or else by download."""

from collections.abc import Callable
from pathlib import Path

from keywright.engines.defaults import PINNED_REVISIONS
from keywright.engines.downloading import fetch, hub_errors
from keywright.engines.snapshots import WEIGHTS, weight_files, whole_snapshot
from keywright.errors import InputError, ModelError

_SETTINGS = ["*.json", "*.txt", "*.model", "*.jinja"]  # pickled weights and a repository's own code are never fetched

RoomCheck = Callable[[Path, int, int], None]  # a folder with the settings; the weights' bytes; those yet to download


def locate(name: str, revision: str | None = None, check_room: RoomCheck | None = None) -> tuple[Path, str | None]:
    """The model's folder and, for a Hub model, its revision. A model once downloaded needs no network."""
    path = Path(name).expanduser()
    if name and path.is_dir():
        folder, revision = path, None
    elif path.is_file():
        raise InputError(f'"{name}" is a file; give the folder that holds the model')
    else:
        revision = revision or PINNED_REVISIONS.get(name)
        with hub_errors(name, revision):
            folder = whole_snapshot(name, revision) or _download(name, revision, check_room)
        revision = folder.name
    if not (weights := weight_files(folder)):
        raise ModelError(
            f'the model "{name}" has no weights in safetensors format, and Keywright never loads pickled ones; '
            "give the folder that holds model.safetensors, or choose another model"
        )
    if check_room:
        check_room(folder, sum(file.stat().st_size for file in weights), 0)
    return folder, revision


def _download(name: str, revision: str | None, check_room: RoomCheck | None) -> Path:
    folder = fetch(name, revision, _SETTINGS)

    def before(size: int, missing: int) -> None:
        if check_room:
            check_room(folder, size, missing)

    return fetch(name, folder.name, WEIGHTS, before)
