"""Checking for the packages of an optional part, before any work is done."""

from importlib.util import find_spec

from keywright.errors import MissingExtraError


def require(purpose: str, *modules: str, extra: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise MissingExtraError(purpose, ", ".join(missing), extra)
