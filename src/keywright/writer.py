"""The public calls. No model, and nothing heavy, is loaded until a request has been found sound."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from keywright import plugins
from keywright.engines.defaults import DEFAULT_MODEL, default_model, named_tester
from keywright.engines.gguf.locating import is_gguf
from keywright.engines.remote.endpoint import Endpoint, EndpointError
from keywright.errors import InputError, KeywrightError, ModelError
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan, plan
from keywright.rules.request import MAX_WORDS, Keyword, Request
from keywright.rules.result import Result, Step, Verdict
from keywright.rules.text import count_words

if TYPE_CHECKING:
    from keywright.engines.protocol import Card, Engine
    from keywright.engines.remote.client import Client
    from keywright.writing.team import Team

Keywords = Sequence[str | Mapping[str, Any] | Keyword]
Asked = Plan | Request | Mapping[str, Any]

_LONGEST_TEXT = 3 * MAX_WORDS  # to fit, or to test against a source

_log = logging.getLogger(__name__)


class Writer:
    """Writes with one model, which is loaded at the first request and then kept.

    `model` is a Hub id, a folder, a GGUF file, or a loaded transformers model with its `tokenizer`, which is left as
    it is. `tuned=False` loads plain fp32 weights.

    With an `endpoint`, which is a URL or an `Endpoint`, `model` is a name that the server knows. `local_model` is
    then loaded only if a text of the server's cannot be fitted to the rules.

    The options of `story`, `summarize`, `write` and `fit` are a request's fields: `words`, `seed`, `avoid`, `ordered`
    and the rest. Each returns a `Result` or, given `n`, a list of them.
    """

    def __init__(
        self,
        model: Any = None,
        tokenizer: Any = None,
        *,
        device: str | None = None,
        tuned: bool = True,
        endpoint: str | Endpoint | None = None,
        local_model: Any = None,
    ) -> None:
        self._endpoint = endpoint if isinstance(endpoint, Endpoint | None) else Endpoint(endpoint)
        served = None
        if self._endpoint:
            if not isinstance(model, str) or not model.strip():
                raise InputError("an endpoint needs the name of one of its models; give it with --model NAME")
            served, model = model, local_model
        elif local_model is not None:
            raise InputError("a local model is named only beside an endpoint; without one, use --model")
        if isinstance(model, str) and "://" in model:
            raise InputError("a URL is not a model; give a server's as --endpoint URL --model NAME")
        model = default_model() if model is None else os.fspath(model) if isinstance(model, os.PathLike) else model
        if isinstance(model, str):
            if tokenizer is not None:
                raise InputError("a model given by name brings its own tokenizer; pass one only with a loaded model")
        elif tokenizer is None:
            raise InputError("a loaded model needs its tokenizer: Writer(model, tokenizer)")
        elif device is not None:
            raise InputError("a loaded model stays where it is; move it with model.to(device) first")
        own_name = model if isinstance(model, str) else model.name_or_path or type(model).__name__
        self.model_name: str = served or own_name
        self._model, self._tokenizer = model, tokenizer
        self._device, self._tuned = device, tuned
        self._engines: dict[tuple[Any, bool], Engine] = {}

    def story(self, keywords: Keywords = (), *, about: str | None = None, **options: Any) -> Any:
        return self._answer({"prompt": about, **options, "task": "story", "keywords": keywords})

    def summarize(self, document: str, keywords: Keywords = (), **options: Any) -> Any:
        return self._answer({**options, "task": "summary", "document": document, "keywords": keywords})

    def write(self, prompt: str, keywords: Keywords = (), **options: Any) -> Any:
        return self._answer({**options, "task": "text", "prompt": prompt, "keywords": keywords})

    def fit(self, text: str, keywords: Keywords = (), **options: Any) -> Any:
        return self._answer({**options, "task": "fit", "text": text, "keywords": keywords})

    def check(self, text: str, keywords: Keywords = (), *, source: str | None = None, **options: Any) -> Verdict:
        """Judge any text by the rules. Only a `source`, against which each sentence is tested, needs the model."""
        if not isinstance(text, str):
            raise InputError(f"the text to check must be a string, not {type(text).__name__}")
        request = parse_request({**options, **({} if source is None else {"facts": source}), "keywords": keywords})
        verdict = Rules(request).check(text)
        if request.source is None or request.allow_new:
            return verdict
        _check_size(text, "test against a source")
        from keywright.writing.claims import Tester, claim_faults
        from keywright.writing.jobs import run_alone

        team = self._team(request)
        claims = run_alone(Tester(team.tester(), request.source, lambda: None).claims(text))
        if team.remote and team.remote.take_usage()["unusable"]:
            raise ModelError(f'"{team.name}" answered neither Yes nor No about a sentence; choose another model')
        return replace(verdict, claims=claims, faults=verdict.faults + claim_faults(text, claims))

    def rewordings(self, request: Asked, offset: int) -> list[str]:
        """The `text` of a fit with the sentence at this character in other words, in ways that keep every rule."""
        planned = _planned(request)
        from keywright.writing.jobs import run_alone
        from keywright.writing.rewording import rewordings

        return run_alone(rewordings(planned, self._team(planned.request), offset))

    def run(self, request: Asked, progress: Callable[[Step], None] | None = None) -> Iterator[Result]:
        """Check a request record at once, then yield its drafts as they are written.

        `progress` is called at each step of the writing. If it raises, the work is abandoned.
        """
        planned = self._servable(request)
        from keywright.writing.jobs import run_alone
        from keywright.writing.methods import draft_jobs

        return map(run_alone, draft_jobs(planned, self._ready_team(planned), progress))

    def run_many(self, requests: Iterable[Asked], together: int = 8) -> Iterator[list[Result] | KeywrightError]:
        """Each request's drafts or its error, in order. Up to `together` requests share each forward pass.

        Requests are read as they are needed. A model that cannot be loaded, or an endpoint that fails, is no one
        request's fault, and raises.
        """
        if together < 1:
            raise InputError(f"together must be at least 1, not {together}")
        from keywright.writing.jobs import run_together

        if not self._endpoint and is_gguf(self._model):
            together = 1  # one request's candidates fill llama.cpp's cache, and its passes
        return _until_outage(run_together(map(self._job, requests), together))

    def load(self) -> "Card":
        """Load the model now, and say what it is. Of an endpoint's, only the name is known."""
        if self._endpoint:
            from keywright.engines.protocol import Card

            return Card(self.model_name, None, "endpoint", "unknown", window=0, parameters=0, chats=True)
        return self._engine(self._model, self._tuned).card

    def _job(self, request: Asked) -> Any:
        try:
            planned = self._servable(request)
        except KeywrightError as error:
            return error
        from keywright.writing.methods import all_drafts

        return all_drafts(planned, self._ready_team(planned))

    def _servable(self, request: Asked) -> Plan:
        planned = _planned(request)
        if self._endpoint and (method := planned.request.method) != "guided":
            raise InputError(f'the method "{method}" needs a local model; leave out --method or --endpoint')
        if planned.request.method == "pplm" and is_gguf(self._model):
            raise InputError(
                'the method "pplm" needs gradients, which a GGUF model does not give; choose another model'
            )
        return planned

    def _ready_team(self, planned: Plan) -> "Team":
        """With the models that the request is sure to need loaded."""
        request, team = planned.request, self._team(planned.request)
        if request.source and request.method == "guided" and not request.allow_new:
            team.tester()
        if not team.remote and (request.text is None or not planned.check(request.text).satisfied):
            team.engine()
        return team

    def _team(self, request: Request) -> "Team":
        from keywright.writing.remote import RemoteAssistant
        from keywright.writing.team import Team

        if self._endpoint:
            return Team(self.model_name, self._net, self._tester, bool(named_tester()), RemoteAssistant(self._client))
        tuned = self._tuned and request.method != "pplm"  # packed weights pass no gradient
        return Team(self.model_name, lambda: self._engine(self._model, tuned), self._tester, bool(named_tester()))

    @cached_property
    def _client(self) -> "Client":
        from keywright.engines.remote.client import Client

        assert self._endpoint is not None
        return Client(self._endpoint, self.model_name)

    def _net(self) -> "Engine":
        need = f'no text by "{self.model_name}" could be fitted to the rules'
        if all(model != self._model for model, _ in self._engines):
            _log.warning("%s; loading the local model to finish it", need)
        try:
            return self._engine(self._model, self._tuned)
        except KeywrightError as error:
            raise ModelError(
                f"{need}, and the local model that would finish it could not be loaded: {error}. "
                "Name another with --local-model, or loosen the rules"
            ) from error

    def _tester(self) -> "Engine":
        name = named_tester() or DEFAULT_MODEL
        try:
            engine = self._engine(name, tuned=True)
            if not engine.card.chats:
                raise ModelError(f'"{name}" has no chat template')
        except KeywrightError as error:
            raise ModelError(
                f"the model that tests sentences against their source could not be loaded: {error}. "
                "Name another in KEYWRIGHT_TESTER, or go without the test by setting allow_new (--allow-new)"
            ) from error
        return engine

    def _engine(self, model: Any, tuned: bool) -> "Engine":
        key = model, tuned or not isinstance(model, str)
        if key not in self._engines:
            from keywright.engines.opening import open_engine

            self._engines[key] = open_engine(model, self._tokenizer, self._device, tuned)
        if begin_request := getattr(self._engines[key], "begin_request", None):
            begin_request()
        return self._engines[key]

    def _answer(self, record: Mapping[str, Any]) -> Result | list[Result]:
        request = parse_request(record)
        results = list(self.run(request))
        return results if request.n else results[0]


