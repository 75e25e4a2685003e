"""A server that speaks OpenAI's chat protocol: where it is, how it is let in, and how much is asked of it."""

import math
import os
import re
from base64 import b64encode
from dataclasses import KW_ONLY, dataclass
from urllib.parse import unquote, urlsplit

from keywright.errors import InputError, ModelError

KEY_VARIABLE = "KEYWRIGHT_API_KEY"
_MOST_PARALLEL = 256
_VISIBLE_ASCII = re.compile("[!-~]*")


class EndpointError(ModelError):
    """The server is down, too slow or refusing. This is no one request's fault, and so it stops a batch."""


@dataclass(frozen=True, repr=False)
class Endpoint:
    """`parallel` calls run at once. Each may take `timeout` seconds, retries included, and a text `max_calls`."""

    url: str
    _: KW_ONLY
    parallel: int = 4
    timeout: float = 600
    max_calls: int = 1000

    def __post_init__(self) -> None:
        _check_url(self.url)
        if type(self.parallel) is not int or not 1 <= self.parallel <= _MOST_PARALLEL:
            raise InputError(f"parallel must be a whole number from 1 to {_MOST_PARALLEL}, not {self.parallel!r}")
        if type(self.max_calls) is not int or self.max_calls < 1:
            raise InputError(f"max_calls must be a whole number from 1, not {self.max_calls!r}")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < math.inf:
            raise InputError(f"timeout must be a number of seconds above 0, not {self.timeout!r}")
        self.authorization()

    def __repr__(self) -> str:
        return f"Endpoint({self.address!r})"

    @property
    def address(self) -> str:
        """The URL without a name and password, and with /v1 if it has no path."""
        parts = urlsplit(self.url.strip())
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    def authorization(self) -> str | None:
        """The value of that header."""
        key, login = _key(), self._login()
        if key and login:
            raise InputError(f"the endpoint's URL holds a login, and {KEY_VARIABLE} is set too; keep only one of them")
        if not _VISIBLE_ASCII.fullmatch(key):
            raise InputError(f"{KEY_VARIABLE} holds a space, or a character that no key has; set it to the key alone")
        return f"Bearer {key}" if key else f"Basic {b64encode(':'.join(login).encode()).decode()}" if login else None

    def redacted(self, message: str) -> str:
        """A server's own words may repeat what it was sent."""
        secrets = [(self.authorization() or "").partition(" ")[2], *self._login()]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***")
        return message

    def _login(self) -> tuple[str, ...]:
        parts = urlsplit(self.url.strip())
        return () if parts.username is None else (unquote(parts.username), unquote(parts.password or ""))


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _check_url(url: str) -> None:
    """No message repeats it, since it may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.path
    except (ValueError, AttributeError):
        is_sound = False
    if not is_sound or not _VISIBLE_ASCII.fullmatch(url.strip()):
        raise InputError("the endpoint must be an http or https URL, such as http://localhost:11434/v1")
    if parts.query or parts.fragment:
        raise InputError(f'the endpoint\'s URL must end before its "?" or "#"; a key belongs in {KEY_VARIABLE}')
