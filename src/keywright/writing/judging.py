"""A model's judgement of candidates: of their sense, or of their truth where there are facts to keep to."""

from collections.abc import Sequence

from keywright.prompts import questions
from keywright.rules.request import Request
from keywright.rules.text import normalize, split_sentences
from keywright.writing.assistant import Assistant, Pulse
from keywright.writing.claims import SUPPORTED, Tester
from keywright.writing.jobs import Job
from keywright.writing.team import Team

_CONTRADICTED = -2.0  # log odds
_SURE = 3.0  # past this, more support says only that a sentence was copied
_SENTENCES_READ = 8  # the last so many, for sense


class Judge:
    def __init__(self, request: Request, team: Team, for_sense: bool, pulse: Pulse) -> None:
        self._pulse = pulse
        self._assistant = assistant = team.assistant()
        source = None if request.allow_new else request.source
        self.tester = Tester(team.tester(), source, pulse) if source else None
        self._for_sense = for_sense and assistant is not None and request.task in ("story", "fit")
        # An instruction may hold facts or none, so only a contradiction of it is ruled out.
        holds_facts = request.task == "text" and not source and not request.allow_new and team.can_test()
        self._instruction = normalize(request.prompt or "") if holds_facts else None
        self._adviser = Tester(assistant, self._instruction, pulse) if assistant and self._instruction else None

    @property
    def is_idle(self) -> bool:
        return not (self.tester or self._for_sense or self._adviser)

    def passages(self, candidates: Sequence[tuple[str, str, bool]]) -> Job[list[float | None]]:
        """For each earlier text, new passage and whether that is the last: a score in nats, or None if the passage may not stand."""
        passages = [passage for _, passage, _ in candidates]
        if tester := self.tester or self._adviser:
            scores = yield from tester.scores(passages)
            doubted = {number for number, score in enumerate(scores) if score < SUPPORTED}
            if self._assistant and self._instruction:
                doubted = yield from self._contradicting(
                    self._assistant, {number: passages[number] for number in doubted}
                )
            return [None if number in doubted else min(score, SUPPORTED + _SURE) for number, score in enumerate(scores)]
        if not (self._for_sense and self._assistant):
            return [0.0] * len(candidates)
        asked = [
            questions.makes_sense(normalize(" ".join([*split_sentences(text)[-_SENTENCES_READ:], passage])), is_last)
            for text, passage, is_last in candidates
        ]
        return list((yield from self._assistant.leanings(asked, self._pulse)))

    def _contradicting(self, assistant: Assistant, passages: dict[int, str]) -> Job[set[int]]:
        asked = [questions.agrees(self._instruction or "", normalize(passage)) for passage in passages.values()]
        leanings = yield from assistant.leanings(asked, self._pulse)
        return {number for number, leaning in zip(passages, leanings, strict=True) if leaning < _CONTRADICTED}
