"""Llama's layer with four matrix products in place of seven, and half as many operations between them."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from keywright.engines.pytorch.attention import ATTENTION, attend
from keywright.engines.pytorch.packed import Packer


def fuse_llama_layers(network: Any, packer: Packer) -> None:
    config = network.config
    plain_llama = config.model_type == "llama" and not (config.attention_bias or config.mlp_bias)
    if plain_llama and config.hidden_act == "silu" and config._attn_implementation == ATTENTION:
        layers = network.model.layers
        for number in range(len(layers)):
            layers[number] = _FusedLayer(layers[number], config, packer)


class _FusedLayer(nn.Module):
    is_causal = True  # this and `num_key_value_groups` are read by the stock attention

    def __init__(self, layer: Any, config: Any, packer: Packer) -> None:
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp
        self.num_key_value_groups = attention.num_key_value_groups
        self._number = attention.layer_idx
        self._scaling = attention.scaling
        self._heads = (config.num_attention_heads, config.num_key_value_heads)
        self._least_norm = torch.tensor(config.rms_norm_eps * config.hidden_size).sqrt()
        self._gains = [
            norm.weight.float() * config.hidden_size**0.5
            for norm in (layer.input_layernorm, layer.post_attention_layernorm)
        ]
        self._signs = torch.tensor([-1.0, 1.0]).repeat_interleave(attention.head_dim // 2)
        groups = [
            (attention.q_proj, attention.k_proj, attention.v_proj),
            (attention.o_proj,),
            (mlp.gate_proj, mlp.up_proj),
            (mlp.down_proj,),
        ]
        self._products = [packer(torch.cat([part.weight for part in group]), None).forward for group in groups]

    def forward(
        self,
        hidden: torch.Tensor,
        attention_mask: torch.Tensor | None,
        position_embeddings: tuple[torch.Tensor, torch.Tensor],
        cache: Any = None,
        **unused: Any,
    ) -> torch.Tensor:
        to_heads, from_heads, widen, narrow = self._products
        width, (cos, sin) = len(self._signs), position_embeddings
        heads = to_heads(self._normalize(hidden, 0)).unflatten(-1, (-1, width)).transpose(1, 2)
        placed, values = heads.split([sum(self._heads), self._heads[1]], dim=1)
        placed = (placed * cos[:, None]).addcmul_(placed.roll(width // 2, -1), (sin * self._signs)[:, None])
        queries, keys = placed.split(self._heads, dim=1)
        if cache is not None:
            keys, values = cache.update(keys, values, self._number)
        attended, _ = attend(self, queries, keys, values, attention_mask, scaling=self._scaling)
        hidden = from_heads(attended.flatten(2)).add_(hidden)
        gate, up = widen(self._normalize(hidden, 1)).chunk(2, dim=-1)
        return narrow(functional.silu(gate).mul_(up)).add_(hidden)

    def _normalize(self, hidden: torch.Tensor, which: int) -> torch.Tensor:
        """RMSNorm in four operations; torch's takes twice as long on a CPU."""
        norms = torch.linalg.vector_norm(hidden, dim=-1, keepdim=True).hypot_(self._least_norm)
        return (hidden * self._gains[which]).div_(norms)
