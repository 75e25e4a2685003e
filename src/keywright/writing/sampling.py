"""Plain generation, which enforces nothing: the baseline, and the positions paper's own method."""

from collections.abc import Sequence
from random import Random

import torch
from transformers import DynamicCache, GenerationConfig, LogitsProcessorList, TopPLogitsWarper

from keywright.engines.pytorch.model import Model
from keywright.engines.pytorch.stepping import SharedSourceCache
from keywright.writing.settings import SampleSettings


def sample_texts(
    model: Model, prompts: Sequence[list[int]], settings: SampleSettings, most_tokens: int, rngs: Sequence[Random]
) -> list[str]:
    """One text for each prompt, written in one batch. Each row draws its own random numbers."""
    ends = stop_tokens(model)
    ids, mask = pad_prompts(model, prompts)
    given = 1 if model.is_encoder_decoder else ids.shape[1]
    beam_settings = {"length_penalty": settings.length_penalty, "early_stopping": True} if settings.beams > 1 else {}
    config = GenerationConfig(
        do_sample=False,
        num_beams=settings.beams,
        max_new_tokens=min(most_tokens, *map(model.room_after, prompts)),
        min_length=given + settings.min_tokens,
        no_repeat_ngram_size=settings.no_repeat_ngram,
        repetition_penalty=1.0,
        eos_token_id=ends,
        pad_token_id=ends[0],
        **beam_settings,
    )
    cache = {"cache": SharedSourceCache(DynamicCache(), DynamicCache())} if model.is_encoder_decoder else {}
    output = model.network.generate(
        **cache,
        input_ids=ids,
        attention_mask=mask,
        generation_config=config,
        logits_processor=LogitsProcessorList([RowNoise(settings, rngs)] if settings.temperature else []),
    )
    return [decode(model, row) for row in output[:, given:].tolist()]


def stop_tokens(model: Model) -> list[int]:
    if model.is_encoder_decoder or model.manifest or model.tokenizer.chat_template:
        return model.end_tokens
    return model.end_tokens + model.vocabulary.newlines  # it would go on to invent the next example


def pad_prompts(model: Model, prompts: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their mask, padded on the right for an encoder and on the left for a decoder."""
    width = max(map(len, prompts))
    ids = torch.full((len(prompts), width), stop_tokens(model)[0])
    mask = torch.zeros_like(ids)
    for row, prompt in enumerate(prompts):
        place = slice(len(prompt)) if model.is_encoder_decoder else slice(width - len(prompt), None)
        ids[row, place], mask[row, place] = torch.tensor(prompt), 1
    return ids.to(model.network.device), mask.to(model.network.device)


def decode(model: Model, tokens: Sequence[int]) -> str:
    return model.vocabulary.join(tokens).decode(errors="replace").strip()


class RowNoise:
    """Adds Gumbel noise, so that taking the best token is sampling, from a generator for each prompt."""

    def __init__(self, settings: SampleSettings, rngs: Sequence[Random]) -> None:
        self._temperature = settings.temperature
        self._generators = [torch.Generator().manual_seed(rng.getrandbits(63)) for rng in rngs]
        self._top_p = TopPLogitsWarper(settings.top_p, min_tokens_to_keep=settings.beams)
        self._top_k = max(settings.top_k, settings.beams) if settings.top_k else None

    def keep(self, places: Sequence[int]) -> None:
        """Go on with only these prompts."""
        self._generators = [self._generators[place] for place in places]

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        likeliest, tokens = scores.topk(min(self._top_k or scores.shape[1], scores.shape[1]))
        tempered = self._top_p(input_ids, likeliest / self._temperature)
        shape = (len(scores) // len(self._generators), tokens.shape[1])
        waits = torch.cat([torch.empty(shape).exponential_(generator=generator) for generator in self._generators])
        noisy = (tempered - waits.clamp_min(1e-20).log().to(scores.device)) * self._temperature
        return torch.full_like(scores, -torch.inf).scatter(1, tokens, noisy)
