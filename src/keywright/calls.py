"""The package's own functions, which keep their model loaded between calls."""

import threading
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, Unpack, overload

from keywright.engines.defaults import default_model
from keywright.errors import InputError
from keywright.options import AidCall, CheckCall, FitCall, Keywords, ModelOptions, StoryCall, SummaryCall, WriteCall
from keywright.rules.result import Result, Verdict
from keywright.rules.study_aids import StudyAids
from keywright.writer import Writer

_kept_writer = lru_cache(maxsize=2)(Writer)
_keeping = threading.Lock()  # or two threads might each make a writer, and load its model


@overload
def story(keywords: Keywords = (), *, n: None = None, **options: Unpack[StoryCall]) -> Result: ...
@overload
def story(keywords: Keywords = (), *, n: int, **options: Unpack[StoryCall]) -> list[Result]: ...
def story(keywords: Keywords = (), **options: Any) -> Result | list[Result]:
    """Write a story: `story(["lighthouse@10", "violin@50"], words=(50, 54), seed=1)`. See `Writer` for options."""
    return shared_writer(options).story(keywords, **options)


@overload
def summarize(document: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[SummaryCall]) -> Result: ...
@overload
def summarize(document: str, keywords: Keywords = (), *, n: int, **options: Unpack[SummaryCall]) -> list[Result]: ...
def summarize(document: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
    """Summarize a document: `summarize(article, ["dog"], words=(40, 60))`."""
    return shared_writer(options).summarize(document, keywords, **options)


@overload
def write(prompt: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[WriteCall]) -> Result: ...
@overload
def write(prompt: str, keywords: Keywords = (), *, n: int, **options: Unpack[WriteCall]) -> list[Result]: ...
def write(prompt: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
    """Write to an instruction: `write("Describe a steel water bottle.", ["insulated@start"], avoid=["best"])`."""
    return shared_writer(options).write(prompt, keywords, **options)


@overload
def fit(text: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[FitCall]) -> Result: ...
@overload
def fit(text: str, keywords: Keywords = (), *, n: int, **options: Unpack[FitCall]) -> list[Result]: ...
def fit(text: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
    """Change a text as little as will meet the rules: `fit(draft, ["violin@50"], words=(50, 54))`."""
    return shared_writer(options).fit(text, keywords, **options)


def check(text: str, keywords: Keywords = (), **options: Unpack[CheckCall]) -> Verdict:
    """Judge any text by the rules. Needs no model, unless its sentences are to be tested against a `source`."""
    rest: dict[str, Any] = {**options}
    return shared_writer(rest).check(text, keywords, **rest)


def study_aids(results: Verdict | Iterable[Verdict], **options: Unpack[AidCall]) -> StudyAids:
    """A worksheet's glossary and questions: `study_aids(results, glossary=True, questions=3)`. See `Writer`."""
    rest: dict[str, Any] = {**options}
    return shared_writer(rest).study_aids(results, **rest)


def shared_writer(options: dict[str, Any]) -> Writer:
    """The writer that is kept for those of these options that choose a model, which are taken out of them."""
    chosen = {name: options.pop(name, None) for name in ModelOptions.__annotations__}
    for name, value in chosen.items():
        if not isinstance(value, Hashable):
            raise InputError(f"{name} must be a string, not {type(value).__name__}")
    if chosen["endpoint"] is None:
        if isinstance(chosen["model"], Writer):
            return chosen["model"]
        if chosen["model"] is None:
            chosen["model"] = default_model()
    with _keeping:
        return _kept_writer(**chosen)
