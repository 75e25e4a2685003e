"""A Llama-like network with four matrix products a layer, and few operations between them, which stay in fp32."""

from collections.abc import Callable, Iterable

import torch
from torch.nn.functional import linear, silu

from keywright.engines.pytorch.tree import TreePass
from keywright.engines.shape import PRODUCTS, Shape

Part = dict[str, torch.Tensor]  # the embedding, a layer or the output
Function = Callable[[torch.Tensor], torch.Tensor]


class Llama:
    def __init__(self, shape: Shape, parts: Iterable[Part], device: torch.device, dtype: torch.dtype) -> None:
        """`dtype` is that in which to multiply."""
        self._shape = shape
        parts = iter(parts)
        first = next(parts)
        self._embedding = first["embedding"].to(device)
        frequencies = first["frequencies"].to(device, torch.float32)
        self._frequencies = torch.cat([-frequencies, frequencies])  # signed, so that a roll does for `rotate_half`
        *self._layers, self._output = (_functions(part, shape, device, dtype) for part in parts)

    def __call__(self, step: TreePass) -> torch.Tensor:
        shape, width = self._shape, len(self._frequencies)
        hidden = self._embedding[step.tokens].float() * shape.embedding_scale
        angles = step.positions[:, None] * self._frequencies
        cos, sin = angles.cos() * shape.rotary_scale, angles.sin() * shape.rotary_scale
        sizes = [shape.heads, 2 * shape.shared_heads]
        for number, layer in enumerate(self._layers):
            heads = layer["to_heads"](hidden).view(1, len(hidden), -1, width).transpose(1, 2)
            if shape.rotates[number]:
                placed = heads.narrow(1, 0, shape.heads + shape.shared_heads)
                rolled = placed.roll(width // 2, -1)
                placed.mul_(cos).addcmul_(rolled, sin)
            queries, entries = heads.split_with_sizes(sizes, 1)
            attended = step.attend(number, queries, entries, shape.attention_scale)[0].transpose(0, 1)
            if layer is self._layers[-1]:
                attended, hidden = attended[step.last_tokens], hidden[step.last_tokens]
            attended = attended.to(torch.float32, memory_format=torch.contiguous_format).flatten(1)
            hidden = layer["from_heads"](attended).add_(hidden)
            gate, up = layer["widen"](hidden).chunk(2, dim=-1)
            hidden = layer["narrow"](silu(gate, inplace=True) * up).add_(hidden)
        return self._output["to_logits"](hidden)


def _functions(part: Part, shape: Shape, device: torch.device, dtype: torch.dtype) -> dict[str, Function]:
    return {name: _function(name, part, shape, device, dtype) for name in PRODUCTS if name in part}


def _function(name: str, part: Part, shape: Shape, device: torch.device, dtype: torch.dtype) -> Function:
    """A product, with whichever it has of a norm before it, a bias, a norm after it, and norms of queries and keys."""

    def extra(suffix: str) -> torch.Tensor | None:
        stored = part.get(f"{name}.{suffix}")
        return None if stored is None else stored.to(device, torch.float32, copy=True)

    before, after, queries, keys = (
        _norm(extra(suffix), shape.epsilon) for suffix in ("before", "after", "queries", "keys")
    )
    weight, bias = part[name].to(device, dtype), extra("bias")

    def function(inputs: torch.Tensor) -> torch.Tensor:
        outputs = linear((before(inputs) if before else inputs).to(dtype), weight).float()
        if bias is not None:
            outputs += bias
        if queries and keys:
            width = outputs.shape[1] // (shape.heads + 2 * shape.shared_heads)
            own = outputs.split([width * shape.heads, width * shape.shared_heads, width * shape.shared_heads], dim=1)
            for norm, heads in zip((queries, keys), own, strict=False):
                heads.copy_(norm(heads.reshape(-1, norm.width)).view(heads.shape))
        return after(outputs) if after else outputs

    return function


class _Norm:
    """RMSNorm in four operations; torch's takes twice as long on a CPU."""

    def __init__(self, gain: torch.Tensor, epsilon: float) -> None:
        self.width = len(gain)
        self._gain = gain * self.width**0.5
        self._least = gain.new_tensor(epsilon * self.width).sqrt()

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows * self._gain).div_(torch.linalg.vector_norm(rows, 2, -1, True).hypot_(self._least))


def _norm(gain: torch.Tensor | None, epsilon: float) -> _Norm | None:
    return None if gain is None else _Norm(gain, epsilon)
