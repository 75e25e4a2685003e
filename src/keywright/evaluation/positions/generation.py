"""Writing a row's texts: unenforced, as the paper does, or by the guided method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from keywright.engines.pytorch.model import Model
from keywright.errors import KeywrightError
from keywright.evaluation.locating import aimed_at_reference
from keywright.evaluation.positions.layout import Row
from keywright.keywords.counting import Counting
from keywright.prompts.building import Prompt, build_prompt
from keywright.prompts.control_tokens import CONDITIONS, control_prompt_ids
from keywright.rules.planning import plan
from keywright.rules.request import MAX_WORDS, Request
from keywright.writing.methods import sample_together, write_drafts

_LIKE_PROMPT_TOKENS = 64  # prompts this close in length share batches, ordered by the length of text asked for


def guided_results(model: Model, requests: Sequence[Request]) -> Iterator[dict[str, Any]]:
    for request in requests:
        try:
            yield next(write_drafts(model, request, plan(request).lengths, request.seed or 0)).to_dict()
        except KeywrightError as error:
            yield {"id": request.id, "error": str(error)}


def unenforced_results(model: Model, requests: Sequence[Request], row: Row, batch: int) -> Iterator[dict[str, Any]]:
    """In batches of like length, and so not in the order of the requests."""
    ready = []
    for request in requests:
        try:
            ready.append((request, condition_prompt(model, request, row)))
        except KeywrightError as error:
            yield {"id": request.id, "error": str(error)}
    ready.sort(key=lambda job: (len(job[1].tokens) // _LIKE_PROMPT_TOKENS, job[0].words))
    for start in range(0, len(ready), batch):
        together, prompts = zip(*ready[start : start + batch], strict=True)
        seeds = [request.seed or 0 for request in together]
        yield from (result.to_dict() for result in sample_together(model, together, prompts, MAX_WORDS, seeds))


def condition_prompt(model: Model, request: Request, row: Row) -> Prompt:
    """Only the controls of the row's condition. A hidden keyword does not choose the document's passages either."""
    counting: Counting = "contract"
    if row.keywords is not None:  # the case study sets its own targets
        request, counting = aimed_at_reference(request, "paper"), "paper"
    controls, lengths = CONDITIONS[row.condition], request.words or (1, MAX_WORDS)
    keywords = [keyword if "position" in controls else replace(keyword, position=None) for keyword in request.keywords]
    shown = replace(
        request,
        keywords=tuple(keywords) if "keyword" in controls else (),
        words=lengths if "length" in controls else None,
    )
    settings = model.manifest.settings if model.manifest else {}
    if request.document is None or settings["shorten"] == "sentences":
        return build_prompt(model, shown, lengths, counting)

    placed = [(keyword.text, keyword.position and int(keyword.position[0])) for keyword in shown.keywords]
    length = shown.words and sum(shown.words) // 2
    tokens = control_prompt_ids(model.tokenizer, settings, placed, length, request.document, counting=counting)
    limit = min(settings["source_tokens"], model.window)
    if len(tokens) <= limit:
        return Prompt(tokens)
    return Prompt(tokens[: limit - 1] + tokens[-1:], notes=(f"the input was cut at {limit:,} tokens, as in training",))
