"""Loading a writer's models, each once and only when it is needed. A request's `Team` says what each does."""

import logging
import os
import threading
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from keywright.engines.defaults import DEFAULT_MODEL, default_local_model, default_model, named_tester
from keywright.engines.gguf.locating import is_gguf
from keywright.engines.remote.endpoint import Endpoint
from keywright.engines.remote.services import service_of
from keywright.errors import InputError, KeywrightError, ModelError, NoLocalModelError
from keywright.rules.languages import BUILT_IN, name_of
from keywright.rules.request import Request
from keywright.stopping import taking_turn, unstoppable

if TYPE_CHECKING:
    from keywright.engines.protocol import Card, Engine
    from keywright.engines.remote.client import Client
    from keywright.writing.team import Team

_log = logging.getLogger(__name__)
_loading = threading.RLock()  # transformers and the Hub's client change settings of the whole process while they load
_TOGETHER = 8  # requests


class Loader:
    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        device: str | None,
        tuned: bool,
        endpoint: str | Endpoint | None,
        local_model: Any,
    ) -> None:
        """The arguments are `Writer`'s."""
        if endpoint is None:
            model = default_model() if model is None else model
            endpoint = service_of(model)
        self._endpoint = endpoint if isinstance(endpoint, Endpoint | None) else Endpoint(endpoint)
        served = None
        if self._endpoint:
            if not isinstance(model, str) or not self._endpoint.served_name(model).strip():
                name = f"{self._endpoint.url}:NAME" if self._endpoint.service else "NAME"
                raise InputError(f"an endpoint needs the name of one of its models; give it with --model {name}")
            if service_of(local_model):
                raise InputError(f'"{local_model}" is not a local model; give --local-model a Hub id, folder or file')
            served, model = model, default_local_model() if local_model is None else local_model
        elif local_model is not None:
            raise InputError("a local model is named only beside an endpoint; without one, use --model")
        if isinstance(model, str) and "://" in model:
            raise InputError("a URL is not a model; give a server's as --endpoint URL --model NAME")
        model = os.fspath(model) if isinstance(model, os.PathLike) else model
        if isinstance(model, str):
            if tokenizer is not None:
                raise InputError("a model given by name brings its own tokenizer; pass one only with a loaded model")
        elif tokenizer is None:
            raise InputError("a loaded model needs its tokenizer: Writer(model, tokenizer)")
        elif device is not None:
            raise InputError("a loaded model stays where it is; move it with model.to(device) first")
        own_name = model if isinstance(model, str) else model.name_or_path or type(model).__name__
        self.name: str = served or own_name
        self.is_local = self._endpoint is None or self._endpoint.runs_here(self.name)
        self.parallel = self._endpoint.parallel if self._endpoint else 1
        self._may_download = local_model is not None
        self._model, self._tokenizer = model, tokenizer
        self._device, self._tuned = device, tuned
        self._engines: dict[tuple[Any, bool], Engine] = {}

    def card(self) -> "Card":
        if self._endpoint:
            from keywright.engines.protocol import Card

            self._endpoint.require_key()
            return Card(self.name, None, "endpoint", "unknown", window=0, parameters=0, chats=True)
        return self._engine(self._model, self._tuned).card

    def check_can_serve(self, request: Request) -> None:
        method = request.method
        if not (self._endpoint or self._knows(request.language_code)):
            raise InputError(
                f"the built-in model knows only {', '.join(BUILT_IN.values())}; for {name_of(request.language_code)}, "
                "use a larger model through an endpoint, as in --model ollama:NAME or --endpoint URL --model NAME"
            )
        if self._endpoint and method != "guided":
            raise InputError(f'the method "{method}" needs a local model; leave out --method, or give one as --model')
        if method == "pplm" and is_gguf(self._model):
            raise InputError('the method "pplm" needs gradients, which a GGUF model lacks; choose another model')

    def most_together(self, asked: int | None) -> int:
        """Unless told otherwise, enough requests to keep every one of an endpoint's calls busy."""
        asked = asked or max(_TOGETHER, self.parallel)
        # The candidates of more requests would push one another out of llama.cpp's cache.
        return min(asked, 4 if self._endpoint else 1) if is_gguf(self._model) else asked

    def team(self, request: Request) -> "Team":
        from keywright.writing.admission import most_parts
        from keywright.writing.remote import RemoteResponder
        from keywright.writing.team import Team

        together = self.most_together(None)
        if self._endpoint:
            finisher = partial(self._finisher, request.language_code)
            return Team(self.name, finisher, self._tester, RemoteResponder(self._client), together)
        tuned = self._tuned and request.method != "pplm"  # packed weights pass no gradient
        together = min(together, most_parts(request))
        return Team(self.name, lambda: self._engine(self._model, tuned), self._tester, together=together)

    @cached_property
    def _client(self) -> "Client":
        from keywright.engines.remote.client import Client

        assert self._endpoint is not None
        return Client(self._endpoint, self.name)

    @cached_property
    def _has_local_model(self) -> bool:
        from keywright.engines.presence import is_on_machine

        return self._may_download or is_on_machine(self._model)

    def _knows(self, language: str) -> bool:
        """Of another local model than the built-in one, nothing is known."""
        return language in BUILT_IN or self._model != DEFAULT_MODEL

    def _finisher(self, language: str) -> "Engine":
        if not self._knows(language):
            raise NoLocalModelError(
                f'no text by "{self.name}" could be fitted to the rules, and the built-in model does not know '
                f"{name_of(language)}; loosen the rules, or name a --local-model that does"
            )
        if not self._has_local_model:
            raise NoLocalModelError
        need = f'no text by "{self.name}" could be fitted to the rules'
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
            if service_of(name):
                raise ModelError(f'"{name}" is not a local model, and a service tests only when it is the --model')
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

            with taking_turn(_loading), unstoppable():  # the next call would only begin it again
                self._engines[key] = open_engine(model, self._tokenizer, self._device, tuned)
        if begin_request := getattr(self._engines[key], "begin_request", None):
            begin_request()
        return self._engines[key]
