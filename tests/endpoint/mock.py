"""An OpenAI-compatible server on loopback, whose answers a test scripts."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STORY = "Mara found a violin in the attic. She practised all winter. In spring she played it for her father."
KEYWORDS = ["violin@start", "father@end"]
WORDS = (15, 25)


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}})


def refusal(status, message, **details):
    return Raw({"error": {"message": message, **details}}, status, {"Retry-After-Ms": "1"})


class Mock(ThreadingHTTPServer):
    """`answer(body)` gives a reply's text, or a `Raw`. It may wait for `closing`, and so never answer."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda _: STORY
        self.bodies, self.headers = [], []
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(dict(self.headers))
        answer = self.server.answer(body) if self.path == "/v1/chat/completions" else Raw(b"no such page", 404)
        answer = completion(answer) if isinstance(answer, str) else answer
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                **answer.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mock_server():
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
