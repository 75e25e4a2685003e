"""All that is taken from a transformers config."""

from typing import Any

from keywright.engines.folder_engine import Traits
from keywright.engines.pytorch.pretrained import window_of
from keywright.engines.pytorch.stock import supports_tree


def traits_of(network: Any, tokenizer: Any) -> Traits:
    config, ends = network.config, network.generation_config.eos_token_id
    window = window_of(network, tokenizer)
    if supports_tree(network):  # short of its sliding window, a model's attention is full
        window = min(window, getattr(config, "sliding_window", None) or window)
    return Traits(
        window=window,
        parameters=network.num_parameters(),
        output_size=config.get_text_config(decoder=True).vocab_size,
        end_tokens=ends if isinstance(ends, list) else [ends],
        is_encoder_decoder=config.is_encoder_decoder,
        copies_instructions=config.is_encoder_decoder and "t5" not in config.model_type,
    )
