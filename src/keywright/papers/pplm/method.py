"""What the writer asks of the method "pplm". Importing this imports no torch."""

from keywright.keywords.synonyms import require_wordnet
from keywright.papers.pplm.settings import pplm_settings
from keywright.rules.request import Request


def check(request: Request) -> None:
    """Refuse what can be refused before a model loads."""
    if pplm_settings(request, None).needs_synonyms:
        require_wordnet()
