"""Time limits, cancelling, and threads that share a writer."""

import asyncio
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from writing.babbler import Babbler

import keywright
from keywright import AsyncWriter, InputError, TimeLimitError

PATIENCE = 60  # seconds, after which a test that hangs fails
REQUEST = {"words": 12, "beams": 2, "seed": 1}


class Watched(Babbler):
    """Calls `at_pass` in each pass, and fails if two threads are in one."""

    def __init__(self, at_pass=lambda: None, **card):
        super().__init__(**card)
        self.at_pass, self._in_pass = at_pass, threading.Lock()

    def advance(self, extensions):
        assert self._in_pass.acquire(blocking=False)
        try:
            self.at_pass()
            return super().advance(extensions)
        finally:
            self._in_pass.release()


def held_at_first_pass():
    reached, may_go_on = threading.Event(), threading.Event()
    return Watched(lambda: reached.set() or may_go_on.wait(PATIENCE)), reached, may_go_on


@pytest.mark.parametrize(
    "call",
    [
        lambda writer, **limit: writer.story(["cat"], **REQUEST, **limit),
        lambda writer, **limit: writer.write("Go.", ["cat"], **REQUEST, **limit, n=2),
        lambda writer, **limit: keywright.stories(["cat", "dog"], 1, model=writer, **REQUEST, **limit),
    ],
)
@pytest.mark.parametrize("chats", [False, True])
def test_a_call_stops_at_its_time_limit_and_leaves_the_writer_sound(writer_of, monkeypatch, call, chats):
    engine = Babbler(chats=chats)
    monkeypatch.setattr("keywright.stopping.time", SimpleNamespace(monotonic=lambda: len(engine.passes)))
    writer = writer_of(engine)
    with pytest.raises(TimeLimitError, match="limit of 2 seconds") as failure:
        call(writer, time_limit=2)
    assert len(engine.passes) == 2
    assert str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)  # as a pool of processes would
    assert call(writer, time_limit=10**6) == call(writer)


@pytest.mark.parametrize("limit", [0, -1, "5", True, float("nan")])
def test_a_limit_that_is_no_time_is_refused(limit):
    for call in (keywright.fit, keywright.check, lambda *text, **limit: asyncio.run(AsyncWriter().fit(*text, **limit))):
        with pytest.raises(InputError, match="time_limit"):
            call("A cat.", time_limit=limit)


def test_threads_load_a_model_once_and_each_gets_what_it_would_alone(writer_of, loaded):
    name = writer_of(Watched(lambda: threading.Event().wait(0.0005))).model_name

    def story(seed):
        return keywright.story(["cat@50"], **REQUEST | {"seed": seed}, model=name, device="threads")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(story, range(4))) == list(map(story, range(4)))
    assert len(loaded) == 1


def test_a_wait_for_a_turn_counts_toward_the_limit_and_a_plain_check_has_none(writer_of):
    engine, reached, may_go_on = held_at_first_pass()
    writer = writer_of(engine)
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(writer.story, ["cat"], **REQUEST)
        assert reached.wait(PATIENCE)
        with pytest.raises(TimeLimitError):
            writer.story(["dog"], time_limit=0.01)
        assert writer.check("A cat.", ["cat"])
        may_go_on.set()
        assert first.result()


def test_an_iterator_that_is_laid_aside_holds_up_no_other_thread(writer_of):
    writer = writer_of(Babbler())
    drafts = writer.run({"keywords": ["cat"], "n": 2, **REQUEST})
    next(drafts)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(writer.story, ["dog"], **REQUEST, time_limit=PATIENCE).result()
        assert thread.submit(next, drafts).result().draft == 2


@pytest.mark.parametrize("ending", [asyncio.CancelledError, TimeLimitError])
def test_an_async_call_that_is_called_off_makes_no_further_pass(writer_of, ending):
    engine, reached, may_go_on = held_at_first_pass()
    writer = AsyncWriter(writer_of(engine).model_name)

    async def main():
        call = asyncio.create_task(
            writer.story(["cat"], **REQUEST, time_limit=0.5 if ending is TimeLimitError else None)
        )
        if ending is asyncio.CancelledError:
            assert await asyncio.to_thread(reached.wait, PATIENCE)
            call.cancel()
        with pytest.raises(ending):
            await call
        may_go_on.set()
        await asyncio.to_thread(writer.writer.load)  # whose turn comes once that call has stopped
        assert len(engine.passes) <= 1
        assert await writer.story(["cat"], **REQUEST) == writer.writer.story(["cat"], **REQUEST)

    asyncio.run(main())


def test_a_real_engine_stops_between_the_passes_of_one_step(tiny_folder, monkeypatch):
    """The method pplm writes a whole text in one step."""
    writer, ticks = keywright.Writer(tiny_folder), iter(range(10**6))
    request = {"method": "pplm", "attribute": "weighted", "iterations": 1, "max_tokens": 30, "seed": 1}
    whole = writer.story(["cat"], **request)
    monkeypatch.setattr("keywright.stopping.time", SimpleNamespace(monotonic=lambda: next(ticks)))
    with pytest.raises(TimeLimitError):
        writer.story(["cat"], **request, time_limit=6)
    assert writer.story(["cat"], **request) == whole
