"""The optional packages that scoring needs."""

from importlib.util import find_spec

from keywright.errors import MissingExtraError


def require(purpose: str, *modules: str, extra: str = "evaluate") -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise MissingExtraError(purpose, ", ".join(missing), extra)
