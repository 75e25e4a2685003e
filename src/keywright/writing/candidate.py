"""One of the texts that the guided search keeps alive."""

import math
from dataclasses import dataclass

from keywright.rules.guard import Progress

SEAM_TOKENS = 3  # a keyword is judged by this many tokens after it


@dataclass(slots=True, eq=False)
class Candidate:
    progress: Progress  # as it will be once the queue is written
    written: bytes = b""  # likewise; unlike `progress.text`, with the model's own spacing and apostrophes
    token_count: int = 0  # likewise
    weight: float = 0.0  # log scale; what the text has paid so far for its keywords and its words
    parent: "Candidate | None" = None
    parent_row: int = 0
    log_prob: float = 0.0  # of `token`
    blind_log_prob: float | None = None  # likewise, with the prompt's keywords hidden; known only in a keyword
    token: int = -1  # the one that the model reads next
    queue: tuple[int, ...] = ()  # the rest of a keyword that has been started
    arriving: int = 0  # the mask of the keywords that `token` and the queue place
    seam_left: int = 0  # how many more tokens are judged as the continuation of a keyword
    sentence_start: int = 0  # word
    sentences: int = 0  # that have been opened
    handicap: float = 0.0  # counts in this step's selection only
    ending_price: float = 0.0  # is paid only if the text finishes here

    def lineage(self, most: float = math.inf) -> list["Candidate"]:
        """Its ancestors from the empty text on, or the `most` latest of them, then itself."""
        line = [self]
        while len(line) <= most and (parent := line[-1].parent):
            line.append(parent)
        return line[::-1]

    def keyword_steps(self) -> list["Candidate"]:
        """If its token ends a keyword: itself, then the ancestors that wrote the rest of that keyword."""
        if self.queue or not self.arriving:
            return []
        start = min(first[0] for k, first in enumerate(self.progress.firsts) if first and self.arriving >> k & 1)
        steps, step = [], self
        while step.parent and len(step.progress.text) > start:
            steps.append(step)
            step = step.parent
        return steps

    @property
    def placed(self) -> int:
        return len(self.progress.firsts) - self.progress.owed.bit_count()
