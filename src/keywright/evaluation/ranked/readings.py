"""The judge's readings, kept on disk so that no text is judged twice."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from keywright.evaluation.journal import append_journal, read_journal
from keywright.evaluation.measures import Fluency, Passage
from keywright.evaluation.ranked.layout import Folder, Row

if TYPE_CHECKING:
    from keywright.evaluation.judge import Judge

log = logging.getLogger(__name__)


def stored_readings(folder: Folder, judge: str) -> dict[Passage, Fluency]:
    """Those of every row, since rows that share seeds often write the same story."""
    records = (record for plan in folder.plans().values() for record in read_journal(folder.readings(plan.row)))
    return {
        Passage(record["text"], tuple(map(tuple, record["spans"]))): Fluency(**record["fluency"])
        for record in records
        if record["judge"] == judge
    }


class Reader:
    """Loads the judge only if a text is left to read."""

    def __init__(self, folder: Folder, judge: str, device: str | None) -> None:
        self._folder, self._name, self._device = folder, judge, device

    def read(self, row: Row, passages: Sequence[Passage]) -> None:
        known = stored_readings(self._folder, self._name)
        if left := [passage for passage in passages if passage not in known]:
            log.info(f"Judging {row.name}: {len(left):,} of {len(passages):,} texts to go.")
            records = tqdm(self._records(left), total=len(left), leave=False, disable=None)
            append_journal(self._folder.readings(row), records)

    @cached_property
    def _judge(self) -> "Judge":
        from keywright.evaluation.judge import Judge

        return Judge(self._name, self._device)

    def _records(self, passages: Sequence[Passage]) -> Iterator[dict[str, Any]]:
        readings, start = self._judge.read(passages), time.monotonic()
        for passage, fluency in readings:
            seconds, start = round(time.monotonic() - start, 3), time.monotonic()
            yield {"judge": self._name, **passage._asdict(), "fluency": asdict(fluency), "seconds": seconds}
