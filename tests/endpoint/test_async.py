"""Async calls to an endpoint."""

import asyncio
import threading

import pytest
from endpoint.mock import KEYWORDS, STORY, WORDS

from keywright import AsyncWriter, Endpoint, TimeLimitError

PATIENCE = 60  # seconds, after which a test that hangs fails


def test_calls_wait_for_the_server_side_by_side(server):
    names, everyone = {"Ada", "Bo", "Cy"}, threading.Event()

    def answer(_):
        if all(name in str(server.bodies) for name in names):
            everyone.set()
        return STORY if everyone.wait(PATIENCE) else ""

    async def main():
        writer = AsyncWriter("big", endpoint=Endpoint(server.url, parallel=16))
        return await asyncio.gather(*(writer.story(KEYWORDS, words=WORDS, about=f"For {name}.") for name in names))

    server.answer = answer
    assert [result.text for result in asyncio.run(main())] == [STORY] * 3


def test_cancelling_hangs_up_on_the_server(server):
    asked = threading.Event()
    server.answer = lambda _: asked.set() or (server.closing.wait() and STORY)

    async def main():
        writer = AsyncWriter("big", endpoint=Endpoint(server.url, parallel=1))
        call = asyncio.create_task(writer.story(KEYWORDS, words=WORDS))
        assert await asyncio.to_thread(asked.wait, PATIENCE)
        call.cancel()
        server.answer = lambda _: STORY
        return await writer.story(KEYWORDS, words=WORDS, time_limit=PATIENCE)  # which needs the one slot

    assert asyncio.run(main()).text == STORY


def test_a_time_limit_hangs_up_too(server, remote):
    server.answer = lambda _: server.closing.wait() and STORY
    writer = remote(parallel=1)
    with pytest.raises(TimeLimitError) as kept:  # its traceback holds the job, which must have been closed
        writer.story(KEYWORDS, words=WORDS, time_limit=0.5)
    server.answer = lambda _: STORY
    assert writer.story(KEYWORDS, words=WORDS, time_limit=PATIENCE).text == STORY
    assert isinstance(kept.value, TimeoutError)
