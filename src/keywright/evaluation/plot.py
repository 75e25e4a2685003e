"""Where keywords landed for each target tenth, as stacked bars."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from keywright.evaluation.control import OUTCOMES, Breakdown
from keywright.evaluation.intervals import CONFIDENCE
from keywright.prompts.control_tokens import POSITIONS

IMAGE_FORMATS = ("png", "svg", "pdf")
_COLOURS = {"correct": "#4393c3", "near": "#b5d7e8", "far": "#f4a582", "absent": "#d9d9d9"}


@dataclass(frozen=True)
class Panel:
    title: str
    breakdown: Breakdown
    published: Sequence[float] = ()  # a paper's share of correct positions, for each tenth


def plot_breakdowns(grid: Sequence[Sequence[Panel]], image_format: str) -> bytes:
    from matplotlib.figure import Figure

    columns = max(map(len, grid))
    figure = Figure(figsize=(max(4.4 * columns, 7.5), 3.2 * len(grid) + 0.8), layout="constrained")
    legend: dict[str, Any] = {}
    for row, panels in enumerate(grid):
        for column, panel in enumerate(panels):
            axes = figure.add_subplot(len(grid), columns, row * columns + column + 1)
            _draw(axes, panel)
            legend |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=len(legend), fontsize=8)
    image = io.BytesIO()
    figure.savefig(image, format=image_format, dpi=110)
    return image.getvalue()


def _draw(axes: Any, panel: Panel) -> None:
    middles = [tenth + 5 for tenth in panel.breakdown]
    floor = [0.0] * len(middles)
    for outcome, label in OUTCOMES.items():
        heights = [scores[outcome].value for scores in panel.breakdown.values()]
        axes.bar(middles, heights, 9, floor, color=_COLOURS[outcome], label=label)
        floor = [below + height for below, height in zip(floor, heights, strict=True)]
    correct = [scores["correct"] for scores in panel.breakdown.values()]
    lows, highs = [score.low for score in correct], [score.high for score in correct]
    axes.vlines(middles, lows, highs, color="#08306b", linewidth=1, label=f"{CONFIDENCE}% interval of Correct")
    for middle, score in zip(middles, correct, strict=True):
        axes.text(middle, 101.5, str(score.n), ha="center", fontsize=7)
    if panel.published:
        axes.plot([tenth + 5 for tenth in POSITIONS], panel.published, "kD--", markersize=4, label="Paper's Correct")
    axes.set_title(panel.title, fontsize=10, parse_math=False)
    axes.set(xlim=(0, 100), ylim=(0, 108), xticks=range(0, 101, 10))
    axes.set(xlabel="Target position (%), with n above each bar", ylabel="Keywords (%)")
    axes.spines[["top", "right"]].set_visible(False)
