"""Train, run and score a paper's systems, and write its tables beside the published figures.

keywright reproduce positions --data corpora --out positions --minutes 60
keywright reproduce ranked --data corpora --out ranked --minutes 60 --seq2seq-minutes 30

Repeat an interrupted command to resume it. Finished models and texts under --out are reused.
"""

import argparse
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from keywright.cli.output import printable, progress_notes
from keywright.cli.train import flag_options, setting_options
from keywright.errors import InputError
from keywright.papers.positions import study as positions
from keywright.papers.positions.systems import CORPORA
from keywright.papers.ranked import study as ranked
from keywright.papers.ranked.report import write_report
from keywright.papers.ranked.systems import OPTIONAL, SYSTEMS
from keywright.training.positions import PositionsSettings
from keywright.training.settings import TrainerSettings, flag_name

_STUDIES: dict[str, Any] = {"positions": positions, "ranked": ranked}
_TRAINER = {declared.name: declared for declared in fields(TrainerSettings) if declared.name != "keep_steps"}
_RECIPE = {declared.name: declared for declared in fields(PositionsSettings) if declared.name != "condition"}
_OPTIONS = {paper: {declared.name: declared for declared in fields(study.Options)} for paper, study in _STUDIES.items()}
_LISTS = {"positions": ("corpora",), "ranked": ("rows", "checkpoints", "sweep")}
_OWN_FLAGS = {
    "positions": {*_OPTIONS["positions"], *_LISTS["positions"], *_RECIPE},
    "ranked": {*_OPTIONS["ranked"], *_LISTS["ranked"], "report_only", "keyword_weight"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paper", choices=_STUDIES, help="the paper to reproduce")
    add("--data", type=Path, metavar="DIR", help="holds rocstories-{train,valid,test}.*; for positions, cnndm-, xsum-")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the models, the texts and the report")
    add("--preset", choices=("default", "paper"), help="paper: its training settings and models, and every test text")

    groups = {paper: parser.add_argument_group(f"{paper} only") for paper in _STUDIES}
    groups["positions"].add_argument("--corpora", nargs="+", choices=CORPORA, help="those to work on (default: all)")
    add = groups["ranked"].add_argument
    usual = f"default: all but {' and '.join(OPTIONAL)}"
    add("--rows", nargs="+", choices=SYSTEMS, metavar="NAME", help=f"those to work on ({usual}): {', '.join(SYSTEMS)}")
    add("--checkpoints", nargs="+", type=int, metavar="STEP", help="add a row for the fine-tuned model at each step")
    add("--sweep", nargs="+", type=float, metavar="VALUE", help="add a row for each of these strengths of PPLM")
    add("--report-only", action="store_true", default=None, help="only rewrite the report from what --out holds")
    for name, declared in (_OPTIONS["positions"] | _RECIPE | _OPTIONS["ranked"]).items():
        owners = [paper for paper in _STUDIES if name in _OWN_FLAGS[paper]]
        options = (setting_options if name in _RECIPE else flag_options)(declared)
        if len(owners) > 1 and name not in _RECIPE:
            options["help"] = ". ".join(f"{paper}: {flag_options(_OPTIONS[paper][name])['help']}" for paper in owners)
        (parser if len(owners) > 1 else groups[owners[0]]).add_argument(flag_name(name), **options)
    group = parser.add_argument_group("training, as in `keywright train` (for ranked, of the fine-tuned model)")
    for name, declared in _TRAINER.items():
        group.add_argument(flag_name(name), **flag_options(declared))


def run(args: argparse.Namespace) -> int:
    def given(names: Iterable[str]) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(args, name)) is not None}

    for paper, names in _OWN_FLAGS.items():
        if foreign := given(names - _OWN_FLAGS[args.paper]):
            raise InputError(f"{flag_name(min(foreign))} is for `reproduce {paper}`; leave it out")
    if not (args.report_only or (args.data and args.data.is_dir())):
        raise InputError("give --data the folder with files such as rocstories-train.jsonl")
    study = _STUDIES[args.paper]
    options, training = study.Options(**given(_OPTIONS[args.paper])), given(["preset", *_TRAINER, *_RECIPE])
    with progress_notes():
        if args.report_only:
            report = write_report(args.out)
        else:
            report = study.reproduce(args.data, args.out, options, training, **given(_LISTS[args.paper]))
    print(printable(str(report)))
    return 0
