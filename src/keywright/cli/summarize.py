"""Summarize a document.

keywright summarize article.txt dog --words 40-60
"""

import argparse

from keywright.cli.drafts import add_draft_flags, print_drafts
from keywright.cli.options import add_keywords, request_fields
from keywright.files.records import read_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="the document, as plain text, Markdown, HTML, DOCX or PDF; - for standard input"
    )
    add_keywords(parser)
    add_draft_flags(parser, summaries=True)


def run(args: argparse.Namespace) -> int:
    return print_drafts(args, request_fields(args) | {"task": "summary", "document": read_document(args.file)})
