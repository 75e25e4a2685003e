"""Answer a JSON Lines file of requests, in order. Exits 1 if any fails; the rest go on.

keywright batch requests.jsonl -o results.jsonl

A flag sets its field for each request that does not set it itself.
"""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

from keywright.cli.options import add_writing_flags, request_fields
from keywright.cli.output import note, printable
from keywright.errors import KeywrightError
from keywright.files.records import json_line, open_output, parse_json_line, read_json_lines
from keywright.rules.parsing import parse_id, parse_request
from keywright.rules.planning import plan
from keywright.writer import Writer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="REQUESTS", help="one request a line; - for standard input")
    parser.add_argument("-o", "--out", default="-", metavar="RESULTS", help="one result a line (default: stdout)")
    parser.add_argument("--overwrite", action="store_true", help="replace RESULTS if it already holds something")
    parser.add_argument("--json", action="store_true", help=argparse.SUPPRESS)  # results are JSON either way
    add_writing_flags(parser, summaries=True)


def run(args: argparse.Namespace) -> int:
    defaults = request_fields(args)
    parse_request({"keywords": []}, defaults)
    lines = read_json_lines(args.file)
    writer = Writer(args.model, device=args.device)
    failures = 0
    with open_output(args.out, args.overwrite, source=args.file) as write:
        for number, line in tqdm(lines, unit="request", disable=None):
            for record in _answers(writer, line, defaults):
                if "error" in record:
                    failures += 1
                    tqdm.write(printable(f"line {number}: {record['error']}"), file=sys.stderr)
                write(json_line(record))
    note(f"{len(lines) - failures} of {len(lines)} requests answered")
    return int(failures > 0)


def _answers(writer: Writer, line: str, defaults: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A request's results, or its error. A model that cannot be loaded is no one request's fault, and ends the run."""
    identifier = None
    try:
        record = parse_json_line(line)
        identifier = parse_id(record.get("id"))
        request = parse_request(record, defaults)
        plan(request)
    except KeywrightError as error:
        yield {"id": identifier, "error": str(error)}
        return
    drafts = writer.run(request)
    try:
        yield from (result.to_dict() for result in drafts)
    except KeywrightError as error:
        yield {"id": identifier, "error": str(error)}
