"""PPLM's gradient steps on the key/value cache of a batch (Dathathri et al., 2020)."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from keywright.engines.pytorch.stock import evaluating
from keywright.errors import InputError
from keywright.papers.pplm.bag import Push
from keywright.papers.pplm.settings import PplmSettings
from keywright.papers.pplm.shadow import shadow_network
from keywright.papers.pplm.shifted_layer import ATTENTION, ShiftedLayer


class ShiftedCache:
    """The cache of the rows that are being steered. Its shifts pile up from token to token."""

    def __init__(self, network: Any, prompts: Sequence[Sequence[int]], settings: PplmSettings) -> None:
        """Each prompt's last token is left for `advance`."""
        ids, mask = (
            pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_side="left").to(network.device)
            for rows in (prompts, [[1] * len(prompt) for prompt in prompts])
        )
        positions = (mask.cumsum(dim=1) - 1).clamp_min(0)
        with evaluating(network):
            read = network(input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=True, logits_to_keep=1)
        self.rows = list(range(len(prompts)))
        self._network = shadow_network(network, ATTENTION)
        self._settings = settings
        self._layers = [ShiftedLayer(layer.keys[:, :, :-1], layer.values[:, :, :-1]) for layer in read.cache.layers]
        self._mask = mask.float().log()[:, None, None]
        self._positions = positions[:, -1:].clone()

    @torch.no_grad()
    def advance(self, tokens: torch.Tensor, reference: torch.Tensor, pushes: Sequence[Push]) -> torch.Tensor:
        """Shift the cache, then add each row's last token. Returns the log probabilities of the next.

        `reference` holds those of the unperturbed model.
        """
        if any(push.weights for push in pushes):
            self._shift(tokens, reference, pushes)
        shifted = self._logits(tokens).log_softmax(dim=-1)
        if shifted[:, 0].isnan().any():
            raise InputError("the gradient steps overflowed; lower step_size or gamma")
        for layer in self._layers:
            layer.append_newest()
        self._mask = torch.nn.functional.pad(self._mask, (0, 1))
        self._positions += 1
        return shifted

    def drop(self, rows: Collection[int]) -> None:
        """Rows from the end fill the gaps, so that the others are not copied."""
        staying = [place for place, row in enumerate(self.rows) if row not in rows]
        if len(staying) == len(self.rows):
            return
        spare = [place for place in staying if place >= len(staying)]
        places = [spare.pop() if row in rows else place for place, row in enumerate(self.rows[: len(staying)])]
        self.rows = [self.rows[place] for place in places]
        self._mask, self._positions = self._mask[places], self._positions[places]
        for layer in self._layers:
            layer.keep(places)

    def _shift(self, tokens: torch.Tensor, reference: torch.Tensor, pushes: Sequence[Push]) -> None:
        settings, device = self._settings, reference.device
        steps = reference.new_tensor([settings.step_size * push.strength if push.weights else 0 for push in pushes])
        bags = [push.weights or {0: 1.0} for push in pushes]  # a row that takes no step still needs a finite loss
        wanted = pad_sequence([torch.tensor(list(bag)) for bag in bags], batch_first=True).to(device)
        weights = pad_sequence([torch.tensor(list(bag.values()), dtype=torch.double) for bag in bags], batch_first=True)
        log_weights = weights.log().float().to(device)
        for _ in range(settings.iterations):
            with torch.enable_grad():
                logits = self._logits(tokens)
            slope = loss_gradient(logits.detach(), reference, wanted, log_weights, settings.kl_scale)
            traced = [tensor for layer in self._layers for tensor in (layer.scores, layer.output)]
            gradients = torch.autograd.grad(logits, traced, slope)
            for layer, of_scores, of_output in zip(self._layers, gradients[::2], gradients[1::2], strict=True):
                layer.descend(of_scores, of_output, steps, settings.gamma, settings.cache_window)

    def _logits(self, tokens: torch.Tensor) -> torch.Tensor:
        output = self._network(
            input_ids=tokens[:, None],
            position_ids=self._positions,
            attention_mask=self._mask,
            use_cache=False,
            shifted_layers=self._layers,
        )
        return output.logits.squeeze(1).float()


def loss_gradient(
    logits: torch.Tensor, reference: torch.Tensor, wanted: torch.Tensor, log_weights: torch.Tensor, kl_scale: float
) -> torch.Tensor:
    """The gradient in the logits of -log(sum of weight * p over the wanted tokens) + kl_scale * KL(p || reference).

    It is p * (1 + kl_scale * (log p - reference - KL)), less each wanted token's share of the sum.
    """
    log_p = logits.log_softmax(dim=-1)
    shares = (log_p.gather(1, wanted) + log_weights).softmax(dim=-1)
    p = logits.softmax(dim=-1)
    terms = log_p.sub_(reference).mul_(p)
    p *= 1 - kl_scale * terms.sum(dim=-1, keepdim=True)
    return p.add_(terms, alpha=kl_scale).scatter_add_(1, wanted, -shares)
