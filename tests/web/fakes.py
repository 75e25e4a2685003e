"""A writer that needs no model, and a real server on loopback to put it behind."""

import contextlib
import json
import socket
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import keywright
from keywright.errors import ModelError
from keywright.rules.changes import changes as changes_between
from keywright.rules.result import Claim, Result, Step
from keywright.rules.study_aids import Question, StudyAids
from keywright.rules.text import sentence_spans
from keywright.web.app import create_app
from keywright.web.judging import planned
from keywright.web.server import Server, listen, page_address

FILLER = "The sun went down and then all was still.".split()  # noqa: SIM905


class FakeWriter:
    """Lays one-word keywords among filler. Clear `may_load` or `may_finish` to hold it at that point.

    It fits a text by adding a sentence, rewords "sun" and "still", and finds no support for a dragon.
    """

    def __init__(self, name="fake"):
        self.model_name, self.is_local, self.parallel = name, True, 1
        self.may_load, self.may_finish = threading.Event(), threading.Event()
        self.may_load.set()
        self.may_finish.set()
        self.load_error = self.write_error = self.hold_after = None
        self.started, self.abandoned, self.tested, self.threads = [], [], [], set()

    def load(self):
        self.threads.add(threading.get_ident())
        self.may_load.wait(30)
        if self.load_error:
            raise self.load_error
        return SimpleNamespace(name=self.model_name)

    def run(self, plan, progress):
        request = plan.request
        self.threads.add(threading.get_ident())
        if len(self.started) == self.hold_after:
            self.may_finish.clear()
        self.started.append(request)
        if self.write_error:
            raise self.write_error
        for draft in range(1, (request.n or 1) + 1):
            text, changes = _fitted(plan) if request.task == "fit" else (_text(plan, draft), ())
            try:
                progress(Step(draft, text[: len(text) // 2], 0.5))
                while not self.may_finish.wait(0.02):
                    progress(Step(draft, text[: len(text) // 2], 0.5))
            except Exception:
                self.abandoned.append(request)
                raise
            yield Result(
                **vars(plan.check(text)) | {"claims": _claims(text, request.source)},
                seed=7 if request.seed is None else request.seed,
                model=self.model_name,
                revision=None,
                method=request.method,
                settings={},
                version="0",
                id=request.id,
                draft=draft if request.n else None,
                notes=(f"{self.model_name} read it all",) if request.document else (),
                changes=changes,
                written_by=(f"drafted by {self.model_name}",),
            )

    def run_many(self, requests, progress):
        for request in requests:
            try:
                yield list(self.run(planned(request), progress))
            except ModelError as error:
                yield error

    def rewordings(self, plan, offset):
        text = plan.request.text
        start, end = next(span for span in sentence_spans(text) if offset < span[1])
        others = (text[start:end].replace(*swap) for swap in (("sun", "moon"), ("still", "calm")))
        return [text[:start] + other + text[end:] for other in others if other != text[start:end]]

    def study_aids(self, texts, *, glossary, questions, progress, **rules):
        self.tested.append(rules)
        progress()
        defined = {word: own or "a thing" for word, own in (glossary or {}).items()}
        asked = [Question("What came first?", text.text.split()[0], at) for at, text in enumerate(texts)]
        return StudyAids(defined, tuple(asked if questions else ()), ("read them first",))

    def check(self, text, keywords=(), *, source, **options):
        self.tested.append(text)
        return replace(keywright.check(text, keywords, **options), claims=_claims(text, source))


def _text(plan, draft):
    total = plan.lengths[1]
    opening = (plan.request.begin or "").split()
    places = dict(enumerate(opening))
    for keyword in sorted(plan.request.keywords, key=lambda keyword: keyword.position is None):
        if keyword.text not in opening:
            first = -(-total * (keyword.position or (30,))[0] // 100)
            places[next(place for place in range(first, total) if place not in places)] = keyword.text
    words = [places.get(place, FILLER[(place + draft - 1) % len(FILLER)]) for place in range(total)]
    return " ".join(words).removesuffix(".") + "."


def _fitted(plan):
    text = plan.request.text
    for word in plan.request.avoid:
        text = text.replace(word, "thing")
    if missing := [keyword.text for keyword in plan.check(text).keywords if keyword.start is None]:
        text = f"{text} Then came the {' and '.join(missing)}."
    return text, changes_between(plan.request.text, text)


def _claims(text, source):
    def claim(start, end):
        words = set(text[start:end].split())
        best = max(sentence_spans(source), key=lambda span: len(words & set(source[slice(*span)].split())))
        supported = "dragon" not in text[start:end]
        return Claim(start, end, supported, float(supported), best, source[slice(*best)])

    return tuple(claim(*span) for span in sentence_spans(text)) if source else ()


@contextlib.contextmanager
def serving(writer, queue=8, port=0, **options):
    server = Server(create_app(writer, queue=queue, **options))
    server.config.timeout_graceful_shutdown = 1
    with listen("127.0.0.1", port) as listener:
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


def send_and_hold(client, path, record):
    """A connection that has sent its request, and can be dropped without reading the answer."""
    body = json.dumps(record).encode()
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    )
    return connection
