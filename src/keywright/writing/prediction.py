"""What the model expects after each candidate, and drawing tokens from that."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from keywright.engines.pytorch.model import Model
from keywright.rules.request import Request
from keywright.writing.settings import Settings

_FEWEST_TOKENS_SEEN = 24
_MOST_TOKENS_SEEN = 1000
_FEWEST_WORDS_FOR_PARAGRAPHS = 150
_CLOSINGS = (b".", b"!", b"?", b'"', b'."', b'!"')
_STRONGEST_PULL = 2.0  # nats


class Drawn(NamedTuple):
    token: int
    appeal: float  # its log probability, with its pull and less its price
    noise: float
    favoured: bool  # inside top-k and top-p


@dataclass(frozen=True)
class Prediction:
    log_probs: np.ndarray
    likeliest: list[int]  # tokens of prose only, the likeliest first
    pulls: np.ndarray | float = 0.0  # how much likelier the prompt's keywords make each of those

    def draw(self, prices: np.ndarray, settings: Settings, rng: random.Random) -> Iterator[Drawn]:
        """The likeliest tokens, sampled without replacement by Gumbel noise. Those not favoured come last."""
        appeals = self.log_probs[self.likeliest] + self.pulls - prices
        ranked = sorted(zip(self.likeliest, appeals.tolist(), strict=True), key=lambda pair: -pair[1])
        chances = np.exp((np.sort(appeals)[::-1] - appeals.max()) / (settings.temperature or 1))
        chances = chances[: settings.top_k or None]
        count = 1 + int((chances.cumsum()[:-1] < settings.top_p * chances.sum()).sum())
        favoured = [
            Drawn(token, appeal, -settings.temperature * math.log(rng.expovariate(1) + 1e-12), True)
            for token, appeal in ranked[:count]
        ]
        yield from sorted(favoured, key=lambda drawn: -drawn.appeal - drawn.noise)
        yield from (Drawn(token, appeal, 0.0, False) for token, appeal in ranked[count:])


class Predictor:
    def __init__(self, model: Model, request: Request, settings: Settings, longest: int) -> None:
        vocabulary = model.vocabulary
        self._newlines = vocabulary.newlines
        self.banned = vocabulary.not_prose.clone()
        if request.task != "summary":  # whose document may hold a hashtag or a formula
            self.banned |= vocabulary.markup
        if longest >= _FEWEST_WORDS_FOR_PARAGRAPHS:
            self.banned[self._newlines] = False
        self._bans = torch.zeros(len(self.banned)).masked_fill_(self.banned, -math.inf)
        wanted = max(settings.top_k or _MOST_TOKENS_SEEN, _FEWEST_TOKENS_SEEN)
        self._tokens_seen = min(wanted, _MOST_TOKENS_SEEN, int((~self.banned).sum()))
        self._stops = list(model.end_tokens)
        if request.headline:  # it may stop wherever the model would end a sentence or a line
            closings = (token for token, piece in enumerate(vocabulary.pieces) if piece in _CLOSINGS)
            self._stops += [*self._newlines, *closings]

    def predict(self, logits: torch.Tensor, blind_logits: Mapping[int, torch.Tensor]) -> list[Prediction]:
        """`blind_logits` are those of some rows with the prompt's keywords hidden."""
        log_probs = logits.float().log_softmax(dim=-1).nan_to_num_(-1e4, neginf=-1e4).cpu()
        likeliest = (log_probs + self._bans).topk(self._tokens_seen).indices.tolist()
        predictions = []
        for row, (own, tokens) in enumerate(zip(log_probs.numpy(), likeliest, strict=True)):
            pulls = 0.0
            if row in blind_logits:
                gaps = own[tokens] - blind_logits[row][tokens].float().cpu().numpy()
                pulls = (gaps - np.median(gaps)).clip(-_STRONGEST_PULL, _STRONGEST_PULL)
            predictions.append(Prediction(own, tokens, pulls))
        return predictions

    def log_chance_of_stopping(self, prediction: Prediction) -> float:
        """A model with no notion of an end shows one by a line break, which counts for less."""
        chances = np.exp(prediction.log_probs[self._stops]).sum()
        return math.log(chances + 0.1 * np.exp(prediction.log_probs[self._newlines]).sum() + 1e-12)
