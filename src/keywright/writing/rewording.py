"""Other wordings of one sentence, for a person to choose among."""

import numpy as np

from keywright.errors import InputError, ModelError
from keywright.prompts.rewording import LONGER, REORDERED, SHORTER
from keywright.rules.planning import Plan
from keywright.rules.text import sentence_spans
from keywright.writing.claims import tester_for
from keywright.writing.digest import is_long
from keywright.writing.fitting import Fitter
from keywright.writing.jobs import Job
from keywright.writing.settings import guided_settings
from keywright.writing.team import Team
from keywright.writing.wordings import Ask

_MOST_OFFERED = 6


def rewordings(plan: Plan, team: Team, offset: int) -> Job[list[str]]:
    text = plan.request.text or ""
    spans = sentence_spans(text)
    number = next((number for number, (_, end) in enumerate(spans) if 0 <= offset <= end), None)
    if number is None:
        raise InputError(f"the text has no sentence at character {offset}; give a fit's text, and an offset within it")
    if (assistant := team.assistant()) is None:
        raise ModelError(f'"{team.name}" takes no instructions, and so cannot reword a sentence; choose a chat model')
    source = None if is_long(plan.request.source or "") else plan.request.source
    fitter = Fitter(plan, source, team, tester_for(plan.request, team, lambda: None), lambda: None)
    asks = [Ask(number, change) for change in (REORDERED, SHORTER, LONGER)]
    mends = [f"sentence {number + 1}, and no other, is to be put in other words"]
    rng = np.random.default_rng(plan.seed)
    found = yield from fitter.wordings(assistant, asks, mends, guided_settings(plan.request), rng)
    start, end = spans[number]
    texts = [text[:start] + wording + text[end:] for at, wording in found if at == number]
    kept = [text for text in texts if plan.check(text).satisfied]
    return kept[:: max(len(kept) // _MOST_OFFERED, 1)][:_MOST_OFFERED]
