"""Sampling candidates for the next passage of a draft. No word is forced: a row that breaks a rule is dropped."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.keywords.verbs import is_out_of_agreement, other_forms
from keywright.prompts.turns import Cue, echoes_cue
from keywright.rules.guard import Progress
from keywright.rules.languages import ENGLISH
from keywright.rules.matching import members
from keywright.writing.jobs import Job, advance
from keywright.writing.policy import Policy
from keywright.writing.sampler import draw, log_softmax
from keywright.writing.settings import Settings
from keywright.writing.style import at_sentence_end, is_open

_IMPLAUSIBLE = -6.0  # the log probability below which no token stands in for a refused one
_LEEWAY = 1.5  # nats below the likeliest token
_UNSURPRISING = 3.5  # nats; a token that costs more is a strain
_ENOUGH = 0.6  # of the rows; the others would only hold up the step
_OVERRUN = 2.0  # times the words that were asked for
_LONG_ENOUGH = 0.7  # likewise, for a passage to stop where another sentence would begin
_INITIALS = re.compile(r"\b[A-Z]\.$")  # "U.S." may be followed by a name


@dataclass(frozen=True, slots=True)
class Branch:
    """One way in which a draft has gone on so far."""

    state: State  # before `unread`
    unread: tuple[int, ...]
    text: str  # of its finished passages
    progress: Progress
    cue: Cue
    start: Progress  # of the passage that `cue` asks for
    passage: bytes = b""  # with the space or line break before it
    tokens: int = 0  # in this passage
    surprisal: float = 0.0  # likewise, in nats
    strain: float = 0.0  # the part of that which its unlikeliest tokens add

    @property
    def whole(self) -> str:
        return self.text + self.passage.decode(errors="ignore")

    @property
    def surplus(self) -> int:
        """How many more keywords it has used than it was asked to."""
        return _uses_due(self.start) - _uses_due(self.progress) - len(self.cue.using) - self.cue.how_many

    @property
    def missed(self) -> int:
        return max(-self.surplus, 0)

    @property
    def is_as_asked(self) -> bool:
        """Near enough: of several free keywords, the others can come later."""
        return self.progress.complete if self.cue.is_last else self.missed < max(self.cue.how_many, 1)


@dataclass(frozen=True)
class PassageSampler:
    engine: Engine
    policy: Policy
    settings: Settings
    rng: np.random.Generator

    def sample(self, branch: Branch, pull: float, watch: Callable[[Branch], None]) -> Job[list[Branch]]:
        """Rows are drawn toward their cue's keywords by up to `pull` nats. One that fails copies a sound one."""
        beams = self.settings.beams
        rows = [(branch, pull * row / beams) for row in range(beams)]
        finished: dict[str, Branch] = {}
        for _ in range(4 * int(_OVERRUN * branch.cue.words + 4)):
            states = yield from advance(self.engine, [(branch.state, branch.unread) for branch, _ in rows])
            going, sound, freed = [], [], []
            for (branch, own_pull), state in zip(rows, states, strict=True):
                branch = replace(branch, state=state, unread=())
                grown = self._grow(branch, own_pull)
                if grown is None or (not grown.unread and grown.whole in finished):
                    freed.append(own_pull)
                elif grown.unread:
                    going.append((grown, own_pull))
                    sound.append(branch)
                else:
                    finished[grown.whole] = grown
            for own_pull in freed if sound else ():
                grown = self._grow(sound[self.rng.integers(len(sound))], own_pull)
                going += [(grown, own_pull)] if grown and grown.unread else []
            rows = going
            if not rows or sum(branch.is_as_asked for branch in finished.values()) >= _ENOUGH * beams:
                break
            watch(rows[0][0])
        return list(finished.values())

    def _grow(self, branch: Branch, pull: float) -> Branch | None:
        """With one more token; with none, if its passage ends here; or None, if nothing plausible keeps the rules."""
        vocabulary, policy, before, cue = self.engine.vocabulary, self.policy, branch.progress, branch.cue
        words = before.words - branch.start.words
        if words > _OVERRUN * cue.words + 4:
            return None
        log_probs = log_softmax(branch.state.logits)
        scores = _pulled(log_probs, policy, branch, pull)
        has_wording = bool(policy.moves.layout.rules.wording)
        # A word that breaks a rule as it stands may grow only as the model meant it to: no "ladders" for a "ladder".
        is_bound = before.must_grow and not has_wording
        is_closed = before.complete if before.headline else at_sentence_end(before.text) and not is_open(before.text)
        can_end, opens = before.safe and is_closed and words > 0, branch.passage.isspace()
        drawn, *spares = [int(log_probs.argmax())] if is_bound else draw(scores, self.settings, self.rng)
        # Made to take an unlikely stand-in, a model pads or misspells; but another whole word for a word does no harm.
        floor = _IMPLAUSIBLE if has_wording else scores.max() - _LEEWAY - pull / 2
        for token in [drawn, *spares]:
            if token != drawn and scores[token] < floor:
                continue
            piece, surprisal = vocabulary.pieces[token], -float(log_probs[token])
            strained = replace(branch, strain=branch.strain + max(surprisal - _UNSURPRISING, 0))
            if token in vocabulary.end_tokens or not piece.strip(b"\n"):
                if can_end:
                    return strained
                continue
            opens_another = piece[:2].strip()[:1].isupper() and not _INITIALS.search(before.text[-3:])
            if can_end and opens_another and not cue.is_last and words >= _LONG_ENOUGH * cue.words:
                return branch
            if b"\n" in piece:  # if it read one after its full stop, it would write the next cue itself
                piece = piece.replace(b"\n", b"")
                if (plain := vocabulary.token_of(piece)) is None:
                    continue
                token = plain
            piece = (piece.lstrip() if opens else piece) or b" "
            if opens and piece[:1] in b".,;:":  # it would carry on a sentence that has ended
                continue
            if not (after := policy.guard.advance(before, branch.passage + piece if opens else piece)):
                continue
            is_word = opens or piece[:1].isspace()
            if is_word and after.must_grow and not has_wording:
                floor = _IMPLAUSIBLE if token == drawn else floor
                continue
            if _misses_by_a_form(policy, before, after) or (echoes_cue(after.text) and after.owed == before.owed):
                return None
            if policy.jams(after.text) or _is_ungrammatical(policy, after):
                return None
            if after.owed != before.owed or policy.reads_well(after.text, piece):
                grown = replace(strained, unread=(token,), progress=after, passage=branch.passage + piece)
                return replace(grown, tokens=branch.tokens + 1, surprisal=branch.surprisal + surprisal)
        return None


