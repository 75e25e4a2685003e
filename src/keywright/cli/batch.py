"""Answer a file of requests, in order. Exits 1 if any fails; the rest go on.

keywright batch requests.jsonl -o results.jsonl
keywright batch products.xlsx -o texts.xlsx --task text --prompt "Describe {product}."

A flag sets its field for each request that does not set it itself.
If a job is stopped, the same command goes on with it.
"""

import argparse
import contextlib
import sys
from functools import partial
from typing import Any

from tqdm import tqdm

from keywright.batch.cluster import Cluster
from keywright.batch.job import RunMany, answer, describe_job
from keywright.batch.outputs import Output, open_results
from keywright.batch.requests import RequestFile
from keywright.cli.options import add_keywords_file, add_writing_flags, request_fields
from keywright.cli.output import note, printable, progress_notes
from keywright.errors import InputError, KeywrightError
from keywright.rules.request import TASKS
from keywright.writer import Writer

_MOST_TOGETHER = 256
_MOST_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="REQUESTS", help="CSV, TSV, xlsx or JSON Lines; - for JSON Lines on standard input")
    add("-o", "--out", default="-", metavar="RESULTS", help="likewise, by its extension (default: stdout)")
    add("--overwrite", action="store_true", help="replace RESULTS if it is finished, or was made by another job")
    add("--json", action="store_true", help=argparse.SUPPRESS)  # what goes to stdout is JSON either way
    add("--task", choices=TASKS, help="what to write (default: story)")
    add("--prompt", "--about", metavar="TEXT", help="an instruction or premise; {name} stands for a table's column")
    add_keywords_file(parser)
    add = parser.add_argument_group("speed").add_argument
    add("--together", type=int, default=8, metavar="N", help="requests that share each forward pass (default: 8)")
    add("--ray", metavar="ADDRESS|local", help="run on a Ray cluster, or on a private one on this machine")
    add("--workers", type=int, metavar="N", help="each holds a model (default: one a GPU or machine; 2 for local)")
    add_writing_flags(parser, summaries=True)


def run(args: argparse.Namespace) -> int:
    engine = _engine(args)
    requests = RequestFile(args.file, request_fields(args))
    if requests.carried_names:
        note(f"note: carried through, and not read as fields: {', '.join(requests.carried_names)}")
    with open_results(args.out, requests, describe_job(requests, args.model), args.overwrite) as output:
        if output.done == requests.count:
            note("this job was already done; pass --overwrite to do it again")
        elif output.done:
            note(f"going on after {output.done} of {requests.count} requests")
        with engine as writer:
            _write(requests, output, partial(writer.run_many, together=args.together))
        output.finish()
    note(f"{output.done - output.failed} of {requests.count} requests answered")
    return int(output.failed > 0)


def _engine(args: argparse.Namespace) -> contextlib.AbstractContextManager[Any]:
    for flag, value, most in (
        ("--together", args.together, _MOST_TOGETHER),
        ("--workers", args.workers, _MOST_WORKERS),
    ):
        if value is not None and not 1 <= value <= most:
            raise InputError(f"{flag} must be from 1 to {most:,}, not {value}")
    if args.ray:
        return Cluster(args.ray, args.workers, args.model, args.device)
    if args.workers:
        raise InputError("--workers are Ray's; add --ray local, or --ray with a cluster's address")
    return contextlib.nullcontext(Writer(args.model, device=args.device))


def _write(requests: RequestFile, output: Output, run_many: RunMany) -> None:
    with progress_notes(), tqdm(total=requests.count, initial=output.done, unit="request", disable=None) as bar:
        for entry, outcome in answer(requests, output.done, run_many):
            if isinstance(outcome, KeywrightError):
                bar.write(printable(f"{entry.place}: {outcome}"), file=sys.stderr)
            output.add(entry, outcome)
            bar.update()
