"""The systems of the paper's tables, and where a reproduction keeps each corpus's models, requests and results."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from keywright.files.journal import Journal
from keywright.papers.positions import published
from keywright.training.positions import PositionsSettings
from keywright.training.settings import TrainerSettings


class Source(NamedTuple):
    title: str
    file_stem: str
    task: str


CORPORA = {
    "stories": Source("ROCStories", "rocstories", "story"),
    "cnndm": Source("CNN/DM", "cnndm", "summary"),
    "xsum": Source("XSum", "xsum", "summary"),
}
KEYWORD_COUNTS = (1, 2, 3)
FULL, GUIDED = "pos+len", "guided"
TITLES = {"none": "w/o Control", "keyword": "Keyword", "len": "+Len", "pos": "+Pos", FULL: "+Pos+Len", GUIDED: "Guided"}

_FREE = ("seed", "condition", "checkpoint_seconds", "micro_batch", "device", "precision", "valid_size", "keep_steps")
# The settings that all the models of a corpus share.
SHARED_SETTINGS = [own.name for own in fields(TrainerSettings) + fields(PositionsSettings) if own.name not in _FREE]


class System(NamedTuple):
    control: str  # one of the paper's conditions, or the guided method
    keywords: int | None  # None for the case study

    @property
    def name(self) -> str:
        return f"{self.control}-{self.keywords or 'cases'}"


@dataclass(frozen=True)
class Study:
    """One corpus's part of a reproduction, as the last command for that corpus asked for it."""

    folder: Path
    preset: str
    runs: int
    size: int  # requests in an unenforced row, at most
    guided_size: int
    test_records: int

    @property
    def source(self) -> Source:
        return CORPORA[self.folder.name]

    def work(self) -> list[tuple[int, System]]:
        """Each run and system, in the order in which they are written, with those of one model together."""
        systems = sorted(map(System._make, published.CONTROL[self.folder.name]), key=lambda s: (s.control != FULL, s))
        systems += [System(GUIDED, count) for count in KEYWORD_COUNTS]
        work = [(1, System(control, None)) for control in (FULL, GUIDED) if self.folder.name in published.CASES]
        work += [(run, system) for run in range(1, self.runs + 1) for system in systems]
        return [(run, system) for run, system in work if self.guided_size or system.control != GUIDED]

    def most(self, system: System) -> int | None:
        return system.keywords and (self.guided_size if system.control == GUIDED else self.size)

    def condition(self, system: System) -> str:
        """That which its model is trained for."""
        return system.control if self.preset == "paper" and system.control != GUIDED else FULL

    def model(self, run: int, system: System) -> Path:
        return self.folder / f"run-{run}" / f"model-{self.condition(system)}".removesuffix(f"-{FULL}")

    def requests(self, keywords: int | None) -> Path:
        return self.folder / f"requests-{keywords or 'cases'}.jsonl"

    def redrawn(self, keywords: int | None) -> Path:
        return self.folder / f"requests-{keywords or 'cases'}-redrawn.jsonl"

    def asked(self, system: System) -> list[dict[str, Any]]:
        """The requests of its row. A drawn request's seed is its text's number."""
        again = {
            record["seed"]: record for record in Journal(self.redrawn(system.keywords)) if system.control == GUIDED
        }
        return [again.get(own["seed"], own) for own in Journal(self.requests(system.keywords))][: self.most(system)]

    def results(self, run: int, system: System) -> Path:
        return self.folder / f"run-{run}" / f"{system.name}.jsonl"