def _misses_by_a_form(policy: Policy, before: Progress, after: Progress) -> bool:
    """Once a story has "hesitated" or "helicopters", it has no natural place left for "hesitate" or "helicopter"."""
    rules = policy.moves.layout.rules
    for keyword in members(after.owed) if rules.request.task == "story" and rules.language == ENGLISH else ():
        text = rules.keywords[keyword].text
        for form in other_forms(text):
            if text.startswith(form):  # "confess" may yet become "confessed"
                if before.text.endswith(f" {form}") and not after.text[len(before.text) :][:1].isalpha():
                    return True
            elif after.text.endswith(f" {form}"):
                return True
    return False


def _is_ungrammatical(policy: Policy, after: Progress) -> bool:
    rules = policy.moves.layout.rules
    is_story = rules.request.task == "story" and rules.language == ENGLISH
    return is_story and any(is_out_of_agreement(after.text, keyword.text) for keyword in rules.keywords)


def _pulled(log_probs: np.ndarray, policy: Policy, branch: Branch, pull: float) -> np.ndarray:
    if not (pull and branch.missed and branch.progress.safe):
        return log_probs
    rules, cued = policy.moves.layout.rules, (*branch.cue.using, *branch.cue.some_of)
    asked = {text.lower() for text in cued}
    if rules.language != ENGLISH:  # drawn toward the listed form alone, a model writes "Ana comprar"
        forms = (own for keyword, own in zip(rules.keywords, rules.forms, strict=True) if keyword.text in cued)
        asked = {form.lower() for own in forms for form in own}
    moves = policy.moves.keywords(branch.progress)
    scores = log_probs.copy()
    scores[[move.tokens[0] for move in moves if move.piece.decode().strip().lower() in asked]] += pull
    return scores


def _uses_due(progress: Progress) -> int:
    return progress.owed.bit_count() + sum(count for _, count in progress.repeats)
