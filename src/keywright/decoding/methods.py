"""From planned requests to results, by the method that each names."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from random import Random

from keywright.decoding.guided import GuidedSearch
from keywright.decoding.sampling import sample_texts
from keywright.decoding.settings import Settings, guided_settings, sample_settings
from keywright.errors import KeywrightError
from keywright.models.model import Model
from keywright.models.prompts import Prompt, build_prompt
from keywright.rules.checking import Rules
from keywright.rules.request import Request
from keywright.rules.result import Result
from keywright.version import __version__

_SAMPLED_TOKENS_PER_WORD = 2.5


def write_drafts(model: Model, request: Request, lengths: tuple[int, int], seed: int) -> Iterator[Result]:
    if request.method == "sample":
        prompt = build_prompt(model, request, lengths)
        for draft in range(1, (request.n or 1) + 1):
            yield from sample_together(model, [request], [prompt], lengths[1], [seed], draft)
        return

    request = request.with_words(lengths)
    rules, settings = Rules(request), guided_settings(request)
    prompt = build_prompt(model, request, lengths)
    with model.inference():
        search = GuidedSearch(model, prompt, rules, lengths, settings)
    texts: list[str] = []
    for draft in range(1, (request.n or 1) + 1):
        with model.inference():
            texts.append(search.write(_random(seed, draft), texts))
        result = _result(model, rules, texts[-1], prompt, settings, seed, draft)
        if not result.satisfied:
            raise KeywrightError(f"the text broke a rule ({result.faults[0].message}); please report this request")
        yield result


def sample_together(
    model: Model,
    requests: Sequence[Request],
    prompts: Sequence[Prompt],
    longest: int,
    seeds: Sequence[int],
    draft: int = 1,
) -> list[Result]:
    """Unenforced texts of up to about `longest` words, in one batch, under the first request's settings."""
    settings = sample_settings(requests[0], model.manifest)
    most_tokens = settings.max_tokens or math.ceil(_SAMPLED_TOKENS_PER_WORD * longest) + 16
    with model.inference():
        rngs = [_random(seed, draft) for seed in seeds]
        texts = sample_texts(model, [prompt.tokens for prompt in prompts], settings, most_tokens, rngs)
    return [
        _result(model, Rules(request), text, prompt, settings, seed, draft)
        for request, text, prompt, seed in zip(requests, texts, prompts, seeds, strict=True)
    ]


def _random(seed: int, draft: int) -> Random:
    return Random(f"{seed}/{draft}")


def _result(model: Model, rules: Rules, text: str, prompt: Prompt, settings: Settings, seed: int, draft: int) -> Result:
    request = rules.request
    return Result(
        **vars(rules.check(text)),
        seed=seed,
        model=model.name,
        revision=model.revision,
        method=request.method,
        settings={
            **asdict(settings),
            "words": request.words and list(request.words),
            "device": str(model.network.device),
            "precision": model.precision,
        },
        version=__version__,
        id=request.id,
        draft=draft if request.n else None,
        notes=prompt.notes,
    )
