"""Judging a finished text, and finding the place from which it is worth writing again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from keywright.writing.blind_reading import price
from keywright.writing.candidate import SEAM_TOKENS, Candidate
from keywright.writing.style import at_sentence_end, ending_penalty

# In nats.
_CLIPPED_SURPRISAL = 3.5  # of the closing punctuation
_UNWILLING_TO_STOP = 4.0
_CLIPPED_PENALTY = 6.0
_JAMMED_SURPRISAL = 9.0  # of a keyword and the tokens that judge it
_BLIND_ALLOWANCE = 2.0  # more for a keyword that was read blind, and 1 for each of its tokens
_FREE_ALLOWANCE = 6.0
_GAIN_WORTH_FINISHING = 1.0

_ENDING_TRIES = 2
_WORDS_BEFORE_ENDING = 8  # rewritten at least
_WORDS_BEFORE_KEYWORD = 4
_FURTHER_BACK = 8  # words, at each further try
_RECENT_TOKENS = 20


@dataclass(frozen=True)
class Finished:
    candidate: Candidate
    log_chance_of_stopping: float

    @property
    def clipped(self) -> bool:
        progress = self.candidate.progress
        abrupt = (
            self.log_chance_of_stopping < -_UNWILLING_TO_STOP
            if progress.headline
            else self.candidate.log_prob < -_CLIPPED_SURPRISAL
        )
        return abrupt or ending_penalty(progress.text) > 0

    @property
    def merit(self) -> float:
        candidate = self.candidate
        penalty = candidate.ending_price + ending_penalty(candidate.progress.text) + _CLIPPED_PENALTY * self.clipped
        return candidate.weight + self.log_chance_of_stopping - penalty


@dataclass(frozen=True)
class Revision:
    root: Candidate
    jam: Candidate | None = None  # the old text just after the keyword that is to be placed better

    def worth_following(self, child: Candidate) -> bool:
        """Not once it has paid as much for as many keywords."""
        jam = self.jam
        return not jam or child.placed != jam.placed or child.weight > jam.weight + _GAIN_WORTH_FINISHING


@dataclass(frozen=True)
class Pause:
    """An unfinished text, and the revision to try before going on with it."""

    leader: Candidate
    revision: Revision


def pause_for_jam(candidates: Sequence[Candidate], tried: list[Revision], most: int, free: int) -> Pause | None:
    """Once every candidate has just jammed a keyword. Mending it now saves writing the rest of the text twice."""
    leader = candidates[0]
    if len(tried) >= most or leader.seam_left or leader.queue or not leader.progress.safe:
        return None
    jams = (next(_jams(candidate.lineage(_RECENT_TOKENS), free), None) for candidate in candidates)
    if (jam := next(jams)) is None or not all(jams):
        return None
    _, before, after = jam
    if any(earlier.jam and earlier.jam.placed == after.placed for earlier in tried):
        return None
    return Pause(leader, Revision(_sentence_end_before(before, _WORDS_BEFORE_KEYWORD), after))


def next_revision(text: Finished, tried: list[Revision], most: int, free: int = 0) -> Revision | None:
    """Up to `most` tries at jammed keywords, in turns and the worst first; then a clipped ending.

    `free` is the mask of the keywords that had the whole text to choose from, and so seldom do better.
    """
    jams_tried = [earlier.jam.placed for earlier in tried if earlier.jam]
    endings_tried = len(tried) - len(jams_tried)
    if len(jams_tried) < most and not endings_tried and (jams := list(_jams(text.candidate.lineage(), free))):
        _, before, after = min(jams, key=lambda jam: (jams_tried.count(jam[2].placed), -jam[0]))
        words_back = _WORDS_BEFORE_KEYWORD + _FURTHER_BACK * jams_tried.count(after.placed)
        return Revision(_sentence_end_before(before, words_back), after)
    if text.clipped and endings_tried < _ENDING_TRIES:
        return Revision(_sentence_end_before(text.candidate, _WORDS_BEFORE_ENDING + _FURTHER_BACK * endings_tried))
    return None


def _jams(line: list[Candidate], free: int) -> Iterator[tuple[float, Candidate, Candidate]]:
    """For each keyword that cost too much: its surprisal, and the text before it and after its seam."""
    for at, last in enumerate(line):
        size = len(last.keyword_steps())
        if 0 < size <= at and (before := line[at - size]).progress.words:
            seam = line[at - size + 1 : at + 1 + SEAM_TOKENS]
            allowance = (_BLIND_ALLOWANCE + size) * (last.blind_log_prob is not None)
            allowance += _FREE_ALLOWANCE * bool(last.arriving & free)
            if (surprisal := sum(map(price, seam)) - allowance) > _JAMMED_SURPRISAL:
                yield surprisal, before, [step for step in seam if step.placed <= last.placed][-1]


def _sentence_end_before(candidate: Candidate, words_back: int) -> Candidate:
    """The latest ancestor that ends a sentence at least this many words earlier, or else the first of all."""
    first, *lineage = candidate.lineage()
    latest = candidate.progress.words - words_back
    for ancestor in reversed(lineage):
        progress = ancestor.progress
        if progress.words <= latest and progress.safe and not ancestor.queue and at_sentence_end(progress.text):
            return ancestor
    return first
