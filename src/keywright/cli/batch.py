"""Answer a file of requests, in order. Exits 1 if any fails; the rest go on.

keywright batch export.csv -o filled.csv --into Description --facts "{Name}. {Description}" --keywords "{Tags}"
keywright batch requests.jsonl -o results.jsonl
keywright batch products.xlsx -o texts.xlsx --task text --prompt "Describe {product}."

A flag sets its field for each request that does not set it itself. In any flag, {name} stands for a row's
cell in that column of a table.
If a job is stopped, or rows are mended or added, the same command does only what is left.
"""

import argparse
import contextlib
import sys
from functools import partial, wraps
from typing import Any

from tqdm import tqdm

from keywright.batch.cluster import Cluster
from keywright.batch.columns import named_columns
from keywright.batch.filling import with_likely_flags
from keywright.batch.job import RunMany, answer
from keywright.batch.outputs import Output, open_results
from keywright.batch.own_table import OwnTable
from keywright.batch.requests import Into, RequestFile
from keywright.batch.results_file import Permissions
from keywright.batch.slots import listed, lone_slot
from keywright.cli.model_options import writer_from
from keywright.cli.options import add_flags, add_keywords_file, add_writing_flags, request_fields
from keywright.cli.output import note, printable, progress_notes
from keywright.errors import InputError
from keywright.rules.request import REQUEST_SCHEMA, TASKS
from keywright.writer import Writer

_MOST_TOGETHER = 256
_MOST_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="REQUESTS", help="CSV, TSV, xlsx or JSON Lines; - for JSON Lines on standard input")
    add("-o", "--out", default="-", metavar="RESULTS", help="likewise, by its extension (default: stdout)")
    add("--into", metavar="COLUMN", help="write the table itself to RESULTS, with its texts in this column")
    add("--log", metavar="FILE", help="with --into, also write the usual results there")
    add("--overwrite", action="store_true", help="replace RESULTS if it is finished, or was made by another job")
    add("--mix-models", action="store_true", help="go on with a job that another model began, and keep its results")
    add("--task", choices=TASKS, help="what to write (default: story; with --into, what the other flags imply)")
    add("--prompt", "--about", metavar="TEXT", help="an instruction or premise")
    add_flags(parser, "document", "text")
    add("--keywords", dest="lists", action="append", metavar="LIST", help="with commas; {Tags} is those of a column")
    add_keywords_file(parser)
    add = parser.add_argument_group("speed").add_argument
    add("--together", type=int, metavar="N", help="requests under way at once (default: up to 8, or --parallel)")
    add("--ray", metavar="ADDRESS|local", help="run on a Ray cluster, or on a private one on this machine")
    add("--workers", type=int, metavar="N", help="each holds a model (default: one a GPU or machine; 2 for local)")
    add_writing_flags(parser)
    _allow_slots(parser)


def _allow_slots(parser: argparse.ArgumentParser) -> None:
    """A flag that takes a number or a choice may name a column instead. The request's own checks refuse the rest."""
    for action in parser._actions:
        if action.dest in REQUEST_SCHEMA and action.choices:
            action.metavar, action.choices = "{" + ",".join(action.choices) + "}", None
        if action.dest in REQUEST_SCHEMA and (convert := action.type):
            action.type = wraps(convert, updated=())(partial(_slot_or, convert))  # type: ignore[arg-type]


def _slot_or(convert: Any, typed: str) -> Any:
    return typed if lone_slot(typed) else convert(typed)


def run(args: argparse.Namespace) -> int:
    writer = writer_from(args)
    model = writer.model_name
    engine = _engine(args, writer, model)
    inputs = [value for name, value in vars(args).items() if value and name.endswith(("file", "model"))]
    may = Permissions(args.overwrite, args.mix_models)
    with progress_notes():
        requests = _requests(args)
        with open_results(args.out, requests, model, inputs, may, args.log) as output:
            with engine as running:
                failed = _write(requests, output, partial(running.run_many, together=args.together))
            output.finish()
    summary = f"{requests.count - failed} of {requests.count} requests answered"
    if failed and requests.into:
        summary += "; the rows listed above keep their old cells"
    if requests.passed_over:
        summary += f"; rows with nothing to write about, passed over: {requests.passed_over}"
    note(summary)
    return int(failed > 0)


def _requests(args: argparse.Namespace) -> RequestFile:
    flags = request_fields(args)
    if args.lists is not None:
        typed = [item for text in args.lists for item in listed(text)]
        flags["keywords"] = [*typed, *flags.get("keywords", ())]
    if args.into is not None:
        if not args.into.strip():
            raise InputError("--into needs the name of the column to fill")
        table = OwnTable(args.file, [args.into, *named_columns(flags)])
        into = Into(table, args.into.strip())
        return RequestFile(args.file, with_likely_flags(flags, into), into, style=args.style)
    if args.log:
        raise InputError("--log goes with --into; without that, the log is the file that -o names")
    requests = RequestFile(args.file, flags, style=args.style)
    if own := [name for name in requests.carried_names if name not in requests.field_names]:
        note(f"note: carried through, and not read as fields: {', '.join(own)}")
    return requests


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
    """How many requests have no text."""
    failed, done = 0, sum(map(output.has, requests.entries()))
    with tqdm(total=requests.count, initial=done, unit="request", disable=None) as bar:
        for entry, outcome in answer(requests, output.has, run_many):
            if (failure := output.add(entry, outcome)) is not None:
                bar.write(printable(f"{entry.place}: {failure}"), file=sys.stderr)
                failed += 1
            bar.update(outcome is not None)
    return failed
