"""Train, run and score a paper's systems, and write its tables beside the published figures.

keywright reproduce positions --data corpora --out positions --minutes 60
keywright reproduce ranked --data corpora --out ranked --minutes 60 --seq2seq-minutes 30

Repeat an interrupted command to resume it. Finished models and texts under --out are reused.
"""

import argparse
from collections.abc import Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from keywright.cli.output import printable, progress_notes
from keywright.cli.train import flag_options
from keywright.errors import InputError
from keywright.evaluation.positions import reproduction as positions
from keywright.evaluation.positions.layout import CORPORA
from keywright.evaluation.ranked import reproduction as ranked
from keywright.evaluation.ranked.layout import OPTIONAL_ROWS, ROWS
from keywright.evaluation.ranked.options import Options
from keywright.evaluation.ranked.report import write_report
from keywright.training.positions import PositionsSettings
from keywright.training.settings import TrainerSettings, flag_name

_WRITING = {"positions": fields(positions.Budget), "ranked": fields(Options)}
_TRAINER = tuple(declared for declared in fields(TrainerSettings) if declared.name != "keep_steps")
_RECIPE = tuple(declared for declared in fields(PositionsSettings) if declared.name != "condition")
_OWN_FLAGS = {
    "positions": {"corpora", *(declared.name for declared in _WRITING["positions"] + _RECIPE)},
    "ranked": {"rows", "checkpoints", "sweep", "report_only", *(declared.name for declared in _WRITING["ranked"])},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paper", choices=_WRITING, help="the paper to reproduce")
    add(
        "--data",
        type=Path,
        metavar="DIR",
        help="holds rocstories-{train,valid,test}.*, and cnndm-, xsum- for positions",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the models, the texts and the report")
    add("--preset", choices=("default", "paper"), help="paper: its training settings and models, and every test text")

    groups = {paper: parser.add_argument_group(f"{paper} only") for paper in _WRITING}
    add = groups["positions"].add_argument
    add("--corpora", nargs="+", choices=CORPORA, help="the corpora to work on (default: all)")
    add = groups["ranked"].add_argument
    usual = f"default: all but {' and '.join(OPTIONAL_ROWS)}"
    add("--rows", nargs="+", choices=ROWS, metavar="NAME", help=f"the rows to work on ({usual}): {', '.join(ROWS)}")
    add("--checkpoints", nargs="+", type=int, metavar="STEP", help="add a row for the fine-tuned model at each step")
    add("--sweep", nargs="+", type=float, metavar="VALUE", help="add a row for each of these strengths of PPLM")
    add("--report-only", action="store_true", default=None, help="only rewrite the report from what --out holds")

    flags: dict[str, dict[str, dict[str, Any]]] = {}
    for paper, declarations in _WRITING.items():
        for declared in declarations + (_RECIPE if paper == "positions" else ()):
            flags.setdefault(flag_name(declared.name), {})[paper] = flag_options(declared)
    for flag, by_paper in flags.items():
        (paper, options), *others = by_paper.items()
        if others:
            options["help"] = ". ".join(f"{name}: {own['help']}" for name, own in by_paper.items())
        (parser if others else groups[paper]).add_argument(flag, **options)
    group = parser.add_argument_group("training, as in `keywright train` (for ranked, of the fine-tuned model)")
    for declared in _TRAINER:
        group.add_argument(flag_name(declared.name), **flag_options(declared))


def run(args: argparse.Namespace) -> int:
    for paper, names in _OWN_FLAGS.items():
        if foreign := sorted(name for name in names - _OWN_FLAGS[args.paper] if getattr(args, name) is not None):
            raise InputError(f"{flag_name(foreign[0])} is for `reproduce {paper}`; leave it out")
    if args.data is None and not args.report_only:
        raise InputError("--data is required; give the folder with files such as rocstories-train.jsonl")
    with progress_notes():
        report = write_report(args.out) if args.report_only else _reproduce(args)
    print(printable(str(report)))
    return 0


def _reproduce(args: argparse.Namespace) -> Path:
    def given(declarations: Iterable[Field[Any]]) -> dict[str, Any]:
        return {field.name: value for field in declarations if (value := getattr(args, field.name)) is not None}

    writing, training = given(_WRITING[args.paper]), given(_TRAINER + _RECIPE)
    if args.paper == "positions":
        corpora = args.corpora or list(CORPORA)
        return positions.reproduce(args.data, args.out, corpora, positions.Budget(**writing), training, args.preset)
    more = {"rows": args.rows, "checkpoints": args.checkpoints or (), "sweep": args.sweep or ()}
    return ranked.reproduce(args.data, args.out, Options(**writing), training, args.preset, **more)
