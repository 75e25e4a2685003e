"""Check any text against the rules. Exits 1 if one is broken.

keywright check draft.txt violin@50 --words 50-54
"""

import argparse
import sys

from keywright.cli.options import add_json_flag, add_keywords, add_rule_flags, request_fields
from keywright.cli.output import printable
from keywright.files.records import json_line, read_document
from keywright.writer import check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the text, in UTF-8; - for standard input")
    add_keywords(parser)
    add_json_flag(parser)
    add_rule_flags(parser)


def run(args: argparse.Namespace) -> int:
    verdict = check(read_document(args.file), **request_fields(args))
    if args.json:
        sys.stdout.write(json_line(verdict.to_dict()))
    else:
        found = [
            f'"{keyword.text}": word {keyword.word + 1} of {verdict.words} ({keyword.percent:g}%)'
            for keyword in verdict.keywords
            if keyword.word is not None
        ]
        outcome = [f"not met: {fault.message}" for fault in verdict.faults] or ["every rule is met"]
        print(printable("\n".join([f"{verdict.words} words", *found, *outcome])))
    return int(not verdict.satisfied)
