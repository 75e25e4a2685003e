"""Reading a candidate a second time, as a reader would who has not seen the request.

The prompt's keywords are hidden from a few extra rows of each step. That serves twice:

- A model that is shown "take long for" finds "I decided to take long for" likely: it copies. So a newly written
  keyword also costs what the blind reading makes of it.
- Tokens that are likelier with the keywords in view than without are those that lead toward them. Favouring these
  (classifier-free guidance) makes a story plan for its keywords.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

import torch

from keywright.engines.pytorch.tree import Reread
from keywright.engines.vocabulary import Vocabulary
from keywright.prompts.building import Prompt
from keywright.rules.layout import members
from keywright.rules.request import Keyword
from keywright.rules.text import normalize
from keywright.writing.candidate import Candidate

_BLIND_SHARE = 0.7
_PROMPTED_SHARE = 0.8


class BlindReading:
    def __init__(self, hidden: tuple[int, ...], last_prompt_token: int) -> None:
        """With no token of the prompt to hide, nothing is read again."""
        self._hidden = hidden
        self._last_prompt_token = last_prompt_token
        self._surcharges: dict[int, tuple[float, int]] = {}  # each keyword's mean, and how many were seen
        self._asked: list[Candidate] = []
        self._twinned: list[int] = []

    def expected_surcharge(self, candidate: Candidate) -> float:
        """For the keywords that it has yet to write, or to pay for."""
        due = candidate.progress.owed | candidate.arriving
        return sum(mean for keyword, (mean, _) in self._surcharges.items() if due >> keyword & 1)

    def ask(self, candidates: Sequence[Candidate], foresight: float) -> list[Reread]:
        """The rows to add to the step that reads these candidates. `foresight` is the share of a text that plans."""
        rereads: dict[Candidate, Reread] = {}
        twins = []
        for row, candidate in enumerate(candidates if self._hidden else ()):
            for back, step in enumerate(candidate.keyword_steps(), 1):
                if step.blind_log_prob is None and step.parent and step not in rereads:
                    before = step.parent.token if step.parent.token >= 0 else self._last_prompt_token
                    rereads[step] = Reread(row, back, before, self._hidden)
            progress = candidate.progress
            if progress.owed and not candidate.queue and progress.words < foresight * progress.longest:
                twins.append(Reread(row, 0, candidate.token, self._hidden))
        self._asked, self._twinned = list(rereads), [twin.row for twin in twins]
        return [*rereads.values(), *twins]

    def hear(self, candidates: Sequence[Candidate], logits: torch.Tensor) -> dict[int, torch.Tensor]:
        """Take the answer to `ask`: charge for new keywords, and return the blind logits of the rows that plan."""
        for step, answer in zip(self._asked, logits, strict=False):
            step.blind_log_prob = float(answer.float().log_softmax(dim=-1)[step.token])
        self._charge(candidates)
        return dict(zip(self._twinned, logits[len(self._asked) :], strict=True))

    def _charge(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            if steps := [step for step in candidate.keyword_steps() if step.blind_log_prob is not None]:
                surcharge = sum(price(step) + step.log_prob for step in steps)
                candidate.weight -= surcharge
                for keyword in members(candidate.arriving):
                    mean, seen = self._surcharges.get(keyword, (0.0, 0))
                    share = surcharge / candidate.arriving.bit_count()
                    self._surcharges[keyword] = mean + (share - mean) / (seen + 1), seen + 1


def price(step: Candidate) -> float:
    """Of one token, in nats. The prompted reading still counts: it is not surprised by the word, only by its place."""
    if step.blind_log_prob is None:
        return -step.log_prob
    return -_BLIND_SHARE * step.blind_log_prob - _PROMPTED_SHARE * step.log_prob


def keyword_places(prompt: Prompt, keywords: Sequence[Keyword], vocabulary: Vocabulary) -> tuple[int, ...]:
    """Where the request's own part of a prompt spells a keyword, and the token after, which also tells of it."""
    pieces = [vocabulary.pieces[token] or b" " for token in prompt.tokens]
    ends, spelled, places = list(accumulate(map(len, pieces))), b"".join(pieces), set[int]()
    for keyword in keywords:
        for match in re.finditer(rb"(?i)(?<!\w)%b(?!\w)" % re.escape(normalize(keyword.text).encode()), spelled):
            places.update(range(bisect_right(ends, match.start()), bisect_left(ends, match.end()) + 2))
    return tuple(place for place in sorted(places) if max(prompt.preamble_size, 1) <= place < len(pieces) - 1)
