"""Markdown tables that also line up in a terminal."""

import re
from collections.abc import Sequence

from keywright.evaluation.control import OUTCOMES, Breakdown

NO_FIGURE = "-"

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]|:(?=//)")


def literal(text: str) -> str:
    """Text from a user or a model, on one line, which neither Markdown nor a terminal will act on."""
    line = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in " ".join(text.split()))
    return _MARKUP.sub(r"\\\g<0>", line)


def table(header: Sequence[str], rows: Sequence[Sequence[object]], *, aligned: bool = True) -> str:
    """Cells are Markdown: pass any outside text through `literal` first."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) if aligned else 3 for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def tenth_label(tenth: int) -> str:
    return f"{tenth}-{tenth + 10}%"


def breakdown_table(breakdown: Breakdown) -> str:
    rows = [[tenth_label(tenth), scores["correct"].n, *scores.values()] for tenth, scores in breakdown.items()]
    return table(["Target", "n", *OUTCOMES.values()], rows)
