import contextlib

import httpx
import pytest
from web.fakes import FakeWriter, serving


@pytest.fixture
def writer():
    return FakeWriter()


@pytest.fixture
def serve(writer):
    """Start a server for the fake writer, and return a client of it."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            address = stack.enter_context(serving(writer, **options))
            return stack.enter_context(httpx.Client(base_url=address, timeout=60, trust_env=False))

        yield start
        writer.may_load.set()
        writer.may_finish.set()


@pytest.fixture
def client(serve):
    return serve()
