"""Sampling candidates for the next passage of some drafts. No word is forced: a row that breaks a rule is dropped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keywright.engines.protocol import Engine, State
from keywright.prompts.turns import Cue
from keywright.rules.guard import Progress
from keywright.writing.jobs import Job, advance
from keywright.writing.policy import Policy
from keywright.writing.sampler import draw, log_softmax
from keywright.writing.settings import Settings
from keywright.writing.style import at_sentence_end, is_open, reads_well

_IMPLAUSIBLE = -6.0  # the log probability below which a token is not taken
_UNSURPRISING = -3.5  # and below which it is a strain
_ENOUGH = 0.75  # of the rows; the others would only hold up the step
_OVERRUN = 2.0  # times the words that were asked for
_TOKENS_PER_WORD = 4


@dataclass(frozen=True, slots=True)
class Draft:
    state: State  # before `unread`
    unread: tuple[int, ...]
    text: str  # of its finished passages
    progress: Progress
    cue: Cue
    start: Progress  # of the passage that `cue` asks for
    passage: bytes = b""  # with the space or line break before it
    strain: float = 0.0  # nats, in this passage
    surprisal: float = 0.0
    tokens: int = 0
    merit: float = 0.0
    sense: float = 0.0
    off_course: bool = False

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


def sample_passages(
    engine: Engine,
    policy: Policy,
    drafts: Sequence[Draft],
    settings: Settings,
    pull: float,
    rng: np.random.Generator,
    watch: Callable[[Draft], None],
) -> Job[list[Draft]]:
    """Rows are drawn toward the keywords of their cue by up to `pull` nats. A row that fails takes after another."""
    rows = [(drafts[row % len(drafts)], pull * row / settings.beams) for row in range(settings.beams)]
    finished: dict[str, Draft] = {}
    for _ in range(_TOKENS_PER_WORD * int(_OVERRUN * max(draft.cue.words for draft in drafts) + 4)):
        states = yield from advance(engine, [(draft.state, draft.unread) for draft, _ in rows])
        going, sound, freed = [], [], []
        for (draft, own_pull), state in zip(rows, states, strict=True):
            draft = replace(draft, state=state, unread=())
            grown = _grow(engine, policy, draft, settings, own_pull, rng)
            if grown is None or (not grown.unread and grown.whole in finished):
                freed.append(own_pull)
            elif grown.unread:
                going.append((grown, own_pull))
                sound.append(draft)
            else:
                finished[grown.whole] = grown
        for own_pull in freed if sound else ():
            grown = _grow(engine, policy, sound[rng.integers(len(sound))], settings, own_pull, rng)
            going += [(grown, own_pull)] if grown and grown.unread else []
        rows = going
        if not rows or sum(map(is_as_asked, finished.values())) >= _ENOUGH * settings.beams:
            break
        watch(rows[0][0])
    return list(finished.values())


def is_as_asked(draft: Draft) -> bool:
    return not draft.missed and (draft.progress.complete or not draft.cue.is_last)


def _grow(
    engine: Engine, policy: Policy, draft: Draft, settings: Settings, pull: float, rng: np.random.Generator
) -> Draft | None:
    """With one more token; or with none, if its passage ends here; or None, if nothing plausible keeps the rules."""
    vocabulary, before = engine.vocabulary, draft.progress
    words = before.words - draft.start.words
    if words > _OVERRUN * draft.cue.words + 4:
        return None
    log_probs = log_softmax(draft.state.logits)
    opens = not draft.passage.strip() and draft.passage[-1:].isspace()
    scores = log_probs.copy()
    if draft.missed and before.safe:
        asked = {text.lower() for text in (*draft.cue.using, *draft.cue.some_of)}
        scores[
            [move.tokens[0] for move in policy.moves.keywords(before) if move.piece.decode().strip().lower() in asked]
        ] += pull
    # A word that breaks a rule as it stands may grow only as the model meant it to: no "ladders" for a "ladder".
    offered = (
        [int(log_probs.argmax())]
        if before.must_grow and not policy.moves.layout.rules.wording
        else draw(scores, settings, rng)
    )
    can_end = before.safe and (
        before.complete if before.headline else at_sentence_end(before.text) and not is_open(before.text)
    )
    for token in offered:
        if scores[token] < _IMPLAUSIBLE:
            continue
        piece = vocabulary.pieces[token]
        strain = draft.strain + max(_UNSURPRISING - float(log_probs[token]), 0)
        if token in vocabulary.end_tokens or not piece.strip(b"\n"):
            if can_end and words:
                return replace(draft, strain=strain)
        elif can_end and not draft.cue.is_last and words >= draft.cue.words * 0.7 and piece[:2].strip()[:1].isupper():
            return draft
        else:
            piece = (piece.lstrip() if opens else piece).replace(b"\n", b"") or b" "
            after = policy.guard.advance(before, draft.passage + piece if opens else piece)
            if after and (after.owed != before.owed or reads_well(after.text, piece)):
                return replace(
                    draft,
                    unread=(token,),
                    progress=after,
                    passage=draft.passage + piece,
                    strain=strain,
                    surprisal=draft.surprisal - float(log_probs[token]),
                    tokens=draft.tokens + 1,
                )
    return None


def _uses_due(progress: Progress) -> int:
    return progress.owed.bit_count() + sum(count for _, count in progress.repeats)
