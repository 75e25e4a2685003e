"""What a user may choose about a reproduction, and the rows that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from keywright.errors import InputError
from keywright.evaluation.measures import JUDGE
from keywright.evaluation.ranked.layout import ROWS, USUAL_ROWS, Row, checkpoint_row, sweep_row
from keywright.rules.parsing import parse_words
from keywright.rules.request import MAX_BEAMS
from keywright.training.settings import Settings, setting

_USUAL_STORIES = 200
_PERTURBED_ROWS = tuple(name for name, row in ROWS.items() if row.method == "pplm")


@dataclass(frozen=True)
class Options(Settings):
    stories: int | None = setting(
        None, int, f"stories in a row (default: {_USUAL_STORIES}; with --preset paper, all)", least=1
    )
    guided: int | None = setting(None, int, "stories in the guided row, if fewer; 0 for no such row", least=0)
    guided_beams: int | None = setting(None, int, "beams of the guided row", least=1, most=MAX_BEAMS)
    guided_words: str = setting("35-60", str, "the length of the guided row's stories")
    generation_batch: int = setting(52, int, "unenforced stories written at once", least=1)
    max_tokens: int = setting(100, int, "the most tokens of an unenforced story", least=1)
    zero_shot_tokens: int | None = setting(None, int, "the same for the zero-shot rows, which seldom stop", least=1)
    seq2seq_minutes: float | None = setting(None, float, "stop training the Bi-LSTM after this much time", above=0)
    seq2seq_steps: int | None = setting(None, int, "stop training the Bi-LSTM after this many steps", least=1)
    perplexity: bool = setting(True, bool, "judge the texts now; a later command can do it instead")
    judge: str | None = setting(None, str, f"the model that judges perplexity (default: the last used, or {JUDGE})")
    sweep_row: str = setting("zero-shot-weighted", str, "the row that --sweep varies", choices=_PERTURBED_ROWS)
    sweep_setting: str = setting("step-size", str, "what --sweep varies", choices=("step-size", "kl-scale", "gamma"))
    sweep_stories: int | None = setting(None, int, "stories at each point of the sweep, if fewer", least=1)

    def size(self, preset: str | None, test_stories: int) -> int:
        return self.stories or (test_stories if preset == "paper" else _USUAL_STORIES)

    def token_limit(self, row: Row) -> int:
        return (row.model == "zero-shot" and self.zero_shot_tokens) or self.max_tokens

    def rows(
        self, names: Sequence[str] | None, checkpoints: Sequence[int], sweep: Sequence[float]
    ) -> list[tuple[Row, int | None]]:
        """The rows to work on, in order, each with its own limit on stories if it has one."""
        if any(step < 1 for step in checkpoints):
            raise InputError(f"--checkpoints takes steps from 1, not {min(checkpoints)}.")
        guided: dict[str, Any] = {"words": list(parse_words(self.guided_words)), "beams": self.guided_beams}
        rows = [
            (replace(row, fields=row.fields | guided), self.guided) if row.method == "guided" else (row, None)
            for row in map(ROWS.__getitem__, names or USUAL_ROWS)
        ]
        rows += [(checkpoint_row(step), None) for step in checkpoints]
        rows += [(sweep_row(ROWS[self.sweep_row], self.sweep_setting, value), self.sweep_stories) for value in sweep]
        for row, _ in rows:
            row.request()  # refuses a swept value that is out of range
        if not (chosen := {row.name: (row, most) for row, most in rows if most != 0}):
            raise InputError("--guided 0 leaves no row to work on. Raise it, or choose other --rows.")
        return list(chosen.values())
