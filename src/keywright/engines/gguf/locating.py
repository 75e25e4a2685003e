"""Finding a GGUF file: on the disk, in the Hub's cache, or else by download."""

import contextlib
import glob
import re
from collections.abc import Collection
from pathlib import Path

from keywright.errors import InputError

_ON_HUB = re.compile(
    r"(?:hf\.co/|huggingface\.co/)?(?P<repository>\w[\w.-]*/[\w.-]+)(?::(?P<type>[\w.-]+)|/(?P<file>[^/]+\.gguf))?",
    re.IGNORECASE,
)
_USUAL_TYPE = "Q4_K_M"
_PART = re.compile(r"-(\d{5})-of-\d{5}\.gguf$")


def is_gguf(name: object) -> bool:
    """A file of any name that is one, FILE.gguf, OWNER/NAME-GGUF, OWNER/NAME:TYPE or OWNER/NAME/FILE.gguf."""
    if not isinstance(name, str):
        return False
    path, on_hub = Path(name).expanduser(), _ON_HUB.fullmatch(name)
    with contextlib.suppress(OSError):
        if path.is_dir():
            return False
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"GGUF" or name.lower().endswith(".gguf")
    return name.lower().endswith(".gguf") or bool(on_hub and (on_hub["type"] or name.lower().endswith("gguf")))


def gguf_on_machine(name: str) -> tuple[Path, str | None] | None:
    """The file, or the first of its parts, and for a Hub model its revision."""
    if (path := Path(name).expanduser()).is_file():
        return path, None
    if on_hub := _on_hub(name):
        from keywright.engines.snapshots import snapshots_of

        repository, wanted = on_hub
        for folder in snapshots_of(repository):
            found = _matching([file.name for file in folder.iterdir()], wanted)
            if found and _is_whole(folder / found[0]):
                return folder / found[0], folder.name
    return None


def locate_gguf(name: str) -> tuple[Path, str | None]:
    """As `gguf_on_machine`, after a download if need be."""
    if not (on_hub := _on_hub(name)):
        if here := gguf_on_machine(name):
            return here
        raise InputError(f'there is no file "{name}"; give a GGUF file, or one on the Hub as OWNER/NAME:TYPE')
    from huggingface_hub import HfApi

    from keywright.engines.downloading import fetch, hub_errors

    repository, wanted = on_hub
    with hub_errors(name):
        if here := gguf_on_machine(name):
            return here
        offered = _matching([file for file in HfApi().list_repo_files(repository) if "/" not in file], "")
        if not (found := _matching(offered, wanted)):
            listing = f"name one of these as {repository}/FILE: {', '.join(offered)}" if offered else "choose another"
            raise InputError(f'"{repository}" has no GGUF file for {wanted}; {listing}')
        folder = fetch(repository, None, [_all_parts(found[0])], lambda *_: None)
    return folder / found[0], folder.name


def _on_hub(name: str) -> tuple[str, str] | None:
    """The repository, and the file or type that is wanted of it. None if the name is a path on this machine."""
    parts = _ON_HUB.fullmatch(name)
    if not parts or parts["repository"].endswith(".gguf") or Path(name).expanduser().parent.is_dir():
        return None
    return parts["repository"], parts["file"] or parts["type"] or _USUAL_TYPE


def _matching(files: Collection[str], wanted: str) -> list[str]:
    """Models' files or first parts whose names end in this type, the plainest first."""
    ending = re.compile(rf"(?:^|[-._]){re.escape(wanted)}(?:-00001-of-\d{{5}})?(?:\.gguf)?$", re.IGNORECASE)
    models = [file for file in files if file.endswith(".gguf") and "mmproj" not in file]
    return sorted((file for file in models if not wanted or ending.search(file)), key=lambda file: (len(file), file))


def _all_parts(file: str) -> str:
    return _PART.sub(lambda part: part[0].replace(part[1], "?????", 1), glob.escape(file))


def _is_whole(first: Path) -> bool:
    parts = int(first.stem[-5:]) if _PART.search(first.name) else 1
    return sum(file.is_file() for file in first.parent.glob(_all_parts(first.name))) == parts
