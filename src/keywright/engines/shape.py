"""What describes a Llama-like network, apart from its weights."""

from dataclasses import dataclass

PRODUCTS = ("to_heads", "from_heads", "widen", "narrow", "to_logits")


@dataclass(frozen=True)
class Shape:
    heads: int
    shared_heads: int  # of keys, and of values
    rotates: list[bool]  # for each layer
    rotary_scale: float
    attention_scale: float
    embedding_scale: float
    epsilon: float
