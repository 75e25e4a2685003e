"""Torch engines beside the plain networks that they were made from."""

import random
from functools import partial
from statistics import fmean

import tiny_models
import torch
from engines.contract import PROMPT, TOKENS, divergence

_YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 4.0, "original_max_position_embeddings": 256}
_LLAMA3 = {**_YARN, "rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0}
# All that sets these families apart, and that a fused network must therefore follow.
_SETTINGS = {
    "granite": {"attention_bias": True, "mlp_bias": True, "tie_word_embeddings": True},
    "llama": {"rope_parameters": _LLAMA3, "attention_bias": True, "mlp_bias": True, "rms_norm_eps": 0.01},
    "mistral": {"head_dim": 16, "sliding_window": 700},
    "olmo2": {"num_key_value_heads": 4},
    "qwen2": {"rope_parameters": _YARN, "intermediate_size": 72},
    "qwen3": {"head_dim": 16, "num_key_value_heads": 1},
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
}


@torch.no_grad()
def varied(kind):
    """Fresh norms have a gain of one and fresh biases are zero, so that leaving them out would go unseen."""
    network = tiny_models.network(kind, **_SETTINGS.get(kind, {}))
    for weight in network.parameters():
        if weight.dim() == 1:
            weight += 0.2 * torch.randn_like(weight)
        elif weight.dim() == 3:  # a hybrid's convolutions, or the experts of a mixture
            weight.normal_(std=0.25)
    return network


def saved(folder, network, chats=False):
    network.save_pretrained(folder)
    tiny_models.tokenizer(chats=chats).save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def plain_logits(network, prompt, written):
    if network.config.is_encoder_decoder:
        inputs = {"input_ids": prompt, "decoder_input_ids": [network.config.decoder_start_token_id, *written]}
    else:
        inputs = {"input_ids": prompt + written}
    return network(**{name: torch.tensor([ids]) for name, ids in inputs.items()}).logits[0, -1].numpy()


def mean_divergence(engine, network, prompt=PROMPT):
    """Over three texts, stepped together for six tokens."""
    rng, plain = random.Random(0), partial(plain_logits, network, prompt)
    texts, states, found = [rng.choices(TOKENS, k=6) for _ in range(3)], [engine.start(prompt)] * 3, []
    for at in range(6):
        states = engine.advance([(state, [text[at]]) for state, text in zip(states, texts, strict=True)])
        found += [divergence(plain(text[: at + 1]), state.logits) for state, text in zip(states, texts, strict=True)]
    return fmean(found)
