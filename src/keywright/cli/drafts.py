"""What `story`, `summarize` and `write` have in common: answering one request on the terminal."""

import argparse
import sys
from typing import Any

from keywright.cli.options import request_fields
from keywright.cli.output import marked, note
from keywright.files.records import json_line
from keywright.rules.result import Result
from keywright.writer import Writer


def print_drafts(args: argparse.Namespace, **fields: Any) -> int:
    for result in Writer(args.model, device=args.device).run(request_fields(args) | fields):
        first = result.draft in (None, 1)
        for remark in result.notes if first else ():
            note(f"note: {remark}")
        if args.json:
            sys.stdout.write(json_line(result.to_dict()))
            sys.stdout.flush()
        else:
            print(("" if first else "\n") + marked(result), flush=True)
            note(_summary(result))
    return 0


def _summary(result: Result) -> str:
    draft = f"draft {result.draft}, " if result.draft else ""
    return "\n".join(
        [
            f"[{draft}{result.words} words, seed {result.seed}]",
            *(f"not met: {fault.message}" for fault in result.faults),
        ]
    )
