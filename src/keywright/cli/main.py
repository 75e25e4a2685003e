"""The `keywright` command: picks a subcommand, and turns every foreseen failure into one plain message."""

import argparse
import contextlib
import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from keywright.cli.output import note
from keywright.errors import KeywrightError
from keywright.files.lock import abandon_locks
from keywright.version import __version__

# Each is a module here with `add_arguments` and `run`, imported only when chosen.
COMMANDS = {
    "story": "write a story",
    "summarize": "summarize a document",
    "write": "write a short text to an instruction",
    "fit": "change any text as little as will meet the rules",
    "batch": "answer a file of requests",
    "check": "check any text against the rules, or against a source",
    "keywords": "find a text's keywords, the most important first",
    "use": "choose the model for every command",
    "serve": "open the writing page and its HTTP API",
    "mcp": "offer checking, fitting and writing to a chat assistant",
    "models": "list or clear the models converted for this machine",
    "train": "teach a model your own texts",
    "draw": "draw test requests from a corpus",
    "evaluate": "score any system's results against their requests",
    "rate": "write and read blind rating sheets",
    "reproduce": "train, run and score a paper's systems",
}


def main() -> NoReturn:
    signal.signal(signal.SIGINT, _interrupted)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # also for the data sets that training reads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    _exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    if not arguments:
        _command_parser().print_help(sys.stderr)
        return 2
    name = _command_parser().parse_args(arguments[:1]).command
    command = import_module(f"keywright.cli.{name}")
    parser = argparse.ArgumentParser(
        f"keywright {name}", description=command.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    command.add_arguments(parser)
    options = parser.parse_intermixed_args(arguments[1:])
    try:
        status = command.run(options)
        sys.stdout.flush()
    except KeywrightError as error:
        note(f"keywright: {error}")
        return error.exit_status
    except BrokenPipeError:
        return 1
    except OSError as error:
        advice = "; free some space and run this again" if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        place = f"{error.filename}: " if error.filename else ""
        note(f"keywright: {place}{error.strerror or error}{advice}")
        return 1
    return status


def _command_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "keywright",
        usage="keywright COMMAND ...",
        description="Texts with your keywords, where you want them, at the length you want.\n\n"
        f"  keywright story lighthouse@10 violin@50 forgave@90 --words 50-54\n\ncommands:\n{listing}",
        epilog="`keywright COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"keywright {__version__}")
    return parser


def _exit(status: int) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:  # already reported; without this Python would report it again as it shuts down
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def _interrupted(*_: object) -> NoReturn:
    # KeyboardInterrupt would wait for download threads, and can surface inside torch's import as another error.
    with contextlib.suppress(OSError):
        os.write(2, b"\nkeywright: interrupted\n")
    abandon_locks()
    if hub := sys.modules.get("keywright.engines.downloading"):
        with contextlib.suppress(Exception):  # it may be half imported
            hub.abandon_downloads()
    os._exit(130)
