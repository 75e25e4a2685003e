"""Have people count the errors in several systems' stories, without knowing which wrote what.

keywright rate sheet guided.jsonl plain=sampled.jsonl -o study.xlsx --sample 15
keywright rate table rater1.xlsx rater2.csv --key study.key.json

`sheet` writes the shuffled stories and, apart from them, their key. `table` adds up the filled sheets.
"""

import argparse
import os
import secrets
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

from keywright.cli.output import note, printable
from keywright.errors import InputError
from keywright.evaluation.rating.categories import CATEGORIES
from keywright.evaluation.rating.key import draw_key, read_key, write_key
from keywright.evaluation.rating.sheet import read_ratings, write_blind_sheet
from keywright.evaluation.rating.stories import read_stories, shared_requests
from keywright.evaluation.rating.tally import Tally, tally
from keywright.evaluation.tables import literal, table
from keywright.files.records import json_line

_OWN_FLAGS = {"sheet": ("out", "sample", "seed"), "table": ("empty_rows", "json")}
_REQUESTS_NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("step", choices=_OWN_FLAGS, help="write a sheet, or read filled ones into a table")
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="sheet: each system's results, as FILE or NAME=FILE; table: each rater's filled sheet",
    )
    parser.add_argument("--key", type=Path, metavar="KEY", help="the key (default: the sheet's name, with .key.json)")
    add = parser.add_argument_group("sheet").add_argument
    add("-o", "--out", type=Path, metavar="SHEET", help="a new .xlsx, .csv or .tsv file")
    add("--sample", type=int, metavar="N", help="rate N requests, drawn at random (default: all)")
    add("--seed", type=int, help="the same seed gives the same sheet (default: drawn, and kept in the key)")
    add = parser.add_argument_group("table").add_argument
    add("--empty-rows", choices=("skip", "zero"), help="a story with no count at all was not rated, or has no errors")
    add("--json", action="store_true", default=None, help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    for step, flags in _OWN_FLAGS.items():
        for flag in flags:
            if step != args.step and getattr(args, flag) is not None:
                raise InputError(f"--{flag.replace('_', '-')} is an option of `rate {step}`; leave it out")
    if args.step == "sheet":
        _write_sheet(args)
    else:
        _print_table(args)
    return 0


def _write_sheet(args: argparse.Namespace) -> None:
    if args.out is None or not args.out.name:
        raise InputError("name the sheet to write, as in -o study.xlsx")
    key_path = args.key or _key_beside(args.out)
    if key_path.resolve() == args.out.resolve():
        raise InputError("the key and the sheet are two files; give the key another name")
    for path in (args.out, key_path):
        if os.path.lexists(path):
            raise InputError(f"{path} already exists, and ratings may depend on it; choose another name")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}; create it, or choose another place")
    systems: dict[str, Any] = {name: read_stories(file) for name, file in _named_files(args.files).items()}
    requests, others = shared_requests(systems)
    if args.sample is not None and not 1 <= args.sample <= len(requests):
        raise InputError(f"--sample must be from 1 to {len(requests):,}, the requests that every system answered")
    key = draw_key(systems, requests, secrets.randbelow(1_000_000) if args.seed is None else args.seed, args.sample)
    write_key(key, key_path)
    try:
        write_blind_sheet(key, args.out)
    except BaseException:
        key_path.unlink()
        raise
    if others:
        note(f"note: requests left out, since not every system answered them: {_some(others)}")
    note(f"{len(key.items):,} stories are in {args.out}; give each rater a copy, and keep {key_path} from them")


def _named_files(typed: list[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    for argument in typed:
        name, _, file = argument.partition("=")
        if not (name and file) or Path(argument).exists():
            name, file = Path(argument).stem, argument
        if name in files:
            raise InputError(f'two systems would be called "{name}"; name each, as in first={files[name]}')
        files[name] = file
    return files


def _print_table(args: argparse.Namespace) -> None:
    paths = list(map(Path, args.files))
    for path, other in combinations(paths, 2):
        if path.resolve() == other.resolve():
            raise InputError(f"{other} is given twice, and would agree with itself; give each rater's sheet once")
    if args.key is None and not (paths[0].name and _key_beside(paths[0]).exists()):
        raise InputError("name the key that was written with the sheet, as in --key study.key.json")
    key = read_key(args.key or _key_beside(paths[0]))
    sheets = [read_ratings(path, key, args.empty_rows) for path in paths]
    counted = tally(key, sheets)
    sys.stdout.write(json_line(asdict(counted)) if args.json else printable("\n\n".join(_blocks(counted))) + "\n")
    for path, sheet in zip(paths, sheets, strict=True):
        if sheet.blanks:
            note(f"note: {path}: blank cells counted as 0: {sheet.blanks:,}")
        if len(sheet.counts) < len(key.items):
            note(f"note: {path} rates {len(sheet.counts):,} of the {len(key.items):,} stories")
    if counted.left_out:
        note(f"note: requests left out, since not every system's story was rated: {_some(counted.left_out)}")


def _blocks(counted: Tally) -> Iterator[str]:
    names = [category.name for category in CATEGORIES]
    digits = 1 if counted.raters == 1 else 2
    rows = [[literal(system), *(f"{row[name]:.{digits}f}" for name in names)] for system, row in counted.errors.items()]
    yield f"Errors, fewer being better. Stories of each system: {counted.stories:,}. Raters: {counted.raters}."
    yield table(["System", *names], rows)
    if counted.rated_twice:
        yield f"Agreement (Krippendorff's interval alpha). Stories rated more than once: {counted.rated_twice:,}."
        yield table(names, [["n/a" if alpha is None else f"{alpha:.2f}" for alpha in counted.alpha.values()]])


def _key_beside(sheet: Path) -> Path:
    return sheet.with_suffix(".key.json")


def _some(requests: list[str]) -> str:
    more = len(requests) - _REQUESTS_NAMED
    return ", ".join(requests[:_REQUESTS_NAMED]) + f" and {more:,} more" * (more > 0)
