"""Answer a file of requests, in order. Exits 1 if any fails; the rest go on.

keywright batch requests.jsonl -o results.jsonl
keywright batch products.xlsx -o texts.xlsx --task text --prompt "Describe {product}."

A flag sets its field for each request that does not set it itself.
If a job is stopped, or rows are mended or added, the same command does only what is left.
"""

import argparse
import contextlib
import sys
from functools import partial
from typing import Any

from tqdm import tqdm

from keywright.batch.cluster import Cluster
from keywright.batch.job import RunMany, answer
from keywright.batch.outputs import Output, open_results
from keywright.batch.requests import RequestFile
from keywright.cli.model_options import writer_from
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
    add("--mix-models", action="store_true", help="go on with a job that another model began, and keep its results")
    add("--task", choices=TASKS, help="what to write (default: story)")
    add("--prompt", "--about", metavar="TEXT", help="an instruction or premise; {name} stands for a table's column")
    add_keywords_file(parser)
    add = parser.add_argument_group("speed").add_argument
    add("--together", type=int, default=8, metavar="N", help="requests that share each forward pass (default: 8)")
    add("--ray", metavar="ADDRESS|local", help="run on a Ray cluster, or on a private one on this machine")
    add("--workers", type=int, metavar="N", help="each holds a model (default: one a GPU or machine; 2 for local)")
    add_writing_flags(parser)


def run(args: argparse.Namespace) -> int:
    writer = writer_from(args)
    model = writer.model_name
    engine = _engine(args, writer, model)
    requests = RequestFile(args.file, request_fields(args))
    if own := [name for name in requests.carried_names if name not in requests.field_names]:
        note(f"note: carried through, and not read as fields: {', '.join(own)}")
    inputs = [value for name, value in vars(args).items() if value and name.endswith(("file", "model"))]
    with (
        progress_notes(),
        open_results(args.out, requests, model, inputs, args.overwrite, args.mix_models) as output,
    ):
        with engine as running:
            answered = _write(requests, output, partial(running.run_many, together=args.together))
        output.finish()
    note(f"{answered} of {requests.count} requests answered")
    return int(answered < requests.count)


def _engine(args: argparse.Namespace, writer: Writer, model: str) -> contextlib.AbstractContextManager[Any]:
    for flag, value, most in (
        ("--together", args.together, _MOST_TOGETHER),
        ("--workers", args.workers, _MOST_WORKERS),
    ):
        if value is not None and not 1 <= value <= most:
            raise InputError(f"{flag} must be from 1 to {most:,}, not {value}")
    if args.ray and args.endpoint:
        raise InputError("Ray spreads local models, and an endpoint needs none; leave out --ray, and raise --parallel")
    if args.ray:
        return Cluster(args.ray, args.workers, model, args.device, partial(_worker_writer, args))
    if args.workers:
        raise InputError("--workers are Ray's; add --ray local, or --ray with a cluster's address")
    return contextlib.nullcontext(writer)


def _worker_writer(args: argparse.Namespace, model: str, device: str | None) -> Writer:
    return writer_from(argparse.Namespace(**vars(args) | {"model": model, "device": device}))


def _write(requests: RequestFile, output: Output, run_many: RunMany) -> int:
    """How many requests have a text."""
    answered, done = 0, sum(map(output.has, requests.entries()))
    with tqdm(total=requests.count, initial=done, unit="request", disable=None) as bar:
        for entry, outcome in answer(requests, output.has, run_many):
            if isinstance(outcome, KeywrightError):
                bar.write(printable(f"{entry.place}: {outcome}"), file=sys.stderr)
            answered += output.add(entry, outcome)
            bar.update(outcome is not None)
    return answered
