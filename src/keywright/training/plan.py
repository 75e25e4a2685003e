"""Everything about a run that can be settled, and refused, before a model loads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from keywright import plugins
from keywright.errors import InputError
from keywright.files.corpus import Corpus, Record, read_corpus
from keywright.training.output import check_output_folder
from keywright.training.positions import PositionsRecipe
from keywright.training.ranked import RankedRecipe
from keywright.training.recipe import Recipe
from keywright.training.settings import TrainerSettings, flag_name
from keywright.training.sources import check_same_task, divide, join
from keywright.training.story import StoryRecipe

_OWN_RECIPES = {recipe.name: recipe for recipe in (PositionsRecipe, RankedRecipe, StoryRecipe)}
RECIPE_NAMES = sorted([*_OWN_RECIPES, *plugins.PLUGINS["recipe"]])

_FULL_TUNING_RATES = {"learning_rate": 1e-4, "embedding_rate": 1e-4}
_FREE_TO_CHANGE = ("checkpoint_seconds", "micro_batch", "device", "precision", "adapter_precision", "keep_steps")


@dataclass(frozen=True)
class TrainingPlan:
    recipe: Recipe
    preset: str
    settings: TrainerSettings
    corpus: Corpus
    training_numbers: Sequence[int]  # the corpus's records that are trained on
    validation: list[Record]
    out: Path
    overwrite: bool
    notes: list[str]

    @property
    def training_records(self) -> int:
        return len(self.training_numbers)

    def identity(self) -> dict[str, Any]:
        """What a resumed run must share with the one that was stopped."""
        settings = asdict(self.settings) | asdict(self.recipe.settings)
        kept = {name: value for name, value in settings.items() if name not in _FREE_TO_CHANGE}
        return kept | {"recipe": self.recipe.name, "corpus": self.corpus.digest[:16], "records": self.training_records}


def plan_training(
    recipe: str,
    data: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    valid: str | Path | None = None,
    preset: str = "default",
    text_column: str | None = None,
    document_column: str | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> TrainingPlan:
    """Read the corpora and check the settings and the folder. `overrides` are settings, named as their flags are.

    Several corpora in `data` are joined in order.
    """
    recipe_type = _recipe_type(recipe, preset)
    _check_names(recipe_type, preset, overrides)
    given, _ = _settings(recipe_type, overrides)  # a slip should not wait for a large corpus to be read
    sources = [data] if isinstance(data, str | Path) else data
    if recipe_type.trains and not sources:
        raise InputError("There is nothing to train on. Give --data a corpus.")
    check_output_folder(Path(out), overwrite, given.steps_to_keep())

    read = partial(read_corpus, text_column=text_column, document_column=document_column)
    parts = [read(source) for source in sources]
    other = None if valid is None else read(valid, split="validation")
    check_same_task(parts if other is None else [*parts, other])
    corpus = join(parts)
    if corpus.task not in recipe_type.tasks:
        raise InputError(
            f"The {recipe} recipe learns stories, but {corpus.name} holds documents with summaries. "
            "Give --data a corpus of stories, or use the positions recipe."
        )

    chosen = recipe_type.preset(preset, corpus.task)
    if overrides.get("tuning") == "full" and chosen.get("tuning") != "full":
        chosen = chosen | _FULL_TUNING_RATES
    settings, recipe_settings = _settings(recipe_type, chosen | overrides)
    if settings.tuning == "lora" and Path(settings.model).resolve() == Path(out).resolve():
        raise InputError(f"The adapter would replace its own base model in {out}. Choose another --out.")

    numbers, validation, notes = divide(corpus, other, settings)
    if given.patience and not validation:
        raise InputError("--patience needs validation records. Give --valid a corpus, and --valid-size above 0.")
    notes = [part.describe() for part in parts] + notes
    sample = corpus.spread(among_first=len(corpus) - (len(validation) if other is None else 0))
    ready = recipe_type(recipe_settings, corpus.task, sample)
    learned = ready.choose(corpus, numbers)
    if len(learned) < len(numbers):
        notes.append(f"Training on the best {len(learned):,} of {len(numbers):,} records.")
    return TrainingPlan(ready, preset, settings, corpus, learned, validation, Path(out), overwrite, notes)


def setting_names(recipe: type[Recipe]) -> list[str]:
    """The trainer's settings and the recipe's own that a user may give."""
    declared = fields(TrainerSettings) + fields(recipe.settings_type)
    return [setting.name for setting in declared if setting.name not in recipe.fixed_settings]


def find_recipe(name: str) -> type[Recipe]:
    if name not in RECIPE_NAMES:
        raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPE_NAMES)}.")
    return _OWN_RECIPES.get(name) or plugins.find("recipe", name)


def _recipe_type(name: str, preset: str) -> type[Recipe]:
    recipe = find_recipe(name)
    if preset not in recipe.presets:
        raise InputError(f"The {name} recipe has no preset {preset!r}. Choose from: {', '.join(recipe.presets)}.")
    return recipe.for_preset(preset)


def _check_names(recipe: type[Recipe], preset: str, given: Iterable[str]) -> None:
    known = setting_names(recipe)
    for name in (name for name in given if name not in known):
        owners = [other for other in RECIPE_NAMES if name in setting_names(find_recipe(other))]
        if recipe.name in owners:
            raise InputError(f"{flag_name(name)} does not apply to the {preset} preset. Leave it out.")
        if owners:
            raise InputError(
                f"{flag_name(name)} does not apply to the {recipe.name} recipe, only to: {', '.join(owners)}. "
                "Leave it out."
            )
        nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
        raise InputError(f"The {recipe.name} recipe has no setting {name!r}. The nearest is {nearest!r}.")


def _settings(recipe: type[Recipe], values: Mapping[str, Any]) -> tuple[TrainerSettings, Any]:
    def among(settings_type: Any) -> Any:
        return settings_type(
            **{known.name: values[known.name] for known in fields(settings_type) if known.name in values}
        )

    return among(TrainerSettings), among(recipe.settings_type)
