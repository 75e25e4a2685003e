"""A study's models: those found are checked and reused, and the rest are trained to match them."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from keywright.engines.manifest import Manifest, read_manifest
from keywright.errors import InputError
from keywright.evaluation.positions.data import Files, read_for_task
from keywright.evaluation.positions.layout import Study
from keywright.evaluation.workspace import without_overwrite_flag
from keywright.extras import require
from keywright.training.plan import TrainingPlan, plan_training
from keywright.training.positions import PositionsRecipe, PositionsSettings
from keywright.training.settings import TrainerSettings, flag_name

log = logging.getLogger(__name__)

# The settings that every model of a study shares.
_MAY_DIFFER = (
    "seed",
    "condition",
    "checkpoint_seconds",
    "micro_batch",
    "device",
    "precision",
    "valid_size",
    "keep_steps",
)
SHARED_SETTINGS = tuple(
    declared.name
    for declared in fields(TrainerSettings) + fields(PositionsSettings)
    if declared.name not in _MAY_DIFFER
)


def with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that a preset or a model's manifest does not name is at its default."""
    return asdict(TrainerSettings()) | asdict(PositionsSettings()) | dict(settings)


def finished_models(folder: Path) -> dict[Path, Manifest]:
    return {path: manifest for path in sorted(folder.glob("run-*/model*")) if (manifest := read_manifest(path))}


class Models:
    def __init__(self, study: Study, files: Files, given: Mapping[str, Any]) -> None:
        """Refuse whatever contradicts the models found, or could not be trained. `given` are the user's settings."""
        self._study, self._files = study, files
        self._wanted = study.models()
        found = finished_models(study.folder)
        self._settings: dict[str, Any] = dict(given)
        if first := next((folder for folder in self._wanted if folder in found), None):
            used, (run, _) = with_defaults(found[first].settings), self._wanted[first]
            inherited = {name: used[name] for name in SHARED_SETTINGS}
            self._settings = inherited | {"seed": used["seed"] - (run - 1)} | self._settings

        corpus = read_for_task(files.train, study.source.task)
        for folder, manifest in found.items():
            if folder in self._wanted:
                self._check(folder, manifest, given, corpus.digest)
                log.info(f"Reusing {folder}: {manifest.run['steps']:,} steps, {manifest.run['examples']:,} examples.")
        if missing := [folder for folder in self._wanted if folder not in found]:
            require("training", "accelerate", "peft", extra="train")
            self._plan(missing[0])

    def finished(self, folder: Path) -> Manifest:
        """The folder's model, which is trained now if need be."""
        if manifest := read_manifest(folder):
            return manifest
        from keywright.training.trainer import train

        log.info(f"Training {folder}.")
        plan = self._plan(folder)
        with without_overwrite_flag(folder):
            return train(plan)

    def _plan(self, folder: Path) -> TrainingPlan:
        run, condition = self._wanted[folder]
        settings: dict[str, Any] = self._settings | {"condition": condition, "seed": self._seed(run)}
        files, preset = self._files, self._study.preset
        with without_overwrite_flag(folder):
            return plan_training(
                PositionsRecipe.name, files.train, folder, valid=files.valid, preset=preset, **settings
            )

    def _seed(self, run: int) -> int:
        return self._settings.get("seed", TrainerSettings.seed) + run - 1

    def _check(self, folder: Path, manifest: Manifest, given: Mapping[str, Any], corpus_digest: str) -> None:
        run, condition = self._wanted[folder]
        start_again = f"To train anew, choose another --out or delete {folder.parent}."
        if manifest.run.get("corpus_sha256") != corpus_digest:
            raise InputError(
                f"{folder} was not trained on the texts of {self._files.train}. Give --data its corpus. {start_again}"
            )
        wanted: dict[str, Any] = {"preset": self._study.preset, "condition": condition}
        wanted |= {name: self._settings[name] for name in SHARED_SETTINGS}
        if "seed" in given:
            wanted["seed"] = self._seed(run)
        for name, value in wanted.items():
            if (used := with_defaults(manifest.settings).get(name)) != value:
                flag = flag_name(name)
                fix = f"Leave out {flag} to reuse it." if name in given else "A corpus's models must be trained alike."
                was = f"without {flag}" if used is None else f"with {flag} {used}"
                raise InputError(f"{folder} was trained {was}, and this run needs {value}. {fix} {start_again}")
