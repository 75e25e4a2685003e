"""--format and its flags: several texts as one document on stdout."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from keywright.cli.options import add_json_flag
from keywright.cli.output import printable
from keywright.errors import InputError
from keywright.formats.rendering import FORMATS, check_format, render
from keywright.rules.result import Verdict


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_mutually_exclusive_group()
    add_json_flag(group)
    described = "; ".join(f"{name}: {format.help}" for name, format in FORMATS.items())
    group.add_argument("--format", choices=FORMATS, metavar="FORMAT", help=described)
    parser.add_argument("--title", metavar="TEXT", help="the title of what --format makes")
    parser.add_argument("--glossary", action="store_true", help="add the definitions in the --keywords-file to it")
    parser.set_defaults(definitions={})  # filled when that file is read


def check_output_flags(args: argparse.Namespace, has_keywords: bool) -> None:
    """Call this before any model loads."""
    if not args.format:
        if args.title or args.glossary:
            raise InputError("--title and --glossary belong to a sheet; choose one, as with --format gapfill-html")
        return
    check_format(args.format, has_keywords)
    if args.glossary and not args.definitions:
        raise InputError('--glossary needs a --keywords-file with definitions, in lines such as "gull - a sea bird"')
    if FORMATS[args.format].is_binary and sys.stdout.isatty():
        raise InputError(f"--format {args.format} makes a Word file; end the command with > sheet.docx")


def print_document(args: argparse.Namespace, texts: Sequence[Verdict]) -> None:
    document = render(texts, args.format, title=args.title, glossary=args.definitions if args.glossary else None)
    if isinstance(document, bytes):
        sys.stdout.buffer.write(document)
    else:
        sys.stdout.write(printable(document))
