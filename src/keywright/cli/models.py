"""List the models that have been converted for this machine, or clear them. One is converted again when next used.

keywright models
keywright models --clear HuggingFaceTB/SmolLM3-3B
"""

import argparse

from keywright.cli.output import note, printable
from keywright.cli.saved_model import chosen_model
from keywright.engines import conversions
from keywright.engines.defaults import DEFAULT_MODEL
from keywright.engines.resources import gigabytes
from keywright.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clear", nargs="*", metavar="NAME", help="remove these conversions; with no name, all of them"
    )


def run(args: argparse.Namespace) -> int:
    found = conversions.conversions()
    if args.clear is None:
        model = chosen.model if (chosen := chosen_model()) else DEFAULT_MODEL
        note(f"The default model is {model}. Conversions in {conversions.cache_folder()}: {len(found)}")
        for conversion in found:
            _show(conversion, "" if conversion.usable else "  (unfinished, or of another release)")
        return 0
    named = [conversions.source_of(name) for name in args.clear]
    for name in named:
        if all(conversion.name != name for conversion in found):
            raise InputError(f'there is no conversion of "{name}"; `keywright models` lists them')
    for conversion in found:
        if not named or conversion.name in named:
            conversions.remove(conversion)
            _show(conversion, "  removed")
    return 0


def _show(conversion: conversions.Conversion, remark: str) -> None:
    print(printable(f"{gigabytes(conversion.size):>8}  {conversion.name}{remark}"))
