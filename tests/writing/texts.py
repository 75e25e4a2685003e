"""Candidates written by hand."""

from types import SimpleNamespace

from keywright.rules.checking import Rules
from keywright.rules.guard import Guard
from keywright.rules.layout import Layout
from keywright.writing.candidate import Candidate


class WordVocabulary:
    """A token for each word, with its leading space."""

    def __init__(self):
        self.pieces = []

    def spell(self, text):
        pieces = [b" " + word for word in text.encode().split()]
        self.pieces += [piece for piece in dict.fromkeys(pieces) if piece not in self.pieces]
        return tuple(map(self.pieces.index, pieces))

    def prompt(self, text, preamble_size=0):
        return SimpleNamespace(tokens=list(self.spell(text)), preamble_size=preamble_size)


def written(request, text, vocabulary, words=40):
    guard = Guard(Layout(Rules(request)), (words, words))
    candidate = Candidate(guard.start())
    for token in vocabulary.spell(text):
        progress = guard.advance(candidate.progress, vocabulary.pieces[token])
        arriving = candidate.progress.owed & ~progress.owed
        candidate = Candidate(progress, parent=candidate, token=token, log_prob=-0.5, arriving=arriving)
    return candidate
