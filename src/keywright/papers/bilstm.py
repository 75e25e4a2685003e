"""A bidirectional LSTM encoder and an LSTM decoder with Luong's general attention, as a transformers model.

Importing this module registers it with the Auto classes. The decoder is not fed its last attention, so that training
runs a whole text in one LSTM call. Skip connections carry a keyword's embedding to the tied output layer, so that the
model copies keywords from its first steps.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    DynamicCache,
    EncoderDecoderCache,
    GenerationMixin,
    PreTrainedConfig,
    PreTrainedModel,
    initialization,
)
from transformers.modeling_outputs import ModelOutput, Seq2SeqLMOutput


class BiLstmConfig(PreTrainedConfig):
    model_type = "keywright_bilstm"

    vocab_size: int = 3072
    hidden_size: int = 192
    num_hidden_layers: int = 2
    dropout: float = 0.0
    max_position_embeddings: int = 4096  # an LSTM has no window; this is room for the longest request
    decoder_start_token_id: int = 0
    eos_token_id: int = 1
    pad_token_id: int = 1
    is_encoder_decoder: bool = True
    tie_word_embeddings: bool = True


@dataclass
class EncoderOutput(ModelOutput):
    last_hidden_state: Tensor | None = None  # rows, tokens, width
    final_state: Tensor | None = None  # rows, hidden or cell, layers, width


class Encoder(nn.Module):
    main_input_name = "input_ids"  # `generate` asks for it

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.embedding = nn.Embedding(config.vocab_size, width)
        self.lstm = nn.LSTM(
            width, width // 2, config.num_hidden_layers, batch_first=True, dropout=config.dropout, bidirectional=True
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.embedding(ids) * self.embedding.embedding_dim**0.5

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: Any) -> EncoderOutput:
        """Padding is on the right."""
        rows, tokens = input_ids.shape
        lengths = torch.full((rows,), tokens) if attention_mask is None else attention_mask.sum(1).cpu()
        embedded = self.embed(input_ids)
        packed, final = _recur(self.lstm, pack_padded_sequence(embedded, lengths, True, enforce_sorted=False))
        states = pad_packed_sequence(packed, batch_first=True, total_length=tokens)[0]
        # torch stacks layers and directions together; each layer's two directions start one decoder layer.
        final_state = torch.stack(final).permute(2, 0, 1, 3).reshape(rows, 2, self.lstm.num_layers, -1)
        return EncoderOutput(states + embedded, final_state)


class BiLstmModel(PreTrainedModel, GenerationMixin):
    config_class = BiLstmConfig
    _tied_weights_keys: ClassVar = {"lm_head.weight": "encoder.embedding.weight"}

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.encoder = Encoder(config)
        self.decoder = nn.LSTM(width, width, config.num_hidden_layers, batch_first=True, dropout=config.dropout)
        self.query = nn.Linear(width, width, bias=False)  # the paper's W_a, but for a constant factor
        self.combine = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(width)
        self.lm_head = nn.Linear(width, config.vocab_size)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embedding

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: Any = None,
        cache: EncoderDecoderCache | None = None,
        use_cache: bool = True,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        """The cache holds one position: the decoder's hidden states as its keys, and its cells as its values."""
        assert decoder_input_ids is not None
        if encoder_outputs is None:
            encoder_outputs = self.encoder(input_ids, attention_mask)
        source = encoder_outputs[0]
        if cache is not None and cache.get_seq_length():
            stored = cache.self_attention_cache.layers[0]
            before = stored.keys[:, :, 0], stored.values[:, :, 0]
        else:
            before = encoder_outputs[1].unbind(1)
        initial = tuple(part.transpose(0, 1).contiguous() for part in before)
        states, after = _recur(self.decoder, self.encoder.embed(decoder_input_ids), initial)
        if use_cache:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache()) if cache is None else cache
            cache.self_attention_cache.reset()
            cache.self_attention_cache.update(*(part.transpose(0, 1)[:, :, None] for part in after), 0)

        mask = None if attention_mask is None else attention_mask[:, None].bool()
        context = nn.functional.scaled_dot_product_attention(self.query(states), source, source, mask)
        combined = torch.tanh(self.combine(torch.cat([context, states], dim=-1)))
        logits = self.lm_head(self.dropout(self.norm(combined + context + states)))
        return Seq2SeqLMOutput(logits=logits, cache=cache, encoder_last_hidden_state=source)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Embedding) or module is self.combine:
            initialization.normal_(module.weight, std=self.config.hidden_size**-0.5)


def _recur(lstm: nn.LSTM, *inputs: Any) -> Any:
    """Run an LSTM in its weights' own type: under autocast, its support for bf16 depends on the processor."""
    with torch.autocast(lstm.all_weights[0][0].device.type, enabled=False):
        return lstm(*inputs)


AutoConfig.register(BiLstmConfig.model_type, BiLstmConfig)
AutoModelForSeq2SeqLM.register(BiLstmConfig, BiLstmModel)
