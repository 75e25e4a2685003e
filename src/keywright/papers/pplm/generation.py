"""Writing with PPLM: sampling from a mix of the model and the same model over a shifted cache."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from transformers import NoRepeatNGramLogitsProcessor

from keywright.engines.pytorch.model import Model
from keywright.engines.pytorch.tree import supports_tree
from keywright.errors import ModelError
from keywright.papers.pplm.bag import Bag
from keywright.papers.pplm.perturbation import ShiftedCache
from keywright.papers.pplm.settings import PplmSettings
from keywright.rules.request import Request
from keywright.writing.sampling import RowNoise, decode, pad_prompts, stop_tokens


def pplm_texts(
    model: Model,
    prompts: Sequence[list[int]],
    requests: Sequence[Request],
    settings: PplmSettings,
    most_tokens: int,
    rngs: Sequence[Random],
) -> list[str]:
    """One text for each prompt, written in one batch. A request's `begin` is in its prompt, and is not returned."""
    _check_model(model)
    ends = stop_tokens(model)
    limits = [min(most_tokens, model.room_after(prompt)) for prompt in prompts]
    written: list[list[int]] = [[] for _ in prompts]
    noise = RowNoise(settings, rngs)
    plain = _PlainRun(model.network, *pad_prompts(model, prompts))
    steering = _Steering(model, plain, requests, settings) if settings.perturbs else None
    for step in range(max(limits)):
        scores = steering.scores(written) if steering else plain.logits
        if settings.no_repeat_ngram:
            scores = NoRepeatNGramLogitsProcessor(settings.no_repeat_ngram)(plain.ids, scores)
        if step < settings.min_tokens:
            scores[:, ends] = -torch.inf
        tokens = (noise(plain.ids, scores) if settings.temperature else scores).argmax(dim=-1)
        going = []
        for place, (row, token) in enumerate(zip(plain.rows, tokens.tolist(), strict=True)):
            written[row].append(token)
            if token not in ends and step + 1 < limits[row]:
                going.append(place)
        if not going:
            break
        noise.keep(going)
        plain.advance(going, tokens[going])
    return [decode(model, tokens) for tokens in written]


def _check_model(model: Model) -> None:
    if model.is_encoder_decoder:
        raise ModelError(
            f'the method "pplm" needs a decoder-only model, such as GPT-2 or Llama, and "{model.name}" is an '
            "encoder-decoder; choose another model or method"
        )
    if not supports_tree(model.network):
        raise ModelError(
            'the method "pplm" needs a GPT-2 or Llama-type model with sdpa or eager attention and no sliding window, '
            f'which "{model.name}" is not; choose another model or method'
        )
    if model.precision.startswith("packed"):
        raise ModelError('the method "pplm" needs gradients, which packed weights lack; load it with tuned=False')


class _PlainRun:
    """The unperturbed model, stepped as `generate` steps it, over the rows that are still writing."""

    def __init__(self, network: Any, ids: torch.Tensor, mask: torch.Tensor) -> None:
        self._network = network
        self.rows = list(range(len(ids)))
        self.ids, self.mask = ids, mask
        self.cache: Any = None
        self._read(ids.shape[1])

    def advance(self, places: list[int], tokens: torch.Tensor) -> None:
        if len(places) < len(self.rows):
            self.rows = [self.rows[place] for place in places]
            self.cache.batch_select_indices(torch.tensor(places, device=tokens.device))
        self.ids = torch.cat([self.ids[places], tokens[:, None]], dim=1)
        self.mask = torch.nn.functional.pad(self.mask[places], (0, 1), value=1)
        self._read(1)

    def _read(self, count: int) -> None:
        output = self._network(
            input_ids=self.ids[:, -count:],
            attention_mask=self.mask,
            position_ids=(self.mask.cumsum(dim=1) - 1).clamp_min(0)[:, -count:],
            cache=self.cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self.cache, self.logits = output.cache, output.logits[:, -1].float()


class _Steering:
    """Mixes the shifted model into the scores of each row whose bag holds something."""

    def __init__(self, model: Model, plain: _PlainRun, requests: Sequence[Request], settings: PplmSettings) -> None:
        self._plain = plain
        self._fusion = settings.fusion
        self._bags = [Bag(request, settings, model.vocabulary) for request in requests]
        self._shifted = ShiftedCache(model, plain.cache, plain.mask, plain.rows, settings)

    def scores(self, written: Sequence[list[int]]) -> torch.Tensor:
        plain, shifted = self._plain, self._shifted
        place_of = {row: place for place, row in enumerate(plain.rows)}
        pushes = {row: self._bags[row].push(written[row]) for row in shifted.rows if row in place_of}
        shifted.drop({row for row in shifted.rows if row not in pushes or pushes[row].over})
        if shifted.rows:
            places = [place_of[row] for row in shifted.rows]
            reference = plain.logits[places].log_softmax(dim=-1)
            perturbed = shifted.advance(plain.ids[places, -1], reference, [pushes[row] for row in shifted.rows])
            for row, fused in zip(shifted.rows, reference.lerp_(perturbed, self._fusion), strict=True):
                if pushes[row].weights:
                    plain.logits[place_of[row]] = fused
        return plain.logits
