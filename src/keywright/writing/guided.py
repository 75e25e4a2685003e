"""The guided search: several candidates grow together, and none takes a step that leaves a rule unmeetable."""

import random
import re
import unicodedata
from collections.abc import Callable, Sequence

import torch

from keywright.engines.pytorch.model import Model
from keywright.engines.pytorch.tree import TreeStepper
from keywright.errors import KeywrightError, ModelError
from keywright.prompts.building import Prompt
from keywright.rules.checking import Rules
from keywright.rules.guard import Guard
from keywright.rules.text import normalize, split_sentences
from keywright.writing.blind_reading import BlindReading, keyword_places
from keywright.writing.candidate import Candidate
from keywright.writing.expansion import Expander
from keywright.writing.moves import Moves
from keywright.writing.passes import TokenStep
from keywright.writing.revision import Finished, Pause, Revision, next_revision, pause_for_jam
from keywright.writing.selection import select, width_for
from keywright.writing.settings import GuidedSettings
from keywright.writing.sharing import Job
from keywright.writing.style import ending_penalty

_SPARE_TOKENS_PER_WORD = 3
_GOOD_ENOUGH_LEAD = 2.0  # nats by which a finished text must lead every live one for the search to stop
_LINGERING_PENALTY = 0.2  # nats a token, once a text is finished: choosing among children inflates live weights
_ECHO_PENALTY = 0.7  # nats a token, for retracing an earlier draft
_ECHO_WORDS = 3

Watcher = Callable[[str, float], None]  # is shown the leading text, and the share of its words that are written


