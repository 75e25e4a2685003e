"""Open the writing page and its HTTP API.

keywright serve --open
KEYWRIGHT_TOKEN=... keywright serve --host 0.0.0.0 --port 8080
"""

import argparse
import os
import re
import sys
import threading
import webbrowser

from keywright.cli.model_options import add_model_flags, endpoint_from, writer_from
from keywright.cli.output import note
from keywright.engines.remote.services import service_of
from keywright.errors import InputError
from keywright.loopback import is_loopback


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=8000, metavar="N", help="0 takes any free port (default: 8000)")
    add("--open", action="store_true", help="open the page in a browser")
    add("--queue", type=int, default=8, metavar="N", help="how many requests may wait their turn (default: 8)")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs a token (default: 127.0.0.1)")
    add("--token", help="the secret that clients must send; setting KEYWRIGHT_TOKEN keeps it off the command line")
    add_model_flags(parser)


def run(args: argparse.Namespace) -> int:
    from keywright.web.app import create_app
    from keywright.web.desk import ModelFlags
    from keywright.web.server import Server, listen, page_address

    token = args.token or os.environ.get("KEYWRIGHT_TOKEN") or None
    if token is None and not is_loopback(args.host):
        raise InputError(
            f'other machines could reach "{args.host}", so it needs a token; '
            "set KEYWRIGHT_TOKEN to a long random secret, or leave out --host"
        )
    if token and not re.fullmatch("[!-~]+", token):
        raise InputError("the token must fit in a header; use ASCII letters, digits and punctuation, with no spaces")
    if not 0 <= args.port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {args.port}")
    if args.queue < 0:
        raise InputError(f"--queue must be 0 or more, not {args.queue}")

    endpoint = endpoint_from(args)
    # A service is named by the model's prefix, and its address would take the wrong key.
    url = None if endpoint is None or service_of(args.model) == endpoint.url else endpoint.shown
    flags = ModelFlags(args.model, args.device, url, args.local_model)
    app = create_app(writer_from(args), queue=args.queue, token=token, flags=flags)
    with listen(args.host, args.port) as listener:
        address = page_address(listener)
        note(f"The writing page is at {address} and its API at {address}docs. Ctrl-C stops it.")
        if args.open:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        sys.setswitchinterval(0.001)  # a keystroke's check takes the GIL from the writer many times, each after this
        Server(app).run([listener])
    return 0
