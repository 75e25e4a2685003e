"""A name for a story's main character. Without one, a small model writes about a thing, and loses its way."""

import numpy as np

from keywright.rules.request import Request

_NAMES = (
    "Alice Amir Anna Chloe Daniel David Elena Emma Grace Hannah Henry Jack James Julia Kate Laura Leo Lucy Marco Maria "
    "Mark Maya Mei Noah Oliver Paul Peter Ravi Rosa Sam Sara Sofia"
)


def hero_for(request: Request, rng: np.random.Generator) -> str | None:
    """None where the request may have someone of its own in mind."""
    has_own = request.prompt or request.begin or request.source or any(k.text[0].isupper() for k in request.keywords)
    return None if request.task != "story" or request.headline or has_own else str(rng.choice(_NAMES.split()))
