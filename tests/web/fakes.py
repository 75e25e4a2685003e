"""A writer that needs no model, and a real server on loopback to put it behind."""

import contextlib
import threading
import time
from itertools import pairwise
from types import SimpleNamespace

from keywright.rules.checking import Rules
from keywright.rules.planning import plan
from keywright.rules.result import Result, Step
from keywright.web.app import create_app
from keywright.web.server import Server, listen, page_address

FILLER = "the tide went out and then all was still".split()  # noqa: SIM905


class FakeWriter:
    """Lays one-word keywords among filler. Clear `may_load` or `may_finish` to hold it at that point."""

    def __init__(self, name="fake"):
        self.name = name
        self.may_load, self.may_finish = threading.Event(), threading.Event()
        self.may_load.set()
        self.may_finish.set()
        self.load_error = self.write_error = None
        self.started, self.abandoned, self.threads = [], [], set()

    def model_for(self, task):
        self.threads.add(threading.get_ident())
        self.may_load.wait(30)
        if self.load_error:
            raise self.load_error
        return SimpleNamespace(name=self.name)

    def run(self, request, progress):
        self.threads.add(threading.get_ident())
        self.started.append(request)
        if self.write_error:
            raise self.write_error
        for draft in range(1, (request.n or 1) + 1):
            text = _text(request, draft)
            try:
                progress(Step(draft, text[: len(text) // 2], 0.5))
                while not self.may_finish.wait(0.02):
                    progress(Step(draft, text[: len(text) // 2], 0.5))
            except Exception:
                self.abandoned.append(request)
                raise
            yield Result(
                **vars(Rules(request).check(text)),
                seed=7 if request.seed is None else request.seed,
                model=self.name,
                revision=None,
                method=request.method,
                settings={},
                version="0",
                id=request.id,
                draft=draft if request.n else None,
                notes=(f"{self.name} read it all",) if request.document else (),
            )


def _text(request, draft):
    total = plan(request).lengths[1]
    opening = (request.begin or "").split()
    places = dict(enumerate(opening))
    for keyword in sorted(request.keywords, key=lambda keyword: keyword.position is None):
        if keyword.text not in opening:
            first = -(-total * (keyword.position or (30,))[0] // 100)
            places[next(place for place in range(first, total) if place not in places)] = keyword.text
    words = [places.get(place, FILLER[(place + draft) % len(FILLER)]) for place in range(total)]
    stops = ["." * (word == "still" and after == "the") for word, after in pairwise(words)]
    return " ".join(word + stop for word, stop in zip(words, [*stops, "."], strict=True))


@contextlib.contextmanager
def serving(writer, queue=8, **options):
    server = Server(create_app(writer, queue=queue, **options))
    server.config.timeout_graceful_shutdown = 1
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield page_address(listener)
        finally:
            server.should_exit = True
            thread.join(30)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
