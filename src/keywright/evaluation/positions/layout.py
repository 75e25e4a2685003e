"""The rows of the paper's tables, and where a reproduction keeps each corpus's models, requests and results."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from keywright.errors import InputError
from keywright.evaluation.journal import replace_file
from keywright.evaluation.positions import published
from keywright.rules.request import Task


class Source(NamedTuple):
    title: str
    file_stem: str
    task: Task


CORPORA = {
    "stories": Source("ROCStories", "rocstories", "story"),
    "cnndm": Source("CNN/DM", "cnndm", "summary"),
    "xsum": Source("XSum", "xsum", "summary"),
}
KEYWORD_COUNTS = (1, 2, 3)
FULL_CONDITION = "pos+len"
GUIDED = "guided"
SYSTEM_TITLES = {
    "none": "w/o Control",
    "keyword": "Keyword",
    "len": "+Len",
    "pos": "+Pos",
    FULL_CONDITION: "+Pos+Len",
    GUIDED: "Guided",
}


@dataclass(frozen=True)
class Row:
    system: str  # one of the paper's conditions, or the guided method
    keywords: int | None  # None for the case study

    @property
    def guided(self) -> bool:
        return self.system == GUIDED

    @property
    def condition(self) -> str:
        return FULL_CONDITION if self.guided else self.system

    @property
    def name(self) -> str:
        return f"{self.system}-{self.keywords or 'cases'}"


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
    def corpus(self) -> str:
        return self.folder.name

    @property
    def source(self) -> Source:
        return CORPORA[self.corpus]

    def work(self) -> list[tuple[int, Row]]:
        """Each run and row, in the order in which they are written: those of one model together, the guided last."""
        rows = [Row(*key) for key in published.CONTROL[self.corpus]]
        rows.sort(key=lambda row: (row.condition != FULL_CONDITION, row.condition))
        rows += [Row(GUIDED, count) for count in KEYWORD_COUNTS if self.guided_size]
        work = [(run, row) for run in range(1, self.runs + 1) for row in rows]
        if self.corpus in published.CASES:
            work[:0] = [(1, Row(system, None)) for system in (FULL_CONDITION, GUIDED)[: 1 + bool(self.guided_size)]]
        return sorted(work, key=lambda job: job[1].guided)

    def row_size(self, row: Row) -> int | None:
        if row.keywords is None:
            return None
        return self.guided_size if row.guided else self.size

    def models(self) -> dict[Path, tuple[int, str]]:
        """Each model's folder, with its run and the condition that it is trained for."""
        return {self.model_folder(run, row): (run, self._trained_condition(row)) for run, row in self.work()}

    def model_folder(self, run: int, row: Row) -> Path:
        condition = self._trained_condition(row)
        return self.folder / f"run-{run}" / ("model" if condition == FULL_CONDITION else f"model-{condition}")

    def requests_file(self, keywords: int | None) -> Path:
        return self.folder / f"requests-{keywords or 'cases'}.jsonl"

    def results_file(self, run: int, row: Row) -> Path:
        return self.folder / f"run-{run}" / f"{row.name}.jsonl"

    def save(self) -> None:
        stored = {name: value for name, value in asdict(self).items() if name != "folder"}
        replace_file(self.folder / "study.json", json.dumps(stored, indent=2) + "\n")

    def _trained_condition(self, row: Row) -> str:
        return row.condition if self.preset == "paper" else FULL_CONDITION


def read_study(folder: Path) -> Study | None:
    path = folder / "study.json"
    if not path.is_file():
        return None
    try:
        return Study(folder, **json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Run the command again with --corpora {folder.name}.") from None
