"""The public call: one document, in a chosen format, from one or several texts."""

from collections.abc import Iterable

from keywright.errors import InputError
from keywright.formats.gapfill import gapfill
from keywright.formats.markdown import markdown
from keywright.formats.pages import gapfill_page, notebook_cell, page
from keywright.rules.result import Verdict

FORMATS = {"markdown": markdown, "html": page, "gapfill": gapfill, "gapfill-html": gapfill_page}

# How a notebook shows a result. It is registered from here so that the rules know nothing of HTML.
Verdict._repr_html_ = notebook_cell  # type: ignore[attr-defined]


def render(results: Verdict | Iterable[Verdict], format: str) -> str:
    """Results, or texts that `check` has judged, as "markdown", "html", "gapfill" or "gapfill-html"."""
    texts = list(results) if isinstance(results, Iterable) else [results]
    if not texts or not all(isinstance(text, Verdict) for text in texts):
        raise InputError("render takes one or more results; for a text of your own, pass check(text, keywords)")
    check_format(format, has_keywords=all(text.keywords for text in texts))
    return FORMATS[format](texts)


def check_format(name: str, has_keywords: bool) -> None:
    if name not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {name!r}")
    if name.startswith("gapfill") and not has_keywords:
        raise InputError("a gap-fill needs keywords to leave out; give some, or choose another format")
