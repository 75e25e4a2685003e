"""What the two reproductions' reports and stored settings share."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any, TypeVar

from keywright.engines.manifest import Manifest
from keywright.errors import InputError
from keywright.evaluation.intervals import INTERVALS
from keywright.evaluation.tables import NO_FIGURE, literal, table
from keywright.files.atomic import replace_file
from keywright.files.lock import locked
from keywright.training.settings import flag_name
from keywright.version import __version__

_Stored = TypeVar("_Stored")


def save_json(path: Path, record: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, json.dumps(record, indent=1, default=asdict) + "\n")


def load_json(path: Path, build: Callable[..., _Stored]) -> _Stored | None:
    try:
        return build(**json.loads(path.read_bytes())) if path.is_file() else None
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or choose another --out.") from None


def publish(out: Path, build: Callable[[], tuple[Iterable[str], dict[str, Any]]]) -> Path:
    """`build` gives the report's blocks and its scores. It runs under the lock, so no older view replaces a newer."""
    with locked(report := out / "report.md"):
        blocks, scores = build()
        replace_file(report, "\n\n".join(blocks) + "\n")
        save_json(out / "scores.json", scores)
    return report


def introduction(citation: str) -> str:
    return (
        f'Scored by Keywright {__version__}; `scores.json` has every score and setting. "Paper" figures are from '
        f"{citation}. Brackets hold {INTERVALS}, over requests: they leave out the chance in training."
    )


def section(heading: str, explanation: str, blocks: Iterable[str]) -> list[str]:
    """Nothing, if there is nothing to put under the heading."""
    filled = list(filter(None, blocks))
    return list(filter(None, [heading, explanation, *filled])) if filled else []


def grid(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    return [table(header, listed, aligned=False)] if (listed := list(rows)) else []


def beside(ours: Iterable[object], published: Iterable[object]) -> Iterator[object]:
    return (cell for cells in zip(ours, published, strict=True) for cell in cells)


def beside_paper(titles: Iterable[str]) -> list[str]:
    return [cell for title in titles for cell in (title, "Paper")]


def bullets(lines: Iterable[str]) -> list[str]:
    return ["\n".join(f"- {line}" for line in lines)]


def model_name(name: str) -> str:
    """A Hub id, or the last part of a local folder's path."""
    return name if re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) else PurePath(name).name


def training_table(models: Mapping[str, Manifest]) -> list[str]:
    header = ["Model", "Base", "Seed", "Training texts", "Steps", "Examples", "Minutes", "Device"]
    rows = (
        [
            name,
            literal(f"{model_name(model.base_model)} ({model.settings['tuning'] if run['steps'] else 'untrained'})"),
            model.settings["seed"],
            *(f"{run[count]:,}" for count in ("records", "steps", "examples")),
            f"{run['seconds'] / 60:.1f}",
            f"{run['device']}, {run['precision']}",
            f"{run['processes']} x {run['threads']}",
            NO_FIGURE if run.get("validation_loss") is None else f"{run['validation_loss']:.3f}",
        ]
        for name, model in models.items()
        for run in [model.run]
    )
    return grid([*header, "Processes x threads", "Validation loss"], rows)


def changes(used: Mapping[str, Any], paper: Mapping[str, Any]) -> str:
    """The settings that are not the paper's, as flags."""

    def shown(name: str, value: Any) -> str:
        return "unset" if value is None else literal(model_name(value) if name == "model" else str(value))

    changed = (name for name in paper if used[name] != paper[name])
    return "; ".join(f"{flag_name(n)} {shown(n, used[n])} (paper: {shown(n, paper[n])})" for n in changed)
