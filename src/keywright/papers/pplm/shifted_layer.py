"""One layer's shifted keys and values: attention over them, and a gradient step on them.

For one query, the gradient of the keys is an outer product (the scores' gradient by the query), and so is that of the
values (the attention weights by the output's gradient). Its norm and the step both follow from those four small
factors, so no offset or gradient of the cache's size is ever made.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AttentionInterface

ATTENTION = "keywright_shifted"
_SPARE_SLOTS = 32


class ShiftedLayer:
    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        """Each is rows, key heads, tokens, width. They are kept in fp32, since 16 bits would round small steps away."""
        rows, heads, self._size, width = keys.shape
        self._slots = keys.new_empty(2, rows, heads, self._size + _SPARE_SLOTS, width, dtype=torch.float32)
        self.keys.copy_(keys)
        self.values.copy_(values)
        self._largest_norm = self._slots.new_zeros(rows)

    @property
    def keys(self) -> torch.Tensor:
        return self._slots[0, :, :, : self._size]

    @property
    def values(self) -> torch.Tensor:
        return self._slots[1, :, :, : self._size]

    def attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """One new token looks at the cache and itself. `query` is scaled: rows, key heads, heads of each, width."""
        self.scores = torch.cat([query @ self.keys.mT, query @ key.mT], dim=-1) + mask
        if torch.is_grad_enabled():
            self.scores.requires_grad_()
        weights = self.scores.softmax(dim=-1)
        self.output = weights[..., :-1] @ self.values + weights[..., -1:] * value
        self._query, self._weights, self._newest = query.detach(), weights.detach(), (key.detach(), value.detach())
        return self.output

    def descend(
        self,
        score_gradient: torch.Tensor,
        output_gradient: torch.Tensor,
        steps: torch.Tensor,
        gamma: float,
        window: int,
    ) -> None:
        """Subtract step * gradient / norm^gamma, with each row's largest norm so far. A step of 0 leaves no trace."""
        tokens = slice(max(self._size - window, 0) if window else 0, self._size)
        factors = [
            (self.keys[:, :, tokens], score_gradient[..., tokens], self._query),
            (self.values[:, :, tokens], self._weights[..., tokens], output_gradient),
        ]
        squares = [((left @ left.mT) * (right @ right.mT)).sum(dim=(1, 2, 3)) for _, left, right in factors]
        norm = (squares[0] + squares[1]).clamp_min(0).sqrt().where(steps > 0, 0)
        self._largest_norm = torch.maximum(self._largest_norm, norm)
        scale = (steps / self._largest_norm**gamma).where(norm > 0, 0).view(-1, 1, 1, 1)
        for cached, left, right in factors:
            for by_token, by_width in zip(left.unbind(2), (right * scale).unbind(2), strict=True):
                cached.addcmul_(by_token[..., None], by_width[..., None, :], value=-1)

    def append_newest(self) -> None:
        """Store the token that attended last."""
        if self._size == self._slots.shape[3]:
            self._slots = torch.nn.functional.pad(self._slots, (0, 0, 0, _SPARE_SLOTS))
        self._size += 1
        self.keys[:, :, -1:], self.values[:, :, -1:] = self._newest

    def keep(self, places: Sequence[int]) -> None:
        """Row i becomes row `places[i]`, which is i itself or lies beyond the rows that remain."""
        for place, source in enumerate(places):
            if place != source:
                self._slots[:, place, :, : self._size] = self._slots[:, source, :, : self._size]
        self._slots = self._slots[:, : len(places)]
        self._largest_norm = self._largest_norm[list(places)]


def _attention(
    module: Any,
    query: torch.Tensor,  # rows, heads, 1, width
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    *,
    scaling: float,
    shifted_layers: Sequence[ShiftedLayer],
    **options: Any,
) -> tuple[torch.Tensor, None]:
    rows, heads, _, width = query.shape
    grouped = query.float().reshape(rows, key.shape[1], -1, width) * scaling
    output = shifted_layers[module.layer_idx].attend(grouped, key.float(), value.float(), attention_mask)
    return output.reshape(rows, 1, heads, width).to(query.dtype), None


AttentionInterface.register(ATTENTION, _attention)
