"""A run's corpora: joined, and divided into training and validation records."""

import re
from collections.abc import Sequence
from random import Random

from keywright.errors import InputError
from keywright.files.corpus import Corpus, Record
from keywright.training.settings import TrainerSettings

_HELD_OUT_SHARE = 20  # without a validation corpus, at most one record in this many is held out


def check_same_task(corpora: Sequence[Corpus]) -> None:
    for other in corpora[1:]:
        if other.task != (first := corpora[0]).task:
            raise InputError(
                f"{first.name} is a {first.task} corpus but {other.name} is a {other.task} corpus. Match them."
            )


def join(parts: Sequence[Corpus]) -> Corpus:
    if len(parts) == 1:
        return parts[0]
    joined = Corpus(" + ".join(part.name for part in parts))
    for part in parts:
        joined.task = part.task
        joined.skipped.update(part.skipped)
        for record in part:
            joined.append(record)
    return joined


def divide(
    corpus: Corpus, valid: Corpus | None, settings: TrainerSettings
) -> tuple[Sequence[int], list[Record], list[str]]:
    """The numbers of the corpus's training records, the validation records, and notes that say so."""
    numbers: Sequence[int] = range(len(corpus))
    if valid is None:
        kept = len(corpus) - min(settings.valid_size, len(corpus) // _HELD_OUT_SHARE)
        numbers, validation = numbers[:kept], [corpus[number] for number in numbers[kept:]]
        notes = [f"The last {len(validation)} are held out for validation." if validation else "No validation."]
    else:
        validation = valid.spread(settings.valid_size)
        notes = [f"{valid.describe()}; validating on {len(validation)}"]
    if held_out := {key for record in validation for key in _keys(record)}:
        unseen = [number for number in numbers if held_out.isdisjoint(_keys(corpus[number]))]
        if not unseen:
            unseen, validation = list(range(len(corpus))), []
            notes = ["No validation: every training record repeats a validation record."]
        elif len(unseen) < len(numbers):
            notes.append(
                f"Records not trained on, since they repeat a validation record: {len(numbers) - len(unseen):,}."
            )
        numbers = unseen
    if settings.train_size and settings.train_size < len(numbers):
        numbers = Random(settings.seed).sample(numbers, settings.train_size)
        notes.append(f"Training on {len(numbers):,} records, chosen at random.")
    return numbers, validation, notes


def _keys(record: Record) -> list[str]:
    """Its text and its document, whatever their case, spacing and punctuation."""
    return [re.sub(r"\W+", "", text.casefold()) for text in (record.text, record.document) if text]
