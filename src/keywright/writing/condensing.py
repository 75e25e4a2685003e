"""Reading a long document whole, in parts, into notes that one prompt can hold."""

import re
from collections.abc import Sequence

import numpy as np

from keywright.keywords.passages import select_passages
from keywright.prompts.rewording import noting
from keywright.rules.text import count_words, split_sentences
from keywright.writing.jobs import Job, Watcher
from keywright.writing.responder import Responder
from keywright.writing.settings import Settings

LONGEST_READ_AT_ONCE = 1500  # words
_PART_WORDS = 1000
_PARTS_TOGETHER = 4
_NOTE_TOKENS = 200
_QUOTED_WORDS = 400  # of the lead and the keywords' own passages, which stand beside the notes
_RUN = re.compile(rf"(?:\S{{1,20}}\s*){{1,{_PART_WORDS // 4}}}")


def condense(responder: Responder, document: str, keywords: Sequence[str], watch: Watcher) -> Job[str]:
    """Notes that are still too long are read in their turn; each round is a fraction of the last."""
    notes = document
    while is_long(notes):
        parts, taken = _parts(notes), []
        for first in range(0, len(parts), _PARTS_TOGETHER):
            batch = parts[first : first + _PARTS_TOGETHER]
            line = f"reading part {first + 1} of {len(parts)}"
            replies = yield from responder.replies(
                [noting(part) for part in batch],
                1,
                _NOTE_TOKENS,
                Settings(temperature=0),
                np.random.default_rng(0),
                lambda line=line: watch(f"({line})", 0),  # type: ignore[misc]
            )
            # Where the notes run on, the part's own most central sentences stand for it.
            taken += [
                own[0] if own else select_passages(part, (), _NOTE_TOKENS // 2, _size)
                for own, part in zip(replies, batch, strict=True)
            ]
        notes = "\n".join(taken)
    quoted = select_passages(document, keywords, _QUOTED_WORDS, _size)
    return f"{quoted}\nNotes on the whole: {notes}"  # the lead first, where a model looks for the main news


def is_long(text: str) -> bool:
    return _size(text) > LONGEST_READ_AT_ONCE


def _size(text: str) -> int:
    """In words, of which a script without spaces has about one in ten characters."""
    return max(count_words(text), len(text) // 10)


def _parts(text: str) -> list[str]:
    parts, words = [""], 0
    for run in (run for sentence in split_sentences(text) for run in _RUN.findall(sentence)):
        if (words := words + _size(run)) > _PART_WORDS:
            parts, words = [*parts, ""], _size(run)
        parts[-1] += f"{run} "
    return parts
