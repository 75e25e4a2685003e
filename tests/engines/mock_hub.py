"""As much of the Hugging Face Hub as its client needs to download a model, on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

_LISTING = re.compile(r"/api/models/(\w+/\w+)(?:/(revision|tree)/(\w+))?")
_FILE = re.compile(r"/(\w+/\w+)/resolve/(\w+)/(.+)")


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}  # by name; the last is `main`
        self.requests = []  # method, path and user agent
        self.on_weights = lambda: None  # is called when half of a weights file has been sent
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, name, folder, more=None):
        files = {file.name: file.read_bytes() for file in Path(folder).iterdir()} | (more or {})
        commit = _digest(repr(files).encode())
        self.commits.setdefault(name, {})[commit] = files
        return commit

    def sent(self):
        return [match[3] for method, path, _ in self.requests if method == "GET" and (match := _FILE.fullmatch(path))]

    def handle_error(self, *_):
        """A client may hang up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append((self.command, path, self.headers["User-Agent"]))
        listing, file = _LISTING.fullmatch(path), _FILE.fullmatch(path)
        name, revision = listing.group(1, 3) if listing else file.group(1, 2) if file else (None, None)
        if not (commits := self.server.commits.get(name)):
            return self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        commit = list(commits)[-1] if revision in (None, "main") else revision
        if not (files := commits.get(commit)):
            return self._send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        if file:
            return self._send(200, files[file[3]], {"X-Repo-Commit": commit, "ETag": _digest(files[file[3]])})
        tree = [{"type": "file", "path": own, "size": len(data), "oid": _digest(data)} for own, data in files.items()]
        return self._send(200, json.dumps(tree if listing[2] == "tree" else {"id": name, "sha": commit}).encode(), {})

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2])
            if self.path.endswith(".safetensors"):
                self.server.on_weights()
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


def _digest(data):
    return hashlib.sha1(data).hexdigest()
