"""An engine without a network: its logits are a function of the tokens so far."""

import re
import zlib
from dataclasses import dataclass

import numpy as np

from keywright.engines.protocol import Card
from keywright.engines.vocabulary import Vocabulary

WORDS = ("Yes", "No", "The", " the", " a", " and", " cat", " dog", " sat", " ran", " red", " ice", " of", " to")
END, TURN = 256, 257  # after the 256 bytes, and before the words
_MARKERS = {"</s>": END, "<s>": TURN}


@dataclass(frozen=True, eq=False)
class FakeState:
    tokens: tuple[int, ...]
    logits: np.ndarray


class FakeEngine:
    """`logits(engine, tokens)` gives the next token's; by default they are random, but the same for the same tokens.

    Each of `words` is one token, and so is each byte. Other arguments are fields of the `Card`.
    """

    tokenizer = None

    def __init__(self, logits=None, words=WORDS, **card):
        usual = {"name": "fake", "revision": None, "device": "cpu", "precision": "fp32", "window": 100_000}
        self.card = Card(**usual | {"parameters": 3 * 10**9} | card)
        self.passes = []  # for each call of `advance`, the size of each extension
        self._logits = logits or random_logits
        words = [word.encode() for word in dict.fromkeys(words) if word.encode()[1:]]
        self._piece = re.compile(b"|".join([*map(re.escape, sorted(words, key=len, reverse=True)), b"."]), re.DOTALL)
        pieces = [bytes([byte]) for byte in range(256)] + [b""] * len(_MARKERS) + words
        self.vocabulary = Vocabulary(pieces, self.encode, [END], list(_MARKERS))

    def chat(self, messages):
        turns = (f"<s>{role}\n{self.vocabulary.defuse(content)}</s>" for role, content in messages)
        return "".join(turns) + "<s>assistant\n"

    def encode(self, prompt):
        parts = re.split(f"({'|'.join(_MARKERS)})", prompt)
        return [token for part in parts for token in ([_MARKERS[part]] if part in _MARKERS else self._tokenize(part))]

    def start(self, prompt, fixed=0):
        return self._state(tuple(prompt))

    def advance(self, extensions):
        self.passes.append([len(tokens) for _, tokens in extensions])
        return [self._state((*state.tokens, *tokens)) for state, tokens in extensions]

    def _state(self, tokens):
        assert len(tokens) <= self.card.window
        return FakeState(tokens, np.asarray(self._logits(self, tokens), np.float32))

    def _tokenize(self, text):
        return [self.vocabulary.token_of(piece) for piece in self._piece.findall(text.encode())]


def random_logits(engine, tokens):
    rng = np.random.default_rng(zlib.crc32(np.array(tokens, np.int32).tobytes()))
    return 2 * rng.standard_normal(len(engine.vocabulary.pieces))


def replying(reply):
    """Logits for a chat engine that answers `reply(last user message)` and stops. Once led astray, it is random."""

    def logits(engine, tokens):
        turns = [place for place, token in enumerate(tokens) if token == TURN]
        found = random_logits(engine, tokens)
        if len(turns) > 1 and (written := engine.vocabulary.join(tokens[turns[-1] :])).startswith(b"assistant\n"):
            asked = engine.vocabulary.join(tokens[turns[-2] : turns[-1]]).decode().partition("\n")[2]
            wanted = b"assistant\n" + reply(asked).encode()
            if wanted.startswith(written):
                piece = engine._piece.match(wanted, len(written))
                found[engine.vocabulary.token_of(piece[0]) if piece else END] = 30
        return found

    return logits
