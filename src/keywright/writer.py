"""The writer. No model, and nothing heavy, is loaded until a request has been found sound."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

from keywright import plugins
from keywright.engines.remote.endpoint import Endpoint, EndpointError
from keywright.errors import InputError, KeywrightError
from keywright.files.styles import with_style_file
from keywright.loader import Loader
from keywright.options import AidOptions, CheckOptions, FitOptions, Keywords, Options, StoryOptions, SummaryOptions
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan, plan
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.result import Result, Step, Verdict
from keywright.rules.study_aids import StudyAids, Wanted
from keywright.rules.text import count_words, normalize
from keywright.stopping import checked_limit, taking_turn, within
from keywright.writing.fact_shares import refuse_too_few_facts

if TYPE_CHECKING:
    from keywright.engines.protocol import Card
    from keywright.writing.admission import Admission

Item = TypeVar("Item")
Asked = Plan | Request | Mapping[str, Any]

_LONGEST_TEXT = 3 * MAX_WORDS  # to fit, or to test against a source


class Writer:
    """Writes with one model, which is loaded at the first request and then kept.

    `model` is a Hub id, a folder, a GGUF file, or a loaded transformers model with its `tokenizer`, which is left as
    it is. `tuned=False` loads plain fp32 weights.

    It may also be a service's, such as "ollama:qwen3:8b", or a name that an `endpoint` knows, which is a URL or an
    `Endpoint`. `local_model` is then loaded only if a text of the server's cannot be fitted to the rules.

    The options of `story`, `summarize`, `write` and `fit` are a request's fields: `words`, `seed`, `avoid`, `ordered`
    and the rest. Each returns a `Result` or, given `n`, a list of them. `time_limit` is in seconds.

    Threads may share a writer. They take turns at a local model, and wait for an endpoint side by side.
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
        self._loader = Loader(model, tokenizer, device, tuned, endpoint, local_model)
        self._lock = threading.RLock()
        self.model_name = self._loader.name
        self.is_local = self._loader.is_local  # whether the model runs on this machine
        self.parallel = self._loader.parallel  # an endpoint's calls at once, or else 1

    @overload
    def story(self, keywords: Keywords = (), *, n: None = None, **options: Unpack[StoryOptions]) -> Result: ...
    @overload
    def story(self, keywords: Keywords = (), *, n: int, **options: Unpack[StoryOptions]) -> list[Result]: ...
    def story(self, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return self._answer({"prompt": options.pop("about", None), **options, "task": "story", "keywords": keywords})

    @overload
    def summarize(
        self, document: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[SummaryOptions]
    ) -> Result: ...
    @overload
    def summarize(
        self, document: str, keywords: Keywords = (), *, n: int, **options: Unpack[SummaryOptions]
    ) -> list[Result]: ...
    def summarize(self, document: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return self._answer({**options, "task": "summary", "document": document, "keywords": keywords})

    @overload
    def write(self, prompt: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[Options]) -> Result: ...
    @overload
    def write(self, prompt: str, keywords: Keywords = (), *, n: int, **options: Unpack[Options]) -> list[Result]: ...
    def write(self, prompt: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return self._answer({**options, "task": "text", "prompt": prompt, "keywords": keywords})

    @overload
    def fit(self, text: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[FitOptions]) -> Result: ...
    @overload
    def fit(self, text: str, keywords: Keywords = (), *, n: int, **options: Unpack[FitOptions]) -> list[Result]: ...
    def fit(self, text: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return self._answer({**options, "task": "fit", "text": text, "keywords": keywords})

    def check(self, text: str, keywords: Keywords = (), **options: Unpack[CheckOptions]) -> Verdict:
        """Judge any text by the rules. Only a `source`, against which each sentence is tested, needs the model."""
        source, limit = options.pop("source", None), checked_limit(options.pop("time_limit", None))
        if not isinstance(text, str):
            raise InputError(f"the text to check must be a string, not {type(text).__name__}")
        if source is not None and options.get("facts") is not None:
            raise InputError("a text is tested against one source; give source or facts, not both")
        record = with_style_file({**options, "keywords": keywords})
        request = parse_request(record if source is None else record | {"facts": source})
        verdict = Rules(request).check(text, is_own=True)
        if request.source is None or request.allow_new:
            return verdict
        _check_size(text, "test against a source")
        from keywright.writing.claims import Tester, claim_faults
        from keywright.writing.jobs import run_alone

        with within(limit), self._turn():
            team = self._loader.team(request)
            claims = run_alone(Tester(team.tester(), request.source, request, lambda: None).claims(text))
        return replace(verdict, claims=claims, faults=verdict.faults + claim_faults(text, claims))

    def study_aids(self, results: Verdict | Iterable[Verdict], **options: Unpack[AidOptions]) -> StudyAids:
        """A `glossary`, and up to this many `questions` on each text, for `render`.

        `glossary` is True, or the definitions that you have; the model writes the rest. An option such as `level` says
        who will read them. `progress` is called often, and may raise to abandon the work.
        """
        progress, time_limit = options.pop("progress", None) or (lambda: None), options.pop("time_limit", None)
        glossary, questions = options.pop("glossary", None), options.pop("questions", None)
        wanted = Wanted.of(results, glossary, questions, with_style_file(options))
        if not wanted.needs_model:
            return StudyAids(wanted.glossary)
        from keywright.writing.jobs import run_alone
        from keywright.writing.study_aids import AidWriter

        with within(time_limit), self._turn():
            team = self._loader.team(wanted.reader)
            responder = team.responder() if team.can_test() else None
            return run_alone(AidWriter(responder or team.tester(), wanted, progress).write())

    def rewordings(self, request: Asked, offset: int) -> list[str]:
        """The `text` of a fit with the sentence at this character in other words, in ways that keep every rule."""
        planned = checked_plan(request)
        from keywright.writing.jobs import run_alone
        from keywright.writing.rewording import rewordings

        with self._turn():
            return run_alone(rewordings(planned, self._loader.team(planned.request), offset))

    def run(self, request: Asked, progress: Callable[[Step], None] | None = None) -> Iterator[Result]:
        """Check a request record at once, then yield its drafts as they are written.

        `progress` is called at each step of the writing. If it raises, the work is abandoned.
        """
        planned = self._servable(request)
        with self._turn():
            return self._in_turns(self._drafts(planned, progress))

    def run_many(
        self, requests: Iterable[Asked], together: int | None = None, progress: Callable[[Step], None] | None = None
    ) -> Iterator[list[Result] | KeywrightError]:
        """Each request's drafts or its error, in order. Up to `together` requests share each forward pass.

        By default that is 8, or fewer long ones on a local model, or an endpoint's `parallel` if it is more. Requests
        are read as they are needed. A model that cannot be loaded, or an endpoint that fails, is no one request's
        fault, and raises. `progress` is as for `run`.
        """
        if together is not None and not (isinstance(together, int) and together >= 1):
            raise InputError(f"together must be at least 1, not {together!r}")
        from keywright.writing.admission import Admission
        from keywright.writing.jobs import run_together

        admission = None if together else Admission()
        jobs = (self._job(request, progress, admission) for request in requests)
        return _until_outage(self._in_turns(run_together(jobs, self._loader.most_together(together))))

    def load(self) -> "Card":
        """Load the model now, and say what it is. Of an endpoint's, only the name is known."""
        with self._turn():
            return self._loader.card()

    def _job(self, request: Asked, progress: Callable[[Step], None] | None, admission: "Admission | None") -> Any:
        try:
            planned = self._servable(request)
        except KeywrightError as error:
            return error
        from keywright.writing.methods import all_drafts

        team = self._loader.team(planned.request).ready_for(planned)
        job = all_drafts(planned, team, progress)
        return admission.in_turn(job, planned.request) if admission and not team.remote else job

    def _servable(self, request: Asked) -> Plan:
        planned = checked_plan(request)
        self._loader.check_can_serve(planned.request)
        return planned

    def _answer(self, record: dict[str, Any]) -> Result | list[Result]:
        with within(record.pop("time_limit", None)):
            planned = self._servable(with_style_file(record))
            with self._turn():
                results = list(self._drafts(planned, None))
        return results if planned.request.n else results[0]

    def _drafts(self, planned: Plan, progress: Callable[[Step], None] | None) -> Iterator[Result]:
        from keywright.writing.jobs import run_alone
        from keywright.writing.methods import draft_jobs

        return map(run_alone, draft_jobs(planned, self._loader.team(planned.request).ready_for(planned), progress))

    def _turn(self) -> AbstractContextManager[None]:
        return taking_turn(self._lock)

    def _in_turns(self, items: Iterator[Item]) -> Iterator[Item]:
        """Each is made in a turn of its own, so that an iterator that is laid aside holds up no other thread."""

        def following() -> Item | None:
            with self._turn():
                return next(items, None)

        return iter(following, None)


def _until_outage(outcomes: Iterator[Any]) -> Iterator[Any]:
    for outcome in outcomes:
        if isinstance(outcome, EndpointError):
            raise outcome
        yield outcome


def checked_plan(asked: Asked) -> Plan:
    """All that can be settled, and refused, before a model loads."""
    if isinstance(asked, Request):  # which may have been built by hand
        asked = asked.to_dict()
    request = asked.request if isinstance(asked, Plan) else parse_request(asked)
    if request.text is not None:
        _check_size(request.text, "fit")
        if request.method != "guided":
            raise InputError(f'the method "{request.method}" enforces nothing, and so cannot fit a text; leave it out')
    if method := plugins.find("method", request.method):
        method.check(request)
    refuse_too_few_facts(request)
    planned = asked if isinstance(asked, Plan) else plan(request)
    if request.text is not None and planned.rules.avoided_spans(normalize(request.text)):
        from keywright.rules.manuscript import Manuscript

        Manuscript(planned).refuse_locked_words()
    return planned


def _check_size(text: str, purpose: str) -> None:
    if (words := count_words(text)) > _LONGEST_TEXT:
        raise InputError(f"the text to {purpose} has {words:,} words, and the limit is {_LONGEST_TEXT:,}; split it")
