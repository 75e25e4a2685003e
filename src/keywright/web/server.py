"""Listening for connections."""

import contextlib
import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from keywright.errors import InputError


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        # A forwarding header is the client's own word, so it must not decide who counts as local.
        super().__init__(uvicorn.Config(app, log_level="warning", proxy_headers=False, server_header=False, ws="none"))

    def capture_signals(self) -> contextlib.nullcontext[None]:  # type: ignore[override]
        """Ctrl-C ends this command at once, like the others; uvicorn would first wait for every draft."""
        return contextlib.nullcontext()


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            reason = os.strerror(error.errno).lower()
            raise InputError(f"cannot use port {port}: {reason}; choose another with --port") from None
        raise InputError(f'cannot listen on "{host}"; give --host one of this machine\'s own addresses') from None
    # asyncio sets this only on sockets of its own making. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def page_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
