"""From planned requests to results, by the method that each names."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from random import Random

from keywright.engines.pytorch.model import Model
from keywright.errors import KeywrightError
from keywright.papers.pplm.settings import pplm_settings
from keywright.prompts.building import Prompt, build_prompt
from keywright.rules.checking import Rules
from keywright.rules.request import Request
from keywright.rules.result import Result, Step
from keywright.version import __version__
from keywright.writing.guided import GuidedSearch
from keywright.writing.passes import WholeText
from keywright.writing.settings import Settings, guided_settings, sample_settings
from keywright.writing.sharing import Job, run_alone, run_together

_SAMPLED_TOKENS_PER_WORD = 2.5

Progress = Callable[[Step], None]


def write_drafts(
    model: Model, request: Request, lengths: tuple[int, int], seed: int, progress: Progress | None = None
) -> Iterator[Result]:
    return (run_alone(job) for job in _draft_jobs(model, request, lengths, seed, progress))


def all_drafts(model: Model, request: Request, lengths: tuple[int, int], seed: int) -> Job[list[Result]]:
    results = []
    for job in _draft_jobs(model, request, lengths, seed, None):
        results.append((yield from job))
    return results


def sample_together(
    model: Model, requests: Sequence[Request], prompts: Sequence[Prompt], longest: int, seeds: Sequence[int]
) -> list[Result]:
    """Unenforced texts of up to about `longest` words. Requests with the same settings are written in one batch."""
    rows = zip(requests, prompts, seeds, strict=True)
    results = []
    for outcome in run_together((_unenforced(model, *row, longest, 1) for row in rows), len(requests)):
        if isinstance(outcome, KeywrightError):
            raise outcome
        results.append(outcome)
    return results


def _draft_jobs(
    model: Model, request: Request, lengths: tuple[int, int], seed: int, progress: Progress | None
) -> Iterator[Job[Result]]:
    """A job for each draft, to be run in turn."""
    drafts = range(1, (request.n or 1) + 1)
    if request.method != "guided":
        prompt = build_prompt(model, request, lengths)
        yield from (_unenforced(model, request, prompt, seed, lengths[1], draft) for draft in drafts)
        return

    request = request.with_words(lengths)
    rules, settings = Rules(request), guided_settings(request, model)
    prompt = build_prompt(model, request, lengths)
    search = GuidedSearch(model, prompt, rules, lengths, settings)
    texts: list[str] = []

    def guided(draft: int) -> Job[Result]:
        watch = (lambda text, fraction: progress(Step(draft, text, fraction))) if progress else None
        texts.append((yield from search.write(_random(seed, draft), texts, watch)))
        result = _result(model, rules, texts[-1], prompt, settings, seed, draft)
        if not result.satisfied:
            raise KeywrightError(f"the text broke a rule ({result.faults[0].message}); please report this request")
        return result

    yield from map(guided, drafts)


def _unenforced(model: Model, request: Request, prompt: Prompt, seed: int, longest: int, draft: int) -> Job[Result]:
    settings = (pplm_settings if request.method == "pplm" else sample_settings)(request, model.manifest)
    most_tokens = settings.max_tokens or math.ceil(_SAMPLED_TOKENS_PER_WORD * longest) + 16
    opening = () if model.is_encoder_decoder else prompt.opening  # there, the result says that it was not kept
    text = yield WholeText(model, settings, most_tokens, [*prompt.tokens, *opening], request, _random(seed, draft))
    if opening and request.begin:
        text = " ".join(request.begin.split()) + " " * text[:1].isalnum() + text
    return _result(model, Rules(request), text, prompt, settings, seed, draft)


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
