"""Stories, summaries and short texts with your keywords, where you want them, at the length you want."""

from importlib import import_module
from typing import TYPE_CHECKING

from keywright.calls import check, fit, story, study_aids, summarize, write
from keywright.engines.remote.endpoint import Endpoint, EndpointError
from keywright.errors import (
    ImpossibleRequestError,
    InputError,
    KeywrightError,
    ModelError,
    NoTextError,
    TimeLimitError,
    TooTightError,
)
from keywright.formats.rendering import render
from keywright.keywords.finding import find_keywords, find_request
from keywright.options import Options
from keywright.rules.parsing import parse_request
from keywright.rules.request import Keyword, Request
from keywright.rules.result import Change, Claim, Fault, Placement, Result, Step, Verdict
from keywright.rules.study_aids import Question, StudyAids
from keywright.spreading import stories
from keywright.version import __version__
from keywright.writer import Writer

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
    "NoTextError",
    "Options",
    "Placement",
    "Question",
    "Request",
    "Result",
    "Step",
    "StudyAids",
    "TimeLimitError",
    "TooTightError",
    "Verdict",
    "Writer",
    "__version__",
    "check",
    "find_keywords",
    "find_request",
    "fit",
    "parse_request",
    "render",
    "stories",
    "story",
    "study_aids",
    "summarize",
    "write",
]


if TYPE_CHECKING:
    from keywright.async_writer import AsyncWriter as AsyncWriter
    from keywright.files.word_lists import read_word_list as read_word_list
    from keywright.pasting import Answer as Answer
    from keywright.pasting import answer as answer
    from keywright.pasting import ask as ask
    from keywright.processor import KeywordProcessor as KeywordProcessor
else:  # hidden from type checkers, which would take any misspelt name for one of these
    _SLOW_TO_IMPORT = {
        "AsyncWriter": "async_writer",
        "KeywordProcessor": "processor",
        "read_word_list": "files.word_lists",
        **dict.fromkeys(("Answer", "answer", "ask"), "pasting"),
    }

    def __getattr__(name: str) -> object:
        if name not in _SLOW_TO_IMPORT:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_SLOW_TO_IMPORT[name]}"), name)
