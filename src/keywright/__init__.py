"""Stories, summaries and short texts with your keywords, where you want them, at the length you want."""

from typing import Any

from keywright.engines.remote.endpoint import Endpoint, EndpointError
from keywright.errors import ImpossibleRequestError, InputError, KeywrightError, ModelError, TooTightError
from keywright.formats.rendering import render
from keywright.keywords.finding import find_keywords, find_request
from keywright.rules.request import Keyword
from keywright.rules.result import Change, Claim, Fault, Placement, Result, Step, Verdict
from keywright.rules.study_aids import Question, StudyAids
from keywright.spreading import stories
from keywright.version import __version__
from keywright.writer import Writer, check, fit, story, study_aids, summarize, write

__all__ = [
    "Change",
    "Claim",
    "Endpoint",
    "EndpointError",
    "Fault",
    "ImpossibleRequestError",
    "InputError",
    "Keyword",
    "KeywrightError",
    "ModelError",
    "Placement",
    "Question",
    "Result",
    "Step",
    "StudyAids",
    "TooTightError",
    "Verdict",
    "Writer",
    "__version__",
    "check",
    "find_keywords",
    "find_request",
    "fit",
    "render",
    "stories",
    "story",
    "study_aids",
    "summarize",
    "write",
]


def __getattr__(name: str) -> Any:
    if name == "KeywordProcessor":  # it imports torch, which the rest loads only to write
        from keywright.processor import KeywordProcessor

        return KeywordProcessor
    if name == "read_word_list":  # the file readers take a while to import
        from keywright.files.word_lists import read_word_list

        return read_word_list
    if name in ("Answer", "answer", "ask"):  # as do the prompts
        from keywright import pasting

        return getattr(pasting, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
