"""The model that `keywright use` has saved for every command."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from keywright.engines.defaults import MODEL_VARIABLE
from keywright.errors import InputError
from keywright.files.atomic import replace_file
from keywright.files.lock import locked

_FORMAT_VERSION = 1


class SavedModel(NamedTuple):
    model: str
    endpoint: str | None


def saved_model_path() -> Path:
    return Path(os.environ.get("KEYWRIGHT_CONFIG") or user_config_path("keywright")).expanduser() / "model.json"


def saved_model() -> SavedModel | None:
    path = saved_model_path()
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        record = None
    match record:
        case {"version": version, "model": str(model), "endpoint": str() | None as endpoint} if (
            version == _FORMAT_VERSION
        ):
            return SavedModel(model, endpoint)
    raise InputError(
        f"the saved model in {path} is damaged, or is a later release's; "
        "choose again with `keywright use MODEL`, or run `keywright use --reset`"
    )


def chosen_model() -> SavedModel | None:
    """For a command that names none. The variable overrides the saved choice."""
    return SavedModel(name, None) if (name := os.environ.get(MODEL_VARIABLE)) else saved_model()


def save_model(choice: SavedModel) -> None:
    path = saved_model_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path):
        replace_file(path, json.dumps({"version": _FORMAT_VERSION, **choice._asdict()}) + "\n")
