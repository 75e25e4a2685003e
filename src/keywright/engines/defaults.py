"""The models that are used when none is named."""

import os

from keywright.engines.remote.services import service_of

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
PINNED_REVISIONS = {DEFAULT_MODEL: "fcdab600285a1a9288ed2b08a38e2499bb9cca79"}
MODEL_VARIABLE = "KEYWRIGHT_MODEL"


def default_model() -> str:
    """The one that writes, which may be a service's."""
    return os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL


def default_local_model() -> str:
    """The one that finishes what a server has begun."""
    return DEFAULT_MODEL if service_of(default_model()) else default_model()


def named_tester() -> str | None:
    """The model that is to test sentences against their source, whichever model writes."""
    return os.environ.get("KEYWRIGHT_TESTER") or None
