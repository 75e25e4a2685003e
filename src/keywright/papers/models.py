"""A reproduction's corpora, and its models: a finished one is checked and reused, and a missing one is trained."""

import contextlib
import hashlib
import json
import logging
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from keywright.engines.manifest import Manifest, read_manifest
from keywright.errors import InputError
from keywright.extras import require
from keywright.files.corpus import Corpus, read_corpus
from keywright.files.lock import locked
from keywright.training.output import OverwriteNeededError
from keywright.training.plan import TrainingPlan, find_recipe, plan_training
from keywright.training.settings import TrainerSettings, flag_name

log = logging.getLogger(__name__)


class Corpora(NamedTuple):
    train: Corpus
    valid: Path
    test: Corpus


def read_corpora(data: Path, stem: str, task: str) -> Corpora:
    stems = [f"{stem}-{split}" for split in Corpora._fields]
    found = [sorted(path for path in data.glob(f"{name}.*") if path.stem == name) for name in stems]
    if absent := [name for name, paths in zip(stems, found, strict=True) if not paths]:
        raise InputError(f"{data} has no {', '.join(absent)}. Add each as .jsonl, .csv, .tsv or .txt.")
    if twice := next((paths for paths in found if len(paths) > 1), None):
        raise InputError(f"{data} has both {twice[0].name} and {twice[1].name}. Move one of them away.")
    (train,), (valid,), (test,) = found
    corpora = Corpora(read_corpus(train), valid, read_corpus(test))
    for corpus in (corpora.train, corpora.test):
        if corpus.task != task:
            raise InputError(f"{corpus.name} is a {corpus.task} corpus. Give a {task} corpus under that name.")
    log.info(corpora.test.describe())
    return corpora


def with_defaults(recipe: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that a preset or a model's manifest does not name is at its default."""
    return asdict(TrainerSettings()) | asdict(find_recipe(recipe).settings_type()) | dict(settings)


def fingerprint(folder: Path) -> str | None:
    if not (manifest := read_manifest(folder)):
        return None
    return hashlib.sha256(json.dumps(asdict(manifest), sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Trainee:
    """A model that a reproduction needs, and how to train it."""

    folder: Path
    recipe: str
    corpora: Corpora
    settings: Mapping[str, Any]  # with the preset
    binding: Collection[str]  # those of the settings that a model found in the folder must have too
    given: Collection[str] = ()  # those that the user chose

    def check(self) -> None:
        """Refuse a model that does not belong here, or could not be trained."""
        if not (manifest := read_manifest(self.folder)):
            require("training", "accelerate", "peft", extra="train")
            with self._planned():
                return
        anew = "To train anew, move it away or choose another --out."
        if (manifest.recipe, manifest.run.get("corpus_sha256")) != (self.recipe, self.corpora.train.digest):
            raise InputError(
                f"{self.folder} was not trained on the texts of {self.corpora.train.name} by the {self.recipe} recipe. "
                f"Give --data its corpus. {anew}"
            )
        used = with_defaults(self.recipe, manifest.settings)
        for name in self.binding:
            if used.get(name) != (wanted := self.settings[name]):
                flag = flag_name(name)
                was = f"without {flag}" if used.get(name) is None else f"with {flag} {used[name]}"
                reuse = f"Leave out {flag} to reuse it. " * (name in self.given)
                raise InputError(f"{self.folder} was trained {was}, and this run needs {wanted}. {reuse}{anew}")
        log.info(f"Reusing {self.folder}: {manifest.run['steps']:,} steps, {manifest.run['examples']:,} examples.")

    def finished(self) -> Manifest:
        """The model, which is trained now if need be. A second process waits for the first."""
        if manifest := read_manifest(self.folder):
            return manifest
        from keywright.training.trainer import train

        log.info(f"Training {self.folder}, or waiting for the process that does.")
        with locked(self.folder):
            if manifest := read_manifest(self.folder):
                return manifest
            with self._planned() as plan:
                return train(plan)

    @contextlib.contextmanager
    def _planned(self) -> Iterator[TrainingPlan]:
        train, valid, _ = self.corpora
        try:
            yield plan_training(self.recipe, train.name, self.folder, valid=valid, **self.settings)
        except OverwriteNeededError as error:
            raise InputError(f"{error} This command has no --overwrite: delete {self.folder} instead.") from None
