"""The four models: a finished one is checked and reused as it is, and a missing one is trained."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from keywright.engines.manifest import Manifest, read_manifest
from keywright.errors import InputError
from keywright.evaluation.positions.data import Files, read_for_task
from keywright.evaluation.ranked.layout import FINE_TUNED, MODELS, Folder
from keywright.evaluation.ranked.options import Options
from keywright.evaluation.workspace import claim, without_overwrite_flag
from keywright.extras import require
from keywright.training.plan import TrainingPlan, find_recipe, plan_training

log = logging.getLogger(__name__)

_FOR_EVERY_MODEL = ("seed", "device", "precision", "micro_batch", "checkpoint_seconds")


def paper_settings(name: str) -> dict[str, Any]:
    """How the paper trains a model, as far as it says."""
    settings = {} if name == "zero-shot" else find_recipe(MODELS[name].recipe).preset("paper", "story")
    return settings | ({"train_size": 200, "epochs": 1} if name == "low-resource" else {})


class Models:
    def __init__(
        self, folder: Folder, files: Files, options: Options, training: Mapping[str, Any], preset: str | None
    ) -> None:
        """`training` holds the user's settings, most of which are for the fine-tuned model alone."""
        self._folder, self._files, self._preset = folder, files, preset or "default"
        shared = {name: value for name, value in training.items() if name in _FOR_EVERY_MODEL}
        base = {name: value for name, value in training.items() if name == "model"}
        budget = {"minutes": options.seq2seq_minutes, "max_steps": options.seq2seq_steps}
        self._settings = {
            "zero-shot": shared | base,
            "low-resource": (paper_settings("low-resource") if preset == "paper" else {}) | shared | base,
            FINE_TUNED: dict(training),
            "seq2seq": shared | {name: value for name, value in budget.items() if value},
        }

    def check(self, names: Sequence[str], checkpoints: Sequence[int]) -> None:
        """Refuse a model that does not belong here or could not be trained, before any is loaded."""
        if checkpoints:
            self._settings[FINE_TUNED]["keep_steps"] = ",".join(map(str, sorted(set(checkpoints))))
        digest = read_for_task(self._files.train, "story").digest if names else ""
        for name in dict.fromkeys(names):
            if manifest := read_manifest(self._folder.model(name)):
                self._check(name, manifest, digest)
            elif name in MODELS:
                require("training", "accelerate", "peft", extra="train")
                self._plan(name)
            elif read_manifest(self._folder.model(FINE_TUNED)):
                raise self._not_kept(name)

    def finished(self, name: str) -> Manifest:
        """A model or a checkpoint, which is trained now if need be. A second process waits for the first."""
        folder, owner = self._folder.model(name), name.partition("/")[0]
        if not read_manifest(folder):
            log.info(f"Training {self._folder.model(owner)}, or waiting for the process that does.")
            with claim(self._folder.lock(f"model-{owner}")), without_overwrite_flag(self._folder.model(owner)):
                if not read_manifest(self._folder.model(owner)):
                    from keywright.training.trainer import train

                    train(self._plan(owner))
        if manifest := read_manifest(folder):
            return manifest
        raise self._not_kept(name)

    def _plan(self, name: str) -> TrainingPlan:
        model, folder, files = MODELS[name], self._folder.model(name), self._files
        preset = model.preset or self._preset
        settings: dict[str, Any] = self._settings[name] | {"ranking": "paper"}
        with without_overwrite_flag(folder):
            return plan_training(model.recipe, files.train, folder, valid=files.valid, preset=preset, **settings)

    def _check(self, name: str, manifest: Manifest, digest: str) -> None:
        folder, recipe = self._folder.model(name), MODELS[name.partition("/")[0]].recipe
        for fault, found in [
            (f"by the {recipe} recipe", manifest.recipe != recipe),
            ("with --ranking paper", manifest.settings.get("ranking") != "paper"),
            (f"on the texts of {self._files.train}", manifest.run.get("corpus_sha256") != digest),
        ]:
            if found:
                raise InputError(
                    f"{folder} was not trained {fault}. Move it away to train anew, or choose another --out."
                )
        log.info(f"Reusing {folder} as it is: {manifest.run['steps']:,} steps, {manifest.run['examples']:,} examples.")

    def _not_kept(self, name: str) -> InputError:
        return InputError(
            f"There is no checkpoint {self._folder.model(name)}: training ended before that step, or did not keep it. "
            "Leave it out of --checkpoints, or train anew in another --out."
        )
