"""The systems of the paper's table, and where a reproduction keeps their models and texts."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from keywright.files.journal import Journal
from keywright.papers.reports import load_json
from keywright.training.plan import find_recipe

FINE_TUNED = "fine-tuned"
MODELS = {"seq2seq": "Bi-LSTM", "zero-shot": "Zero-shot", "low-resource": "Low-resource", FINE_TUNED: "Fine-tuned"}
_ATTRIBUTES = {
    "weighted": "Weighted",
    "pop": "Weighted + Pop",
    "synonyms": "Weighted + Pop + Synonyms",
    "adaptive": "Adaptive",
}


def recipe_of(model: str) -> str:
    return "seq2seq" if model == "seq2seq" else "ranked"


def paper_settings(model: str) -> dict[str, Any]:
    """How the paper trains a model, as far as it says."""
    settings = {} if model == "zero-shot" else find_recipe(recipe_of(model)).preset("paper", "story")
    return settings | ({"train_size": 200, "epochs": 1} if model == "low-resource" else {})


@dataclass(frozen=True)
class System:
    name: str
    title: str
    model: str | None  # a folder under models/; None for the human stories
    fields: dict[str, Any] = field(default_factory=dict)  # what it adds to each request
    varies: str | None = None  # for a checkpoint or a point of a sweep: the system that it is compared with
    setting: float = 0  # and its step, or the value swept

    @property
    def shows_cases(self) -> bool:
        return bool(self.model and not self.varies)

    def at_step(self, step: int) -> "System":
        name, title = f"{self.name}-step-{step}", f"{self.title}, step {step:,}"
        return System(name, title, f"{self.model}/step-{step}", self.fields, self.name, step)

    def swept(self, flag: str, value: float) -> "System":
        named = replace(self, name=f"{self.name}-{flag}-{value:g}", title=f"{self.title}, {flag} {value:g}")
        return replace(named, fields=self.fields | {flag.replace("-", "_"): value}, varies=self.name, setting=value)


def _systems_of(model: str, *attributes: str) -> list[System]:
    steered = (
        System(f"{model}-{name}", f"{MODELS[model]}, {_ATTRIBUTES[name]}", model, {"method": "pplm", "attribute": name})
        for name in attributes
    )
    return [System(model, MODELS[model], model, {"method": "sample"}), *steered]


SYSTEMS = {
    system.name: system
    for system in [
        *_systems_of("seq2seq"),
        *_systems_of("zero-shot", "weighted", "synonyms"),
        *_systems_of("low-resource", "weighted", "synonyms"),
        *_systems_of(FINE_TUNED, *_ATTRIBUTES),
        System("fine-tuned-guided", "Fine-tuned, guided", FINE_TUNED, {"method": "guided"}),
        System("human", "Human stories", None),
    ]
}
OPTIONAL = ("zero-shot", "fine-tuned-adaptive")
USUAL = tuple(name for name in SYSTEMS if name not in OPTIONAL)


class Study(NamedTuple):
    """What all the rows of one folder share."""

    test_corpus: str
    test_stories: int
    judge: str


class Begun(NamedTuple):
    """A system as the last command asked for it."""

    system: System
    size: int
    origin: dict[str, Any]


def journal(out: Path, part: str, system: System) -> Journal:
    """A system's `rows` (its results), its `cases` (the paper's examples), or its texts as `judged`."""
    return Journal(out / part / f"{system.name}.jsonl")


def begun_systems(out: Path) -> dict[str, Begun]:
    found = (load_json(path, lambda row, **rest: Begun(System(**row), **rest)) for path in out.glob("plans/*.json"))
    return {begun.system.name: begun for begun in found if begun}
