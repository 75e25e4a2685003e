"""Other wordings of one sentence, for a person to choose among."""

import numpy as np

from keywright.errors import ModelError
from keywright.prompts.rewording import LONGER, REORDERED, SHORTER
from keywright.rules.items import set_out
from keywright.rules.manuscript import Manuscript
from keywright.rules.planning import Plan
from keywright.writing.claims import tester_for
from keywright.writing.condensing import is_long
from keywright.writing.fitting import Fitter
from keywright.writing.jobs import Job
from keywright.writing.settings import guided_settings
from keywright.writing.team import Team
from keywright.writing.wordings import Ask

_MOST_OFFERED = 6


def rewordings(plan: Plan, team: Team, offset: int) -> Job[list[str]]:
    if plan.parts:
        return (yield from _of_part(plan, team, offset))
    script = Manuscript(plan)
    number = script.sentence_at(offset)
    if (responder := team.responder()) is None:
        raise ModelError(f'"{team.name}" takes no instructions, and so cannot reword a sentence; choose a chat model')
    request, rng = plan.request, np.random.default_rng(plan.seed)
    source, tester = None if is_long(request.source or "") else request.source, tester_for(request, team, lambda: None)
    fitter = Fitter(script, source, team, tester, guided_settings(request), rng, lambda: None)
    asks = [Ask(number, change) for change in (REORDERED, SHORTER, LONGER)]
    yield from fitter.gather(responder, asks, [f"sentence {number + 1}, and no other, is to be put in other words"])
    yield from fitter.proofread(script.with_each_wording(number))
    kept = script.with_each_wording(number)
    return kept[:: max(len(kept) // _MOST_OFFERED, 1)][:_MOST_OFFERED]


def _of_part(plan: Plan, team: Team, offset: int) -> Job[list[str]]:
    """Only the part that holds the offset changes."""
    texts = [part.request.text or "" for part in plan.parts]
    for number, part in enumerate(plan.parts):
        offset -= len(plan.frame[number])
        if 0 <= offset < len(texts[number]):
            others = yield from rewordings(part, team, offset)
            wholes = (set_out(plan.frame, [*texts[:number], other, *texts[number + 1 :]]) for other in others)
            return [whole for whole in wholes if plan.check(whole).satisfied]
        offset -= len(texts[number])
    return []
