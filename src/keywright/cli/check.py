"""Check any text against the rules, and each of its sentences against a source. Exits 1 if anything fails.

keywright check draft.txt violin@50 --words 50-54
keywright check summary.txt --source article.docx
"""

import argparse
import sys

from keywright.cli.formatting import add_output_flags, check_output_flags, print_document
from keywright.cli.model_options import add_model_flags, writer_from
from keywright.cli.options import add_keywords, add_rule_flags, request_fields
from keywright.cli.output import evidence_lines, note, printable
from keywright.files.records import json_line, read_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the text: plain, Markdown, HTML, DOCX or PDF; - for standard input")
    add_keywords(parser)
    add("--source", metavar="FILE", dest="source_file", help="what the text must keep to; this loads the model")
    add_output_flags(parser)
    add_rule_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> int:
    fields = request_fields(args)
    check_output_flags(args, bool(fields["keywords"]))
    source = None if args.source_file is None else read_document(args.source_file)
    writer = writer_from(args)
    verdict = writer.check(read_document(args.file), source=source, **fields)
    faults = [f"not met: {fault.message}" for fault in verdict.faults]
    if args.json:
        sys.stdout.write(json_line(verdict.to_dict()))
    elif args.format:
        print_document(args, [verdict], writer, **fields)
        for fault in faults:
            note(fault)
    else:
        found = [
            f'"{keyword.text}": word {keyword.word + 1} of {verdict.words} ({keyword.percent:g}%)'
            for keyword in verdict.keywords
            if keyword.word is not None
        ]
        lines = [f"{verdict.words} words", *found, *evidence_lines(verdict), *(faults or ["every rule is met"])]
        print(printable("\n".join(lines)))
    return int(not verdict.satisfied)
