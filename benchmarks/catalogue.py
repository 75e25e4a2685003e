"""Keywright's own time and memory in filling a large shop export through a mock endpoint, with a kill -9 halfway.

python benchmarks/catalogue.py [--rows 2000 20000] [--parallel 32]

The time is the CPU time of the Keywright processes, start-ups included; the mock's is not counted. Needs POSIX.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HEADER = ["Handle", "Title", "Body (HTML)", "Tags", "Variant SKU", "Variant Price", *(f"Other {n}" for n in range(42))]
BODY = HEADER.index("Body (HTML)")
FLAGS = ["--into", "Body (HTML)", "--facts", "{Title}. {Body (HTML)}", "--keywords", "{Tags}", "--words", "15-45"]


def rows(count: int) -> Iterator[list[str]]:
    for n in range(count):
        body = f"<p>An insulated steel bottle with a lid.</p>\n<ul>\n<li>{n} ml</li>\n<li>Hand wash only</li>\n</ul>"
        yield [f"bottle-{n}", f"Bottle {n}", body, "insulated, steel", f"{n:06}", "19.90", *["true", "", ""] * 14]


def text(number: int) -> str:
    return f"This insulated bottle is made of steel and has a lid. It holds {number} ml. It is hand wash only."


class Mock(ThreadingHTTPServer):
    """Drafts each row's text, and says that the facts support it."""

    request_queue_size = 256

    def __init__(self, kill_after: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.drafts = Counter[int]()
        self.kill_after, self.halfway = kill_after, threading.Event()

    def answer(self, asked: str) -> str:
        if "Does the source support" in asked:
            return "1 Yes\n2 Yes\n3 Yes"
        number = int(re.findall(r"Bottle (\d+)", asked)[0])
        self.drafts[number] += 1
        if number == self.kill_after:
            self.halfway.set()
        return text(number)

    def handle_error(self, *_: object) -> None:
        pass  # the kill cuts calls off


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mock

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": self.server.answer(body["messages"][-1]["content"])}
        reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


def finished(journal: Path) -> set[int]:
    """The products whose texts are on the disk."""
    lines = (line for line in journal.read_text().splitlines(keepends=True) if line.endswith("\n"))
    return {int(found[1]) for line in lines if (found := re.search(r"It holds (\d+) ml", line))}


def measure(folder: Path, count: int, parallel: int) -> None:
    export, filled = folder / f"export-{count}.csv", folder / f"filled-{count}.csv"
    with export.open("w", newline="") as file:
        csv.writer(file).writerow(HEADER)
        csv.writer(file).writerows(rows(count))
    with Mock(kill_after=count // 2) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        model = ["--endpoint", f"http://127.0.0.1:{mock.server_port}/v1", "-m", "mock", "--parallel", str(parallel)]
        command = [sys.executable, "-m", "keywright", "batch", export, "-o", filled, *FLAGS, *model]
        first = subprocess.Popen(command)
        threading.Thread(target=lambda: mock.halfway.wait() and first.kill(), daemon=True).start()
        usages = [os.wait4(first.pid, 0)[2]]
        before_kill = finished(Path(f"{filled}.journal"))
        usages.append(os.wait4(subprocess.Popen(command).pid, 0)[2])
        mock.shutdown()

    with filled.open(newline="") as file:
        expected = ([*row[:BODY], f"<p>{text(n)}</p>", *row[BODY + 1 :]] for n, row in enumerate(rows(count)))
        next(written := csv.reader(file))
        right = sum(row == wanted for row, wanted in zip(written, expected, strict=True))
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    megabytes = max(usage.ru_maxrss for usage in usages) / (2**20 if sys.platform == "darwin" else 2**10)
    again = {number for number, drafts in mock.drafts.items() if drafts > 1}
    print(
        f"{count:,} rows: {right:,} right in every cell; {1000 * seconds / count:.1f} ms of CPU a row; "
        f"peak {megabytes:.0f} MB. Killed with {len(before_kill):,} finished, of which {len(again & before_kill)} "
        f"were asked for again, as were {len(again - before_kill)} under way.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, 20_000])
    parser.add_argument("--parallel", type=int, default=32)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for count in args.rows:
            measure(Path(folder), count, args.parallel)


if __name__ == "__main__":
    main()
