"""Writing a row's texts, each with the time that it took."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch

from keywright.engines.pytorch.model import Model
from keywright.evaluation.positions.generation import guided_results
from keywright.prompts.building import build_prompt
from keywright.rules.request import Request
from keywright.writing.methods import sample_together


def write_batches(model: Model, requests: Sequence[Request], tokens: int, batch: int) -> Iterator[list[dict[str, Any]]]:
    """Results in the order of the requests. Unenforced texts stop after `tokens`."""
    guided = requests[0].method == "guided"
    size = 1 if guided else batch
    for start in range(0, len(requests), size):
        together, began = requests[start : start + size], time.monotonic()
        results = list(guided_results(model, together)) if guided else _unenforced(model, together, tokens)
        cost = {"seconds": round((time.monotonic() - began) / len(together), 3), "threads": torch.get_num_threads()}
        yield [result | cost for result in results]


def _unenforced(model: Model, requests: Sequence[Request], tokens: int) -> list[dict[str, Any]]:
    if model.manifest:  # a request has no field for a limit in tokens
        model.manifest = replace(model.manifest, decoding=model.manifest.decoding | {"max_tokens": tokens})
    prompts = [build_prompt(model, request, (1, tokens)) for request in requests]
    seeds = [request.seed or 0 for request in requests]
    return [result.to_dict() for result in sample_together(model, requests, prompts, tokens, seeds)]
