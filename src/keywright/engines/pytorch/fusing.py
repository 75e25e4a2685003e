"""Taking a Llama-like transformers network apart, into the parts of a `Llama`."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from keywright.engines.pytorch.llama import Part
from keywright.engines.shape import Shape

_MODEL_TYPES = {"granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3"}


def is_llama_like(config: Mapping[str, Any]) -> bool:
    """From the contents of a config.json."""
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    changes_with_length = rotary.get("rope_type", rotary.get("type")) in ("dynamic", "longrope")
    return (
        config.get("model_type") in _MODEL_TYPES
        and config.get("hidden_act", "silu") == "silu"
        and not (changes_with_length or config.get("quantization_config"))
    )


def shape_of(network: Any) -> Shape:
    config, layers = network.config, network.model.layers
    return Shape(
        heads=config.num_attention_heads,
        shared_heads=config.num_key_value_heads,
        rotates=[bool(getattr(layer.self_attn, "use_rope", True)) for layer in layers],
        rotary_scale=network.model.rotary_emb.attention_scaling,
        attention_scale=layers[0].self_attn.scaling,
        embedding_scale=getattr(config, "embedding_multiplier", 1.0),
        epsilon=config.rms_norm_eps,
    )


def parts_of(network: Any) -> Iterator[Part]:
    body = network.model
    yield {"embedding": body.embed_tokens.weight, "frequencies": body.rotary_emb.inv_freq}
    for layer in body.layers:
        attention, mlp, scale = layer.self_attn, layer.mlp, getattr(layer, "residual_multiplier", 1.0)
        if hasattr(layer, "post_feedforward_layernorm"):  # OLMo 2 normalizes a block's output, not its input
            norms = {
                "from_heads.after": layer.post_attention_layernorm,
                "narrow.after": layer.post_feedforward_layernorm,
            }
        else:
            norms = {"to_heads.before": layer.input_layernorm, "widen.before": layer.post_attention_layernorm}
        if hasattr(attention, "q_norm"):
            norms |= {"to_heads.queries": attention.q_norm, "to_heads.keys": attention.k_norm}
        yield {
            **{name: norm.weight for name, norm in norms.items()},
            **_fused("to_heads", [attention.q_proj, attention.k_proj, attention.v_proj]),
            **_fused("from_heads", [attention.o_proj], scale),
            **_fused("widen", [mlp.gate_proj, mlp.up_proj]),
            **_fused("narrow", [mlp.down_proj], scale),
        }
    scale = 1 / getattr(network.config, "logits_scaling", 1.0)
    yield {"to_logits.before": body.norm.weight.float() * scale, **_fused("to_logits", [network.lm_head])}


def _fused(name: str, linears: list[Any], scale: float = 1.0) -> Part:
    fused = {name: torch.cat([linear.weight for linear in linears]) if linears[1:] else linears[0].weight}
    if linears[0].bias is not None:
        fused[f"{name}.bias"] = torch.cat([linear.bias for linear in linears])
    return fused if scale == 1 else {key: tensor.float() * scale for key, tensor in fused.items()}
