"""One of the texts that the guided search keeps alive."""

from dataclasses import dataclass

from keywright.decoding.guard import Progress


@dataclass(slots=True, eq=False)
class Candidate:
    progress: Progress  # as it will be once the queue is written
    written: bytes = b""  # likewise; unlike `progress.text`, with the model's own spacing and apostrophes
    token_count: int = 0  # likewise
    weight: float = 0.0  # log scale; what the text has paid so far for its keywords and its words
    parent: "Candidate | None" = None
    parent_row: int = 0
    log_prob: float = 0.0  # of `token`
    token: int = -1  # the one that the model reads next
    queue: tuple[int, ...] = ()  # the rest of a keyword that has been started
    seam_left: int = 0  # how many more tokens are judged as the continuation of a keyword
    sentence_start: int = 0  # word
    handicap: float = 0.0  # counts in this step's selection only
    ending_price: float = 0.0  # is paid only if the text finishes here

    def lineage(self) -> list["Candidate"]:
        """Its ancestors from the empty text on, then itself."""
        line = [self]
        while parent := line[-1].parent:
            line.append(parent)
        return line[::-1]

    @property
    def placed(self) -> int:
        return len(self.progress.firsts) - self.progress.owed.bit_count()
