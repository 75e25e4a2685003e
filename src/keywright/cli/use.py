"""Choose the model for every command, the page and MCP, or show the choice. It is tried first, and no key is saved.

keywright use ollama:qwen3:8b
keywright use NAME --endpoint http://localhost:8080/v1
keywright use --reset

--model and KEYWRIGHT_MODEL override the choice.
"""

import argparse
import os
from pathlib import Path

from keywright.cli.model_options import ENDPOINT_HELP, MODEL_HELP
from keywright.cli.output import note, printable, progress_notes
from keywright.cli.saved_model import SavedModel, save_model, saved_model, saved_model_path
from keywright.engines.defaults import DEFAULT_MODEL, MODEL_VARIABLE
from keywright.engines.protocol import Message
from keywright.engines.remote.endpoint import KEY_VARIABLE, Endpoint
from keywright.engines.remote.services import service_of
from keywright.errors import InputError, ModelError
from keywright.writer import Writer

_TRIAL_WORD = "violin"
_TRIAL = f'Write one short sentence with the word "{_TRIAL_WORD}".'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", metavar="MODEL", help=MODEL_HELP)
    add("--endpoint", metavar="URL", help=ENDPOINT_HELP)
    add("--reset", action="store_true", help="go back to the built-in model")


def run(args: argparse.Namespace) -> int:
    if args.reset:
        if args.model is not None or args.endpoint is not None:
            raise InputError("--reset goes back to the built-in model; leave out the model and --endpoint")
        saved_model_path().unlink(missing_ok=True)
    elif args.model is not None:
        save_model(_tried(args.model, args.endpoint))
    elif args.endpoint is not None:
        raise InputError("an endpoint needs the name of one of its models: keywright use NAME --endpoint URL")
    _show(saved_model())
    return 0


def _tried(model: str, url: str | None) -> SavedModel:
    writer = Writer(model, endpoint=url)
    if not (endpoint := _endpoint_of(SavedModel(model, url))):
        with progress_notes():
            writer.load()
        path = Path(model).expanduser()
        return SavedModel(str(path.absolute()) if path.exists() else model, None)
    if endpoint.login:
        raise InputError(f"a login in the URL would be saved with it; use {KEY_VARIABLE}, or --endpoint on each call")
    _try_remote(endpoint, model)
    return SavedModel(model, url and endpoint.shown)


def _try_remote(endpoint: Endpoint, model: str) -> None:
    from keywright.engines.remote.client import Call, Client

    said = Client(endpoint, model).submit(Call([Message("user", _TRIAL)], 64)).result().text
    quoted = " ".join(said.split())[:200]
    outcome = f'Asked for a sentence with "{_TRIAL_WORD}", the model "{model}" wrote: "{quoted}"'
    if _TRIAL_WORD not in said.lower() or _TRIAL in said:
        raise ModelError(f"{outcome}. So it is not saved; check the server's address, and choose a chat model")
    note(outcome)


def _show(saved: SavedModel | None) -> None:
    choice = saved or SavedModel(DEFAULT_MODEL, None)
    print(printable(f"{choice.model} --endpoint {choice.endpoint}" if choice.endpoint else choice.model))
    endpoint = _endpoint_of(choice)
    if endpoint is None:
        place = "It runs on this machine."
    elif endpoint.runs_here(choice.model):
        place = f"It is served on this machine, at {endpoint.address}."
    else:
        place = f"It is not on this machine: your texts are sent to {endpoint.address}."
    note(f"{f'This choice is saved in {saved_model_path()}.' if saved else 'This is the built-in model.'} {place}")
    if overriding := os.environ.get(MODEL_VARIABLE):
        note(f'note: while {MODEL_VARIABLE} is set, "{overriding}" is used in its place')


def _endpoint_of(choice: SavedModel) -> Endpoint | None:
    url = choice.endpoint or service_of(choice.model)
    return Endpoint(url) if url else None
