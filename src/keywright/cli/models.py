"""List the models that have been converted for this machine, or clear them. One is converted again when next used.

keywright models
keywright models --clear HuggingFaceTB/SmolLM3-3B
"""

import argparse

from keywright.cli.output import note, printable
from keywright.engines import conversions
from keywright.engines.defaults import default_model
from keywright.engines.resources import gigabytes
from keywright.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clear", nargs="*", metavar="NAME", help="remove these conversions; with no name, all of them"
    )


def run(args: argparse.Namespace) -> int:
    found = conversions.conversions()
    if args.clear is None:
        note(f"The default model is {default_model()}. Conversions in {conversions.cache_folder()}: {len(found)}")
    for name in args.clear or ():
        if all(conversion.name != name for conversion in found):
            raise InputError(f'there is no conversion of "{name}"; `keywright models` lists them')
    for conversion in found:
        line = f"{gigabytes(conversion.size):>8}  {conversion.name}"
        if args.clear is None:
            print(printable(line + "  (unfinished, or of another release)" * (not conversion.usable)))
        elif not args.clear or conversion.name in args.clear:
            conversions.remove(conversion)
            print(printable(f"{line}  removed"))
    return 0
