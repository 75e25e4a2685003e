"""Change a text, your own or anyone's, as little as will meet the rules.

keywright fit draft.txt violin@50 --words 50-54
"""

import argparse

from keywright.cli.drafts import add_output_flags, print_drafts
from keywright.cli.options import add_flags, add_keywords, add_writing_flags, request_fields
from keywright.files.records import read_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="the text: plain, Markdown, HTML, DOCX or PDF; - for standard input"
    )
    add_keywords(parser)
    add_flags(parser, "prompt")
    add_output_flags(parser)
    add_writing_flags(parser)


def run(args: argparse.Namespace) -> int:
    return print_drafts(args, request_fields(args) | {"task": "fit", "text": read_document(args.file)})
