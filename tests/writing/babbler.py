import numpy as np
from fake_engine import END, FakeEngine
from request_strategies import MIXED, SOURCE

PLAIN = ("dog", "ran", "sat", "red", "home", "we", "saw", "big", "and", "to", "day", "was", "She", "He", "We")
TRAPS = (*" ".join(MIXED).split(), *SOURCE.split(), "gave", "took", "off", "world", "class", "enorm", "sh")
MARKS = ("\n", "\n\n", ",", "!", "-", "—", '"', "'", "’s", "s", "0", "(", "ous", "\u00ad", "\u0301", '."', ".\n\n")


class Babbler(FakeEngine):
    """Random bigrams that often pass for sentences, so that drafts succeed as well as stall. It mostly says Yes."""

    def __init__(self, **card):
        spaced = [f" {word}" for word in (*PLAIN, *TRAPS)]
        super().__init__(Babbler._bigram, ["Yes", "No", *PLAIN, *spaced, *MARKS], **card)
        token = {piece.decode(errors="ignore"): token for token, piece in enumerate(self.vocabulary.pieces)}
        size, stop = len(self.vocabulary.pieces), token["."]
        self._table = 1.5 * np.random.default_rng(0).standard_normal((size, 7, size), np.float32)
        self._table[..., :256] -= 4
        self._table[..., [token[f" {word}"] for word in PLAIN]] += 2
        self._table[..., [token[word] for word in PLAIN]] -= 2
        self._table[..., stop] += 8.5
        self._table[stop, :, END] += 7
        self._answers = token["Yes"], token["No"]

    def chat(self, messages):
        """Without the worked examples, which would take most of the time."""
        return super().chat(messages[-2:])

    def _bigram(self, tokens):
        logits = self._table[tokens[-1], len(tokens) % 7].copy()
        logits[list(self._answers)] = -10, -15 if hash(tokens[-60:]) % 12 else -5
        return logits
