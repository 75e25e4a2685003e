"""The options of the public calls, typed for editors and type checkers. `rules/request.py` says what each means."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict

from keywright.engines.remote.endpoint import Endpoint
from keywright.rules.request import Attribute, Effort, Form, Keyword, Level, Method, Task, Tense

if TYPE_CHECKING:
    from keywright.writer import Writer

Keywords = Sequence[str | Mapping[str, Any] | Keyword]
Phrases = list[str] | tuple[str, ...]  # a string would pass for a Sequence[str]


class Options(TypedDict, total=False):
    """Those that every call takes. None is the same as leaving one out."""

    words: int | str | tuple[int, int] | list[int] | None
    avoid: Phrases | None
    level: Level | int | None
    known: Phrases | None
    language: str | None
    tense: Tense | None
    inflect: bool | None
    any_case: bool | None
    ordered: bool | None
    begin: str | None
    end: str | None
    min_chars: int | None
    max_chars: int | None
    min_uses: int | None
    max_uses: int | None
    headline: bool | None
    items: int | None
    form: Form | None
    each: bool | None
    per_word: bool | None
    allow_obscene: bool | None
    facts: str | Sequence[str] | Mapping[str, Any] | None
    voice: str | None
    allow_new: bool | None
    unranked: bool | None
    seed: int | None
    method: Method | None
    effort: Effort | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    beams: int | None
    max_tokens: int | None
    attribute: Attribute | None
    step_size: float | None
    iterations: int | None
    kl_scale: float | None
    gamma: float | None
    fusion: float | None
    cache_window: int | None
    id: str | int | None
    reference: str | None
    style: str | PathLike[str] | Mapping[str, Any] | None  # saved fields, or their file
    time_limit: float | None  # seconds for the whole call


class SummaryOptions(Options, total=False):
    prompt: str | None


class StoryOptions(SummaryOptions, total=False):
    about: str | None  # another name for `prompt`


class FitOptions(SummaryOptions, total=False):
    document: str | None
    keep: Phrases | None


class CheckOptions(SummaryOptions, total=False):
    source: str | None


class AskOptions(StoryOptions, FitOptions, total=False):
    task: Task | None
    text: str | None
    n: int | None
    per_story: int | None


class AidOptions(Options, total=False):
    glossary: bool | Mapping[str, str] | None
    questions: int | None
    progress: Callable[[], None] | None


class ModelOptions(TypedDict, total=False):
    """What the package's own functions take besides, since they have no `Writer` to say it."""

    model: "str | PathLike[str] | Writer | None"
    device: str | None
    endpoint: str | Endpoint | None
    local_model: str | PathLike[str] | None


class WriteCall(Options, ModelOptions): ...


class SummaryCall(SummaryOptions, ModelOptions): ...


class StoryCall(StoryOptions, ModelOptions): ...


class FitCall(FitOptions, ModelOptions): ...


class CheckCall(CheckOptions, ModelOptions): ...


class AidCall(AidOptions, ModelOptions): ...