class GuidedSearch:
    def __init__(
        self, model: Model, prompt: Prompt, rules: Rules, lengths: tuple[int, int], settings: GuidedSettings
    ) -> None:
        self._model = model
        self._rules = rules
        self._settings = settings
        self._moves = Moves(rules, model.vocabulary)
        self._guard = Guard(self._moves.layout, lengths)
        start = self._guard.start()
        if start is None:
            raise ModelError("this model's vocabulary cannot spell the keywords' forms that fit; choose another model")
        self._start = start
        self._opening = prompt.opening

        needed, room = self._moves.tokens_to_finish(start), model.room_after(prompt.tokens) - len(prompt.opening)
        # With only a token a word, the end of the text would be filler.
        if room < needed + (start.shortest - start.words) // 3:
            raise ModelError(
                f'the window of "{model.name}" is too short: it leaves {room:,} tokens for {start.shortest:,} words; '
                "ask for fewer words, or choose a model with a longer window"
            )
        self._token_budget = min(room, needed + _SPARE_TOKENS_PER_WORD * start.longest + 16)
        with model.inference():
            self._stepper = model.stepper(prompt.tokens, prompt.preamble_size)
        self._last_prompt_token = prompt.tokens[-1]
        # A summary's keywords stand in its document, and copying from there is right.
        reads_blind = isinstance(self._stepper, TreeStepper) and rules.request.task != "summary"
        self._hidden = keyword_places(prompt, rules.keywords, model.vocabulary) if reads_blind else ()

    def write(self, rng: random.Random, earlier_drafts: Sequence[str], watch: Watcher | None) -> Job[str]:
        """The best text found that is not one of the earlier drafts."""
        self._watch = watch
        self._blind = BlindReading(self._hidden, self._last_prompt_token)
        taken = [normalize(draft) for draft in earlier_drafts]
        expander = Expander(
            self._model, self._moves, self._guard, self._settings, self._token_budget, self._start.longest
        )
        opening = unicodedata.normalize("NFC", " ".join((self._rules.request.begin or "").split()))
        last_token, sentences = (-1, *self._opening)[-1], len(split_sentences(opening))
        root = Candidate(self._start, opening.encode(), token=last_token, sentences=sentences)
        tried: list[Revision] = []
        best = yield from self._grow(Revision(root), expander, rng, taken, tried)
        while isinstance(pause := best, Pause):
            tried.append(pause.revision)
            best = yield from self._grow(pause.revision, expander, rng, [*taken, pause.leader.progress.text], tried)
            best = best or (yield from self._grow(Revision(pause.leader), expander, rng, taken, tried))
        if best is None:
            raise KeywrightError(
                f"only {len(taken)} distinct texts were found for this request; ask for fewer, or allow more words"
            )

        # Candidates soon share all but their last words, so a fault that they share is mended only by going back.
        assert isinstance(best, Finished)
        while revision := next_revision(best, tried, self._settings.revisions, expander.waiting.free):
            tried.append(revision)
            taken.append(best.candidate.progress.text)
            revised = yield from self._grow(revision, expander, rng, taken)
            if isinstance(revised, Finished) and revised.merit > best.merit:
                best = revised
        return _tidy(best.candidate.written.decode())

    def _grow(
        self,
        revision: Revision,
        expander: Expander,
        rng: random.Random,
        taken: list[str],
        tried: list[Revision] | None = None,
    ) -> Job[Finished | Pause | None]:
        """It may pause only if it is told which revisions have been `tried`."""

        def hope(candidate: Candidate) -> float:
            return expander.lookahead.hope(candidate) - self._blind.expected_surcharge(candidate)

        root = revision.root
        written = [*self._opening, *(ancestor.token for ancestor in root.lineage()[1:])]
        with self._model.inference():
            candidates, logits = [root], self._stepper.start(written)
        best = None
        blind_logits: dict[int, torch.Tensor] = {}
        while True:
            children = []
            predictions = expander.predictor.predict(logits, blind_logits)
            for row, (candidate, prediction) in enumerate(zip(candidates, predictions, strict=True)):
                progress = candidate.progress
                if progress.complete and not candidate.queue and progress.text not in taken:
                    finished = Finished(candidate, expander.predictor.log_chance_of_stopping(prediction))
                    if best is None or finished.merit > best.merit:
                        best = finished
                    if progress.words == progress.longest and not ending_penalty(progress.text):
                        continue
                children += expander.children(candidate, row, prediction, rng)

            # Every token costs something, so only a cost above this step's usual one may count against length.
            usual = sum(float(p.log_probs[p.likeliest[0]]) for p in predictions) / len(predictions)
            for child in children:
                child.weight -= self._settings.greed * usual + _LINGERING_PENALTY * (best is not None)
                new_words = child.progress.words - root.progress.words
                if new_words >= _ECHO_WORDS and any(text.startswith(child.progress.text) for text in taken):
                    child.weight -= _ECHO_PENALTY
            children = [child for child in children if not (child.progress.complete and child.progress.text in taken)]
            children = list(filter(revision.worth_following, children))

            width = width_for(candidates, expander.lookahead, self._settings)
            candidates = select(children, self._rules.keywords, hope, self._settings, width)
            if not candidates or (best and all(c.weight < best.merit - _GOOD_ENOUGH_LEAD for c in candidates)):
                return best
            if (
                tried is not None
                and not best
                and self._hidden
                and (pause := pause_for_jam(candidates, tried, self._settings.revisions, expander.waiting.free))
            ):
                return pause
            self._show(candidates[0])
            # The rows that a narrow step leaves over are spent on planning.
            rereads = self._blind.ask(candidates, self._settings.foresight * (width < self._settings.beams))
            parents, tokens = [c.parent_row for c in candidates], [c.token for c in candidates]
            rows = yield TokenStep(self._model, self._stepper, parents, tokens, rereads)
            logits, blind_logits = rows[: len(tokens)], self._blind.hear(candidates, rows[len(tokens) :])

    def _show(self, leader: Candidate) -> None:
        if self._watch:
            self._watch(_tidy(leader.written.decode(errors="ignore")), leader.progress.words / leader.progress.longest)


def _tidy(text: str) -> str:
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*", text.strip()))
