"""Fitting a person's text with the wordings in pasted replies. No model is asked."""

from collections.abc import Iterator, Sequence

from keywright.prompts.answers import Row, read_answer, rows_of
from keywright.prompts.asking import editing_prompt
from keywright.rules.manuscript import Manuscript
from keywright.rules.matching import letter_runs
from keywright.rules.planning import Plan
from keywright.rules.text import split_sentences


class PastedFit:
    def __init__(self, plan: Plan) -> None:
        self.script = Manuscript(plan)
        self.script.doubt(())
        self._words = [set(letter_runs(sentence.plain)) for sentence in self.script.sentences]

    def prompt(self, is_follow_up: bool = False) -> str:
        script = self.script
        advice = script.advice() + script.cautions() or ["nothing, since it meets the rules"]
        if is_follow_up:
            advice.append("no choice among the last wordings met the rules; give others, and for more sentences")
        return editing_prompt(script.plan, script.plan.request.source, [own.plain for own in script.sentences], advice)

    def fitted(self, replies: Sequence[str]) -> str | None:
        """The least changed text. Each step allows more than the one before."""
        script = self.script
        script.offer_small_edits()
        if texts := script.texts(1):
            return texts[0]
        rows = [row for reply in replies for row in self._rows(reply)]
        if not rows:
            return None  # and no sentence is dropped for want of an answer
        for row in rows:
            for wording in row.wordings:
                script.offer(self._sentence_for(row), wording)
        script.offer_bare_deletions()
        if not (texts := script.texts(1)) and (len(replies) > 1 or script.excess() > script.plan.lengths[1] // 10):
            script.offer_drops()
            texts = script.texts(1)
        return texts[0] if texts else None

    def _rows(self, reply: str) -> Iterator[Row]:
        """A model may send the whole text instead of a table. An unnumbered row must resemble its sentence."""
        answer, _ = read_answer(reply, self.script.plan.rules.spellings)
        for row in rows_of(answer) or [Row(None, [sentence], False) for sentence in split_sentences(answer)]:
            if row.wordings and self._likeness(row, self._sentence_for(row)) > (0 if row.number else 1 / 3):
                yield row

    def _sentence_for(self, row: Row) -> int:
        """Its number is only a hint: on the screen, a list of 2, 5 and 7 is numbered 2, 3 and 4, or not at all."""
        return max(range(len(self._words)), key=lambda at: self._likeness(row, at) + (row.number == at + 1) / 10)

    def _likeness(self, row: Row, sentence: int) -> float:
        own = self._words[sentence]
        return max(len(own & words) / max(len(own | words), 1) for words in map(set, map(letter_runs, row.wordings)))
