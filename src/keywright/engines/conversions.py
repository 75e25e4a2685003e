"""The cache of converted models. Each is a folder, which counts only while its record and its files agree."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from keywright.errors import ModelError
from keywright.files.atomic import replace_file
from keywright.files.lock import locked

FORMAT_VERSION = 1
_RECORD = "conversion.json"  # written last
_FOLDER_NAME = re.compile(r"int8-v\d+--.+")


@dataclass(frozen=True)
class Conversion:
    folder: Path
    name: str  # of its model
    size: int  # bytes
    usable: bool  # whole, and in this release's format


def cache_folder() -> Path:
    return Path(os.environ.get("KEYWRIGHT_CACHE") or user_cache_path("keywright")).expanduser()


def source_of(name: str) -> str:
    """A Hub id as it is, and a folder by its full path."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() else name


def folder_for(source: str) -> Path:
    """A source has one conversion, which is replaced when its files change."""
    label = re.sub(r"[^\w.-]", "-", Path(source).name)[:60]
    return cache_folder() / f"int8-v{FORMAT_VERSION}--{label}--{hashlib.sha256(source.encode()).hexdigest()[:10]}"


def fingerprint(folders: Iterable[Path]) -> str:
    files = sorted(file for folder in folders for file in folder.iterdir() if file.suffix in (".safetensors", ".json"))
    # A link in the Hub's cache points at a file that is named for its contents.
    stamps = [
        (file.name, file.readlink().name if file.is_symlink() and "blobs" in file.readlink().parts else _stamp(file))
        for file in files
    ]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def converted(source: str, stamp: str, convert: Callable[[Path], dict[str, Any]]) -> tuple[Path, dict[str, Any]]:
    """A model's folder, and the record that `convert` returned when it filled it. A second process waits."""
    folder = folder_for(source)
    if record := _record(folder, stamp):
        return folder, record
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            record = _record(folder, stamp) or _fill(folder, convert, {"source": source, "fingerprint": stamp})
    except OSError as error:
        raise ModelError(
            f"the converted model could not be saved in {folder.parent}: {error.strerror or error}; "
            "make room there, or set KEYWRIGHT_CACHE to another folder"
        ) from error
    return folder, record


def record_of(source: str, stamp: str | None = None) -> dict[str, Any] | None:
    """Without a stamp, from any state of its files: a new conversion takes the old one's place on the disk."""
    return _record(folder_for(source), stamp)


def conversions() -> list[Conversion]:
    found = []
    for folder in sorted(cache_folder().glob("int8-v*")):
        if folder.is_dir() and _FOLDER_NAME.fullmatch(folder.name):
            record = _record(folder) or {}
            name = record.get("source", folder.name)
            size = sum(file.stat().st_size for file in folder.iterdir())
            found.append(Conversion(folder, name, size, usable=folder == folder_for(name)))
    return found


def remove(conversion: Conversion) -> None:
    with locked(conversion.folder, f'"{conversion.name}" is being converted; try again when that is done'):
        shutil.rmtree(conversion.folder)


def _fill(folder: Path, convert: Callable[[Path], dict[str, Any]], origin: dict[str, str]) -> dict[str, Any]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        record = convert(folder) | origin
        record["files"] = {file.name: _flushed_size(file) for file in folder.iterdir()}
        replace_file(folder / _RECORD, json.dumps(record))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return record


def _record(folder: Path, stamp: str | None = None) -> dict[str, Any] | None:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        is_whole = all((folder / name).stat().st_size == size for name, size in record["files"].items())
        return record if is_whole and stamp in (None, record["fingerprint"]) else None
    except (OSError, ValueError, KeyError):
        return None


def _stamp(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def _flushed_size(file: Path) -> int:
    with file.open("r+b") as opened:
        os.fsync(opened.fileno())
    return file.stat().st_size
