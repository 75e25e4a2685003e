"""Train, run and score a paper's systems, and write its tables beside the published figures.

keywright reproduce positions --data corpora --out positions --minutes 60

Repeat an interrupted command to resume it. Finished models and texts under --out are reused.
"""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from keywright.cli.output import printable, progress_notes
from keywright.cli.train import flag_options
from keywright.evaluation.positions.layout import CORPORA
from keywright.evaluation.positions.reproduction import Budget, reproduce
from keywright.training.plan import PRESETS
from keywright.training.positions import PositionsSettings
from keywright.training.settings import TrainerSettings, flag_name

_BUDGET = fields(Budget)
_TRAINING = tuple(
    declared for declared in fields(TrainerSettings) + fields(PositionsSettings) if declared.name != "condition"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paper", choices=("positions",), help="the paper to reproduce")
    add("--data", required=True, type=Path, metavar="DIR", help="holds {rocstories,cnndm,xsum}-{train,valid,test}.*")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the models, the texts and the report")
    add("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA), help="the corpora to work on (default: all)")
    add("--preset", choices=PRESETS, help="paper: its training settings, a model for each condition, every test text")
    for title, declarations in [("writing", _BUDGET), ("training each model, as in `keywright train`", _TRAINING)]:
        group = parser.add_argument_group(title)
        for declared in declarations:
            group.add_argument(flag_name(declared.name), **flag_options(declared))


def run(args: argparse.Namespace) -> int:
    def given(declarations: tuple[Any, ...]) -> dict[str, Any]:
        return {field.name: value for field in declarations if (value := getattr(args, field.name)) is not None}

    with progress_notes():
        report = reproduce(args.data, args.out, args.corpora, Budget(**given(_BUDGET)), given(_TRAINING), args.preset)
    print(printable(str(report)))
    return 0
