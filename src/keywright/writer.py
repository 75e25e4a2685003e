"""The public calls. Torch is imported only once a request has been found sound."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from keywright.engines import bundled
from keywright.errors import InputError, KeywrightError
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.request import Keyword, Request, Task
from keywright.rules.result import Result, Step, Verdict
from keywright.writing.sharing import Job, run_together

if TYPE_CHECKING:
    from keywright.engines.pytorch.model import Model

Keywords = Sequence[str | Mapping[str, Any] | Keyword]

DEFAULT_MODELS: dict[Task, str] = {
    "story": bundled.NAME,
    "text": bundled.BASE_MODEL,
    "summary": "facebook/bart-large-cnn",
}


class Writer:
    """Writes with one model, which is loaded at the first request and then kept.

    `model` is a Hub id, a folder, or a loaded transformers model with its `tokenizer`, which is left as it is.
    Without one, each task uses its default. `tuned=False` loads plain fp32 weights.

    The options of `story`, `summarize` and `write` are a request's fields: `words`, `seed`, `avoid`, `ordered` and
    the rest. Each returns a `Result` or, given `n`, a list of them.
    """

    def __init__(
        self, model: Any = None, tokenizer: Any = None, *, device: str | None = None, tuned: bool = True
    ) -> None:
        self._source = os.fspath(model) if isinstance(model, os.PathLike) else model
        if isinstance(self._source, str | None):
            if tokenizer is not None:
                raise InputError("a model given by name brings its own tokenizer; pass one only with a loaded model")
        elif tokenizer is None:
            raise InputError("a loaded model needs its tokenizer: Writer(model, tokenizer)")
        elif device is not None:
            raise InputError("a loaded model stays where it is; move it with model.to(device) first")
        self._tokenizer = tokenizer
        self._device = device
        self._tuned = tuned
        self._models: dict[Any, Model] = {}

    def story(self, keywords: Keywords = (), *, about: str | None = None, **options: Any) -> Any:
        return self._answer({"prompt": about, **options, "task": "story", "keywords": keywords})

    def summarize(self, document: str, keywords: Keywords = (), **options: Any) -> Any:
        return self._answer({**options, "task": "summary", "document": document, "keywords": keywords})

    def write(self, prompt: str, keywords: Keywords = (), **options: Any) -> Any:
        return self._answer({**options, "task": "text", "prompt": prompt, "keywords": keywords})

    def run(
        self, request: Request | Mapping[str, Any], progress: Callable[[Step], None] | None = None
    ) -> Iterator[Result]:
        """Check a request record at once, then yield its drafts as they are written.

        `progress` is called at each step of the search. If it raises, the work is abandoned.
        """
        request, lengths, seed = _prepare(request)
        model = self._model(request, lengths)
        from keywright.writing.methods import write_drafts

        return write_drafts(model, request, lengths, seed, progress)

    def run_many(
        self, requests: Iterable[Request | Mapping[str, Any]], together: int = 8
    ) -> Iterator[list[Result] | KeywrightError]:
        """Each request's drafts or its error, in order. Up to `together` requests share each forward pass.

        Requests are read as they are needed. A model that cannot be loaded is no one request's fault, and raises.
        """
        if together < 1:
            raise InputError(f"together must be at least 1, not {together}")
        return run_together(map(self._job, requests), together)

    def model_for(self, task: Task) -> "Model":
        """The model for a usual request of this task."""
        return self._load(self._usual_source(task), self._tuned)

    def _job(self, request: Request | Mapping[str, Any]) -> Job[list[Result]] | KeywrightError:
        try:
            request, lengths, seed = _prepare(request)
        except KeywrightError as error:
            return error
        model = self._model(request, lengths)
        from keywright.writing.methods import all_drafts

        return all_drafts(model, request, lengths, seed)

    def _model(self, request: Request, lengths: tuple[int, int]) -> "Model":
        source = self._usual_source(request.task)
        if self._source is None and request.task == "story" and not bundled.suits(request, lengths):
            source = bundled.BASE_MODEL
        return self._load(source, self._tuned and request.method != "pplm")  # packed weights pass no gradient

    def _usual_source(self, task: Task) -> Any:
        return DEFAULT_MODELS[task] if self._source is None else self._source

    def _load(self, source: Any, tuned: bool) -> "Model":
        from keywright.engines.pytorch.model import Model, load_model

        key = (source, tuned) if isinstance(source, str) else source
        if key not in self._models:
            named = isinstance(source, str)
            self._models[key] = load_model(source, self._device, tuned) if named else Model(source, self._tokenizer)
        return self._models[key]

    def _answer(self, record: Mapping[str, Any]) -> Result | list[Result]:
        request = parse_request(record)
        results = list(self.run(request))
        return results if request.n else results[0]


def story(keywords: Keywords = (), *, model: str | None = None, device: str | None = None, **options: Any) -> Any:
    """Write a story: `story(["lighthouse@10", "violin@50"], words=(50, 54), seed=1)`. See `Writer` for options."""
    return _shared_writer(model, device).story(keywords, **options)


def summarize(
    document: str, keywords: Keywords = (), *, model: str | None = None, device: str | None = None, **options: Any
) -> Any:
    """Summarize a document: `summarize(article, ["miracle dog@start"], words=50)`."""
    return _shared_writer(model, device).summarize(document, keywords, **options)


def write(
    prompt: str, keywords: Keywords = (), *, model: str | None = None, device: str | None = None, **options: Any
) -> Any:
    """Write to an instruction: `write("Describe a steel water bottle.", ["insulated@start"], avoid=["best"])`."""
    return _shared_writer(model, device).write(prompt, keywords, **options)


def check(text: str, keywords: Keywords = (), **options: Any) -> Verdict:
    """Judge any text by the rules. Needs no model."""
    if not isinstance(text, str):
        raise InputError(f"the text to check must be a string, not {type(text).__name__}")
    return Rules(parse_request({**options, "keywords": keywords})).check(text)


def _prepare(request: Request | Mapping[str, Any]) -> tuple[Request, tuple[int, int], int]:
    """All that can be settled, and refused, before a model loads: the request, its lengths and its seed."""
    if not isinstance(request, Request):
        request = parse_request(request)
    lengths = plan(request).lengths
    if request.method == "pplm":
        from keywright.papers.pplm.settings import pplm_settings

        if pplm_settings(request, None).needs_synonyms:
            from keywright.keywords.synonyms import require_wordnet

            require_wordnet()
    return request, lengths, secrets.randbelow(1_000_000) if request.seed is None else request.seed


@lru_cache(maxsize=2)
def _shared_writer(model: str | None, device: str | None) -> Writer:
    return Writer(model, device=device)