def story(keywords: Keywords = (), **options: Any) -> Any:
    """Write a story: `story(["lighthouse@10", "violin@50"], words=(50, 54), seed=1)`. See `Writer` for options."""
    return shared_writer(options).story(keywords, **options)


def summarize(document: str, keywords: Keywords = (), **options: Any) -> Any:
    """Summarize a document: `summarize(article, ["miracle dog@start"], words=50)`."""
    return shared_writer(options).summarize(document, keywords, **options)


def write(prompt: str, keywords: Keywords = (), **options: Any) -> Any:
    """Write to an instruction: `write("Describe a steel water bottle.", ["insulated@start"], avoid=["best"])`."""
    return shared_writer(options).write(prompt, keywords, **options)


def fit(text: str, keywords: Keywords = (), **options: Any) -> Any:
    """Change a text as little as will meet the rules: `fit(draft, ["violin@50"], words=(50, 54))`."""
    return shared_writer(options).fit(text, keywords, **options)


def check(text: str, keywords: Keywords = (), **options: Any) -> Verdict:
    """Judge any text by the rules. Needs no model, unless its sentences are to be tested against a `source`."""
    return shared_writer(options).check(text, keywords, **options)


def shared_writer(options: dict[str, Any]) -> Writer:
    """The writer that is kept for those of these options that choose a model, which are taken out of them."""
    model, device, endpoint, local = (
        options.pop(name, None) for name in ("model", "device", "endpoint", "local_model")
    )
    if isinstance(model, Writer) and endpoint is None:
        return model
    return _kept_writer(default_model() if model is None and endpoint is None else model, device, endpoint, local)


@lru_cache(maxsize=2)
def _kept_writer(model: Any, device: str | None, endpoint: str | Endpoint | None, local_model: Any) -> Writer:
    return Writer(model, device=device, endpoint=endpoint, local_model=local_model)


def _until_outage(outcomes: Iterator[Any]) -> Iterator[Any]:
    for outcome in outcomes:
        if isinstance(outcome, EndpointError):
            raise outcome
        yield outcome


def _planned(asked: Asked) -> Plan:
    """All that can be settled, and refused, before a model loads."""
    request = (
        asked.request if isinstance(asked, Plan) else asked if isinstance(asked, Request) else parse_request(asked)
    )
    if request.text is not None:
        _check_size(request.text, "fit")
        if request.method != "guided":
            raise InputError(f'the method "{request.method}" enforces nothing, and so cannot fit a text; leave it out')
    if method := plugins.find("method", request.method):
        method.check(request)
    return asked if isinstance(asked, Plan) else plan(request)


def _check_size(text: str, purpose: str) -> None:
    if (words := count_words(text)) > _LONGEST_TEXT:
        raise InputError(f"the text to {purpose} has {words:,} words, and the limit is {_LONGEST_TEXT:,}; split it")
