"""Everything about a run that can be settled, and refused, before a model loads."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.files.corpus import Corpus, Record, read_corpus
from keywright.training.output import check_output_folder
from keywright.training.positions import PositionsRecipe
from keywright.training.ranked import RankedRecipe
from keywright.training.recipe import Recipe
from keywright.training.settings import TrainerSettings
from keywright.training.story import StoryRecipe

RECIPES: dict[str, type[Recipe]] = {recipe.name: recipe for recipe in (PositionsRecipe, RankedRecipe, StoryRecipe)}
PRESETS = ("default", "paper")

_FULL_TUNING_RATES = {"learning_rate": 1e-4, "embedding_rate": 1e-4}
_HELD_OUT_SHARE = 20  # without a validation corpus, at most one record in this many is held out
_FREE_TO_CHANGE = ("checkpoint_seconds", "micro_batch", "device", "precision")


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    preset: str
    settings: TrainerSettings
    corpus: Corpus
    training_records: int  # the corpus's first records; any after them are held out
    validation: list[Record]
    out: Path
    overwrite: bool
    notes: list[str]

    def identity(self) -> dict[str, Any]:
        """What a resumed run must share with the one that was stopped."""
        settings = asdict(self.settings) | asdict(self.recipe.settings)
        kept = {name: value for name, value in settings.items() if name not in _FREE_TO_CHANGE}
        return kept | {"recipe": self.recipe.name, "corpus": self.corpus.digest[:16], "records": self.training_records}


def plan_training(
    recipe: str,
    data: str | Path,
    out: str | Path,
    *,
    valid: str | Path | None = None,
    preset: str = "default",
    text_column: str | None = None,
    document_column: str | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> Plan:
    """Read the corpora and check the settings and the folder. `overrides` are settings, named as their flags are."""
    for kind, name, known in (("recipe", recipe, RECIPES), ("preset", preset, PRESETS)):
        if name not in known:
            raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.")
    recipe_type = RECIPES[recipe]
    _settings(recipe_type, overrides)  # a slip should not wait for a large corpus to be read
    check_output_folder(Path(out), overwrite)

    corpus = read_corpus(data, text_column=text_column, document_column=document_column)
    chosen = recipe_type.preset(preset, corpus.task)
    if overrides.get("tuning") == "full" and chosen.get("tuning") != "full":
        chosen = chosen | _FULL_TUNING_RATES
    settings, recipe_settings = _settings(recipe_type, chosen | overrides)

    if settings.tuning == "lora" and Path(settings.model).resolve() == Path(out).resolve():
        raise InputError(f"The adapter would replace its own base model in {out}. Choose another --out.")

    notes = [corpus.describe()]
    if valid is None:
        training_records = len(corpus) - min(settings.valid_size, len(corpus) // _HELD_OUT_SHARE)
        validation = [corpus[number] for number in range(training_records, len(corpus))]
        notes.append(f"The last {len(validation)} are held out for validation." if validation else "No validation.")
    else:
        other = read_corpus(valid, text_column=text_column, document_column=document_column, split="validation")
        if other.task != corpus.task:
            raise InputError(f"{data} is a {corpus.task} corpus but {valid} is a {other.task} corpus. Match them.")
        training_records, validation = len(corpus), other.spread(settings.valid_size)
        notes.append(f"{other.describe()}; validating on {len(validation)}")
    sample = corpus.spread(among_first=training_records)
    ready = recipe_type(recipe_settings, corpus.task, sample)
    return Plan(ready, preset, settings, corpus, training_records, validation, Path(out), overwrite, notes)


def _settings(recipe: type[Recipe], values: Mapping[str, Any]) -> tuple[TrainerSettings, Any]:
    trainer_names = [declared.name for declared in fields(TrainerSettings)]
    recipe_names = [declared.name for declared in fields(recipe.settings_type)]
    for name in values:
        if name not in trainer_names + recipe_names:
            nearest = get_close_matches(name, trainer_names + recipe_names, n=1, cutoff=0)[0]
            raise InputError(f"The {recipe.name} recipe has no setting {name!r}. The nearest is {nearest!r}.")
    return (
        TrainerSettings(**{name: values[name] for name in trainer_names if name in values}),
        recipe.settings_type(**{name: values[name] for name in recipe_names if name in values}),
    )
