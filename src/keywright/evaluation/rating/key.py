"""The key: which system wrote each story of a blind sheet. Raters never see it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from keywright.errors import InputError
from keywright.files.text import open_text

FORMAT = 1
_TAG_LETTERS = "bcdfghjkmnpqrstvwxz"  # a spreadsheet takes no four of them for a number or a month


@dataclass(frozen=True)
class Item:
    label: str  # as on the sheet
    system: str
    request: str
    text: str


@dataclass(frozen=True)
class Key:
    seed: int
    systems: list[str]
    items: list[Item]  # in the sheet's order


def draw_key(systems: Mapping[str, Mapping[str, str]], requests: list[str], seed: int, sample: int | None) -> Key:
    """Every system's story for each of these requests, or for a sample of them, shuffled."""
    random = Random(seed)
    chosen = requests if sample is None else random.sample(requests, sample)
    stories = [(system, request, texts[request]) for request in chosen for system, texts in systems.items()]
    random.shuffle(stories)
    # The tag ties a sheet to its key: another study's has another.
    tag = "".join(Random(json.dumps(stories)).choices(_TAG_LETTERS, k=4))
    digits = len(str(len(stories)))
    items = [Item(f"{tag}-{number:0{digits}}", *story) for number, story in enumerate(stories, 1)]
    return Key(seed, list(systems), items)


def write_key(key: Key, path: Path) -> None:
    with path.open("x", encoding="utf-8") as file:
        print(json.dumps({"format": FORMAT, **asdict(key)}, indent=1), file=file)


def read_key(path: Path) -> Key:
    with open_text(path) as file:
        content = file.read()
    try:
        record = json.loads(content)
        version = record["format"]
        if version == FORMAT:
            items = [Item(**item) for item in record["items"]]
            all_text = all(isinstance(value, str) for item in items for value in vars(item).values())
            if items and all_text and {item.system for item in items} == set(record["systems"]):
                return Key(record["seed"], record["systems"], items)
        is_newer = version > FORMAT
    except (ValueError, LookupError, TypeError, RecursionError):
        is_newer = False
    if is_newer:
        raise InputError(f"{path} is a key of format {version}, and this Keywright reads {FORMAT}; upgrade Keywright")
    raise InputError(f"{path} is not a rating key, or is damaged; give the .key.json that was written with the sheet")
