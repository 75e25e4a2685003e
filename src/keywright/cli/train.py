"""Teach a model your own texts. Repeat an interrupted command to resume it."""

import argparse
from dataclasses import Field, fields
from typing import Any

from keywright.cli.output import progress_notes
from keywright.extras import require
from keywright.training.plan import PRESETS, RECIPES, plan_training
from keywright.training.settings import Settings, TrainerSettings, flag_name

_SETTINGS: dict[str, type[Settings]] = {"trainer": TrainerSettings} | {
    f"{name} recipe": recipe.settings_type for name, recipe in RECIPES.items()
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", choices=RECIPES, help="what the model is taught")
    parser.add_argument(
        "--data", required=True, metavar="FILE", help="CSV, TSV, JSON Lines, plain text, or hf:NAME[:CONFIG[:SPLIT]]"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the model and its checkpoint")
    parser.add_argument("--valid", metavar="FILE", help="a validation corpus (default: the end of --data is held out)")
    parser.add_argument("--text-column", metavar="NAME", help="the column of stories or summaries")
    parser.add_argument("--document-column", metavar="NAME", help="the column of documents to summarize")
    parser.add_argument("--preset", choices=PRESETS, default="default", help="short-run settings, or the paper's")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model or another run's checkpoint")
    added: set[str] = set()
    for title, settings_type in _SETTINGS.items():
        group = parser.add_argument_group(f"{title} settings (defaults shown are for stories, without a preset)")
        for declared in fields(settings_type):
            if declared.name not in added:
                added.add(declared.name)
                group.add_argument(flag_name(declared.name), **flag_options(declared))


def run(args: argparse.Namespace) -> int:
    require("training", "accelerate", "peft", "nltk", extra="train")
    names = [declared.name for settings_type in _SETTINGS.values() for declared in fields(settings_type)]
    plan = plan_training(
        args.recipe,
        args.data,
        args.out,
        valid=args.valid,
        preset=args.preset,
        text_column=args.text_column,
        document_column=args.document_column,
        overwrite=args.overwrite,
        **{name: getattr(args, name) for name in names if getattr(args, name) is not None},
    )

    import torch.distributed

    from keywright.training.trainer import train

    with progress_notes():
        train(plan)
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
    return 0


def flag_options(declared: Field[Any]) -> dict[str, Any]:
    kind, description = declared.metadata["kind"], declared.metadata["help"]
    if declared.default is not None:
        description += f" (default: {declared.default})"
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": description}
    choices = declared.metadata.get("choices")
    return {"type": kind, "choices": choices, "help": description, "metavar": None if kind is str else "N"}
