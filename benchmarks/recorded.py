"""Measure writing through an endpoint on recorded answers, from a model that is reached by hand or by another program.

python benchmarks/recorded.py REQUESTS.jsonl FOLDER

A loopback server saves each call as FOLDER/NAME.call, and waits for FOLDER/NAME.answer. A call that has been answered
before is answered at once, so a second run replays the first. The results go to FOLDER/results.jsonl.
"""

import argparse
import hashlib
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from keywright import Endpoint, KeywrightError, Writer


class Recorder(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder

    def answer(self, body: dict) -> str:
        asked = "\n\n".join(message["content"] for message in body["messages"])
        name = hashlib.sha256(f"{body.get('seed')} {asked}".encode()).hexdigest()[:8]
        call = self.folder / f"{name}.call"
        call.write_text(asked, encoding="utf-8")
        answer = call.with_suffix(".answer")
        while not (answer.exists() and time.time() - answer.stat().st_mtime > 1):  # it may be half written
            time.sleep(0.5)
        return answer.read_text(encoding="utf-8")


class Handler(BaseHTTPRequestHandler):
    server: Recorder

    def do_POST(self) -> None:
        content = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("requests", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    requests = [json.loads(line) for line in args.requests.read_text(encoding="utf-8").splitlines()]
    os.environ["KEYWRIGHT_MODEL"] = str(args.folder / "absent")  # so that no local model finishes a text
    server = Recorder(args.folder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = Endpoint(f"http://127.0.0.1:{server.server_port}/v1", parallel=len(requests), timeout=3600)
    outcomes = Writer("recorded", endpoint=endpoint).run_many(requests, together=len(requests))
    records = [
        {"id": request.get("id"), "error": str(own)} if isinstance(own, KeywrightError) else own[0].to_dict()
        for request, own in zip(requests, outcomes, strict=True)
    ]
    (args.folder / "results.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    calls = [record["usage"]["calls"] for record in records if "usage" in record]
    print(f"{len(calls)} of {len(requests)} finished; calls for a text: median {median(calls):g}, most {max(calls)}")


if __name__ == "__main__":
    main()
