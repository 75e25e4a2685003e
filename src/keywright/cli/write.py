"""Write a short text to an instruction.

keywright write "Describe a steel water bottle." insulated@start --avoid best
"""

import argparse

from keywright.cli.drafts import add_draft_flags, print_drafts
from keywright.cli.options import add_keywords, request_fields


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="INSTRUCTION", help="what to write")
    add_keywords(parser)
    add_draft_flags(parser)


def run(args: argparse.Namespace) -> int:
    return print_drafts(args, request_fields(args) | {"task": "text"})
