"""The model that writes when none is named."""

import os

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
PINNED_REVISIONS = {DEFAULT_MODEL: "fcdab600285a1a9288ed2b08a38e2499bb9cca79"}


def default_model() -> str:
    return os.environ.get("KEYWRIGHT_MODEL") or DEFAULT_MODEL


def named_tester() -> str | None:
    """The model that is to test sentences against their source, whichever model writes."""
    return os.environ.get("KEYWRIGHT_TESTER") or None
