"""From a plan to results, by the method that its request names."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace

import numpy as np

from keywright import plugins
from keywright.errors import ModelError, NoTextError
from keywright.keywords.facts import omission_notes
from keywright.prompts.building import build_prompt, opening_tokens
from keywright.rules.changes import changes
from keywright.rules.foreign import language_fault
from keywright.rules.planning import Plan
from keywright.rules.result import Result, Step, Verdict
from keywright.version import __version__
from keywright.writing.claims import claim_faults
from keywright.writing.fallback import Written
from keywright.writing.jobs import Job, advance
from keywright.writing.loop import Loop
from keywright.writing.parts import loop_for
from keywright.writing.sampling import sample_text
from keywright.writing.settings import Settings, guided_settings, sample_settings
from keywright.writing.team import Team

_SAMPLED_TOKENS_PER_WORD = 2.5


def draft_jobs(plan: Plan, team: Team, progress: Callable[[Step], None] | None = None) -> Iterator[Job[Result]]:
    """A job for each draft, to be run in turn."""
    drafts = range(1, (plan.request.n or 1) + 1)
    if plan.request.method != "guided":
        yield from (_unenforced(plan, team, draft) for draft in drafts)
        return

    def watch(text: str, fraction: float) -> None:
        if progress:
            progress(Step(draft, text, fraction))

    loop = loop_for(plan, team, guided_settings(plan.request), watch)
    for draft in drafts:
        yield _guided(loop, draft)


def all_drafts(plan: Plan, team: Team, progress: Callable[[Step], None] | None = None) -> Job[list[Result]]:
    results = []
    for job in draft_jobs(plan, team, progress):
        results.append((yield from job))
    return results


def _guided(loop: Loop, draft: int) -> Job[Result]:
    written = yield from loop.next_text(np.random.default_rng([loop.plan.seed, draft]))
    verdict = loop.plan.check(written.text)
    if faults := verdict.faults + claim_faults(written.text, written.claims):
        raise NoTextError(f"the text broke a rule ({faults[0].message}); please report this request")
    if loop.plan.request.text is None and (wrong := language_fault(written.text, verdict.language)):
        raise ModelError(
            f'"{loop.team.name}" wrote a text that cannot be used: {wrong}; '
            "allow more words or other forms, try another seed, or choose a stronger model"
        )
    written = replace(written, notes=(*written.notes, *omission_notes(loop.plan.request, written.text)))
    return _result(loop.plan, loop.team, verdict, written, loop.settings, draft)


def _unenforced(plan: Plan, team: Team, draft: int) -> Job[Result]:
    request, engine, rng = plan.request, team.engine(), np.random.default_rng([plan.seed, draft])
    method = plugins.find("method", request.method)
    settings = (method.settings if method else sample_settings)(request, engine.card.manifest)
    prompt, opening = build_prompt(engine, request, plan.lengths), opening_tokens(engine, request.begin or "")
    most_tokens = settings.max_tokens or math.ceil(_SAMPLED_TOKENS_PER_WORD * plan.lengths[1]) + 16
    most_tokens = min(most_tokens, engine.card.room_after(len(prompt.tokens)) - len(opening))
    if method:
        text = yield from method.write(engine, [*prompt.tokens, *opening], request, settings, most_tokens, rng)
    else:
        (start,) = yield from advance(engine, [(engine.start(prompt.tokens, prompt.fixed), opening)])
        text = yield from sample_text(engine, start, settings, most_tokens, rng)
    if request.begin:
        text = " ".join(request.begin.split()) + " " * text[:1].isalnum() + text
    written = Written(text, (f"{request.method}: {engine.card.name}",), notes=prompt.notes)
    return _result(plan, team, plan.rules.check(text), written, settings, draft)


def _result(plan: Plan, team: Team, verdict: Verdict, written: Written, settings: Settings, draft: int) -> Result:
    request, card = plan.request, team.card()
    lengths = plan.lengths if request.method == "guided" else request.words
    where = {"device": card.device, "precision": card.precision} if card else {}
    return Result(
        **vars(replace(verdict, claims=written.claims)),
        seed=plan.seed,
        model=team.name,
        revision=card.revision if card and not team.remote else None,
        method=request.method,
        settings={**asdict(settings), "words": lengths and list(lengths), **where},
        version=__version__,
        id=request.id,
        draft=draft if request.n else None,
        notes=written.notes + _helped(team, written),
        changes=changes(request.text, written.text) if request.text else (),
        request=request.resolved(plan.lengths, plan.seed),
        written_by=written.by,
        usage=team.remote.take_usage() if team.remote else {},
    )


def _helped(team: Team, written: Written) -> tuple[str, ...]:
    card = team.card()
    if team.remote and card and any(part.endswith(f": {card.name}") for part in written.by):
        return (f'no text by "{team.name}" could be fitted to the rules; the local "{card.name}" finished this one',)
    return ()
