"""The responder that an endpoint makes."""

import time
from collections.abc import Hashable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Self

import numpy as np

from keywright.engines.remote.dialect import Call
from keywright.engines.remote.replies import Reply
from keywright.errors import ModelError
from keywright.stopping import stepping_aside
from keywright.writing.jobs import Job
from keywright.writing.responder import Conversation, Pulse
from keywright.writing.settings import Settings

if TYPE_CHECKING:
    from keywright.engines.remote.client import Client

_PULSE_SECONDS = 0.05


@dataclass
class Usage:
    calls: int = 0
    unusable: int = 0  # replies that were empty or cut off
    prompt_tokens: int = 0
    completion_tokens: int = 0


class RemoteResponder:
    """Serves one request."""

    def __init__(self, client: "Client") -> None:
        self.name = client.model
        self.is_capable = True  # a server's tokens cannot be guarded, so there is no other way to ask it
        self._client = client
        self._usage = Usage()

    def take_usage(self) -> dict[str, int]:
        """Since this was last called. The cap on calls starts again."""
        usage, self._usage = self._usage, Usage()
        return asdict(usage)

    def replies(
        self,
        conversations: Sequence[Conversation],
        count: int,
        most_tokens: int,
        settings: Settings,
        rng: np.random.Generator,
        pulse: Pulse,
    ) -> Job[list[list[str]]]:
        options = {"temperature": settings.temperature, "top_p": settings.top_p}
        options |= {"top_k": settings.top_k} if settings.top_k else {}
        count = count if settings.temperature else 1
        calls = [
            Call(conversation, most_tokens, options | {"seed": int(rng.integers(2**31))})
            for conversation in conversations
            for _ in range(count)
        ]
        texts = [reply.text if reply.is_whole else "" for reply in (yield from self._answers(calls, pulse))]
        self._usage.unusable += texts.count("")
        in_order = iter(texts)
        return [list(filter(None, islice(in_order, count))) for _ in conversations]

    def _answers(self, calls: Sequence[Call], pulse: Pulse) -> Job[list[Reply]]:
        usage, cap = self._usage, self._client.endpoint.max_calls
        if usage.calls + len(calls) > cap:
            raise ModelError(f'this text needs more than {cap:,} calls to "{self.name}"; allow more with --max-calls')
        futures = list(map(self._client.submit, calls))
        try:
            while waiting := [future for future in futures if not (future.done() and future.result())]:
                pulse()
                yield _Wait(waiting, time.monotonic() + _PULSE_SECONDS)
        finally:
            for future in futures:
                future.cancel()
        replies = [future.result() for future in futures]
        usage.calls += sum(reply.calls for reply in replies)
        usage.prompt_tokens += sum(reply.prompt_tokens for reply in replies)
        usage.completion_tokens += sum(reply.completion_tokens for reply in replies)
        return replies


@dataclass(frozen=True)
class _Wait:
    """Time that other jobs spend on a local model counts toward it."""

    futures: list[Future[Reply]]
    until: float

    @property
    def group(self) -> Hashable:
        return _Wait

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[None]:
        first = passes[0]
        with stepping_aside():
            wait(first.futures, max(first.until - time.monotonic(), 0), FIRST_EXCEPTION)
        return [None] * len(passes)
