"""The public calls. Torch is imported only once a request has been found sound."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from keywright.errors import InputError
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.request import Keyword, Request, Task
from keywright.rules.result import Result, Verdict

if TYPE_CHECKING:
    from keywright.models.model import Model

Keywords = Sequence[str | Mapping[str, Any] | Keyword]

DEFAULT_MODELS: dict[Task, str] = {
    "story": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "text": "HuggingFaceTB/SmolLM2-360M-Instruct",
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

    def run(self, request: Request | Mapping[str, Any]) -> Iterator[Result]:
        """Check a request record at once, then yield its drafts as they are written."""
        if not isinstance(request, Request):
            request = parse_request(request)
        lengths = plan(request)
        seed = secrets.randbelow(1_000_000) if request.seed is None else request.seed
        model = self.model_for(request.task)
        from keywright.decoding.methods import write_drafts

        return write_drafts(model, request, lengths, seed)

    def model_for(self, task: Task) -> "Model":
        source = DEFAULT_MODELS[task] if self._source is None else self._source
        if source not in self._models:
            from keywright.models.model import Model, load_model

            if isinstance(source, str):
                self._models[source] = load_model(source, self._device, self._tuned)
            else:
                self._models[source] = Model(source, self._tokenizer)
        return self._models[source]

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


@lru_cache(maxsize=2)
def _shared_writer(model: str | None, device: str | None) -> Writer:
    return Writer(model, device=device)
