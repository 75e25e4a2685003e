"""The writer's calls for asyncio."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar, Unpack, overload

from keywright.engines.remote.endpoint import Endpoint
from keywright.errors import TimeLimitError
from keywright.options import CheckOptions, FitOptions, Keywords, Options, StoryOptions, SummaryOptions
from keywright.rules.result import Result, Verdict
from keywright.stopping import checked_limit, stopping_when
from keywright.writer import Writer

_MOST_AT_ONCE = 64  # calls; further ones wait without a thread

Outcome = TypeVar("Outcome")


class AsyncWriter:
    """A `Writer`, with the same arguments, whose calls are awaited. Cancelling one stops its work at the next step."""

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
        self.writer = Writer(model, tokenizer, device=device, tuned=tuned, endpoint=endpoint, local_model=local_model)
        self._threads = ThreadPoolExecutor(_MOST_AT_ONCE, "keywright")  # asyncio's own few are needed by the program

    @overload
    async def story(self, keywords: Keywords = (), *, n: None = None, **options: Unpack[StoryOptions]) -> Result: ...
    @overload
    async def story(self, keywords: Keywords = (), *, n: int, **options: Unpack[StoryOptions]) -> list[Result]: ...
    async def story(self, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return await self._call(self.writer.story, keywords, **options)

    @overload
    async def summarize(
        self, document: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[SummaryOptions]
    ) -> Result: ...
    @overload
    async def summarize(
        self, document: str, keywords: Keywords = (), *, n: int, **options: Unpack[SummaryOptions]
    ) -> list[Result]: ...
    async def summarize(self, document: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return await self._call(self.writer.summarize, document, keywords, **options)

    @overload
    async def write(
        self, prompt: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[Options]
    ) -> Result: ...
    @overload
    async def write(
        self, prompt: str, keywords: Keywords = (), *, n: int, **options: Unpack[Options]
    ) -> list[Result]: ...
    async def write(self, prompt: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return await self._call(self.writer.write, prompt, keywords, **options)

    @overload
    async def fit(
        self, text: str, keywords: Keywords = (), *, n: None = None, **options: Unpack[FitOptions]
    ) -> Result: ...
    @overload
    async def fit(
        self, text: str, keywords: Keywords = (), *, n: int, **options: Unpack[FitOptions]
    ) -> list[Result]: ...
    async def fit(self, text: str, keywords: Keywords = (), **options: Any) -> Result | list[Result]:
        return await self._call(self.writer.fit, text, keywords, **options)

    async def check(self, text: str, keywords: Keywords = (), **options: Unpack[CheckOptions]) -> Verdict:
        return await self._call(self.writer.check, text, keywords, **options)

    async def _call(self, method: Callable[..., Outcome], /, *arguments: Any, **options: Any) -> Outcome:
        limit, is_over = checked_limit(options.pop("time_limit", None)), threading.Event()

        def work() -> Outcome:
            with stopping_when(is_over.is_set):
                return method(*arguments, **options)

        try:
            async with asyncio.timeout(limit):
                return await asyncio.wrap_future(self._threads.submit(copy_context().run, work))
        except TimeoutError:
            if limit is None:
                raise
            raise TimeLimitError(limit) from None
        finally:
            is_over.set()
