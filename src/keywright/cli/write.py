"""Write a short text to an instruction.

keywright write "Describe a steel water bottle." insulated@start --avoid best
"""

import argparse

from keywright.cli.drafts import add_chat_flags, print_drafts
from keywright.cli.formatting import add_output_flags
from keywright.cli.options import add_keywords, add_writing_flags, request_fields


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="INSTRUCTION", help="what to write")
    add_keywords(parser)
    add_output_flags(parser)
    add_chat_flags(parser)
    add_writing_flags(parser)


def run(args: argparse.Namespace) -> int:
    return print_drafts(args, request_fields(args) | {"task": "text"})
