"""Teach a model your own texts. Repeat an interrupted command to resume it."""

import argparse
from dataclasses import Field, fields
from typing import Any

from keywright.cli.output import progress_notes
from keywright.extras import require
from keywright.training.plan import RECIPE_NAMES, find_recipe, plan_training, setting_names
from keywright.training.settings import TrainerSettings, flag_name

RECIPES = {name: find_recipe(name) for name in RECIPE_NAMES}
_TRAINER_SETTINGS = {declared.name: declared for declared in fields(TrainerSettings)}
_RECIPE_SETTINGS = {declared.name: declared for recipe in RECIPES.values() for declared in fields(recipe.settings_type)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", choices=RECIPES, help="what the model is taught")
    parser.add_argument(
        "--data",
        action="append",
        default=[],
        metavar="FILE",
        help="CSV, TSV, JSON Lines, plain text, or hf:NAME[:CONFIG[:SPLIT]]; repeat the flag to join corpora",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the model and its checkpoint")
    parser.add_argument("--valid", metavar="FILE", help="a validation corpus (default: the end of --data is held out)")
    parser.add_argument("--text-column", metavar="NAME", help="the column of stories or summaries")
    parser.add_argument("--document-column", metavar="NAME", help="the column of documents to summarize")
    presets = "; ".join(f"{name}: {', '.join(recipe.presets)}" for name, recipe in RECIPES.items())
    parser.add_argument("--preset", default="default", metavar="NAME", help=f"a set of settings ({presets})")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model or another run's checkpoint")
    for title, declarations in (("trainer", _TRAINER_SETTINGS), ("recipes'", _RECIPE_SETTINGS)):
        group = parser.add_argument_group(f"{title} settings (defaults shown are those without a preset)")
        for name, declared in declarations.items():
            group.add_argument(flag_name(name), **setting_options(declared))


def run(args: argparse.Namespace) -> int:
    require("training", "accelerate", "peft", "nltk", extra="train")
    names = _TRAINER_SETTINGS | _RECIPE_SETTINGS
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


def setting_options(declared: Field[Any]) -> dict[str, Any]:
    return flag_options(declared) | {"help": declared.metadata["help"] + _defaults(declared)}


def _defaults(declared: Field[Any]) -> str:
    """Which recipes take a setting, its default, and each default that differs from it."""
    takers = {name: recipe for name, recipe in RECIPES.items() if declared.name in setting_names(recipe)}
    parts = [] if takers == RECIPES else [f"{', '.join(takers)} only"]
    if declared.default is not None:
        parts.append(f"default: {declared.default}")
    for name, recipe in takers.items():
        own = getattr(recipe.settings_type, declared.name, declared.default)
        for task in recipe.tasks:
            if (value := recipe.preset("default", task).get(declared.name, own)) != declared.default:
                parts.append(f"for {'summaries' if task == 'summary' else name}: {value}")
    return f" ({'; '.join(parts)})" if parts else ""
