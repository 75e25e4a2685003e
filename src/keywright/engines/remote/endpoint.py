"""A server that speaks OpenAI's chat protocol: where it is, how it is let in, and how much is asked of it."""

import math
import os
import re
from base64 import b64encode
from dataclasses import KW_ONLY, dataclass
from urllib.parse import SplitResult, unquote, urlsplit

from keywright.engines.remote.services import SERVICES, Service, service_url
from keywright.errors import InputError, ModelError
from keywright.loopback import is_loopback

KEY_VARIABLE = "KEYWRIGHT_API_KEY"
_MOST_PARALLEL = 256
_VISIBLE_ASCII = re.compile("[!-~]*")
_PLACEHOLDER = re.compile(r".{,5}|[A-Za-z]{,11}")  # as a key for a server that checks none: "x", "EMPTY", "ollama"
_OLLAMA_CLOUD = (":cloud", "-cloud")  # Ollama passes calls to these models on to its own service


class EndpointError(ModelError):
    """The server is down, too slow or refusing. This is no one request's fault, and so it stops a batch."""


@dataclass(frozen=True, repr=False)
class Endpoint:
    """`url` may also be the name of a service, such as "openai".

    `parallel` calls run at once. Each may take `timeout` seconds, retries included, and a text `max_calls`.
    """

    url: str
    _: KW_ONLY
    parallel: int = 4
    timeout: float = 600
    max_calls: int = 1000

    def __post_init__(self) -> None:
        self._check_url()
        if type(self.parallel) is not int or not 1 <= self.parallel <= _MOST_PARALLEL:
            raise InputError(f"parallel must be a whole number from 1 to {_MOST_PARALLEL}, not {self.parallel!r}")
        if type(self.max_calls) is not int or self.max_calls < 1:
            raise InputError(f"max_calls must be a whole number from 1, not {self.max_calls!r}")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < math.inf:
            raise InputError(f"timeout must be a number of seconds above 0, not {self.timeout!r}")
        self.authorization()

    def __repr__(self) -> str:
        return f"Endpoint({self.shown!r})"

    @property
    def service(self) -> Service | None:
        return SERVICES.get(self.url)

    @property
    def address(self) -> str:
        """The URL without a name and password, and with /v1 if it has no path."""
        parts = self._parts()
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    @property
    def shown(self) -> str:
        """What names this endpoint in a command, with no secret in it."""
        return self.url if self.service else self.address

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self._parts().hostname or "")

    @property
    def login(self) -> tuple[str, ...]:
        """The name and password in the URL, if it has them."""
        parts = self._parts()
        return () if parts.username is None else (unquote(parts.username), unquote(parts.password or ""))

    @property
    def key_variable(self) -> str:
        """A service is sent its own key and no other, and no other server is sent a service's."""
        names = self.service.key_variables if self.service else (KEY_VARIABLE,)
        return next((name for name in names if os.environ.get(name, "").strip()), names[0])

    def runs_here(self, model: str) -> bool:
        return self.is_loopback and not model.endswith(_OLLAMA_CLOUD)

    def served_name(self, model: str) -> str:
        """What the server itself calls a model."""
        return re.sub(f"(?i)^{self.url}:", "", model).strip() if self.service else model

    def require_key(self) -> None:
        if self.service and self.service.needs_key and not self.authorization():
            raise InputError(f"{self.url} needs your key; set {self.key_variable} to it")

    def authorization(self) -> str | None:
        """The value of that header."""
        variable, login = self.key_variable, self.login
        key = os.environ.get(variable, "").strip()
        if key and login:
            raise InputError(f"the endpoint's URL holds a login, and {variable} is set too; keep only one of them")
        if not _VISIBLE_ASCII.fullmatch(key):
            raise InputError(f"{variable} holds a space, or a character that no key has; set it to the key alone")
        return f"Bearer {key}" if key else f"Basic {b64encode(':'.join(login).encode()).decode()}" if login else None

    def redacted(self, words: str, is_prose: bool = False) -> str:
        """A server's own words may repeat what it was sent. In prose, a key that is a mere word is taken for one."""
        secrets = [(self.authorization() or "").partition(" ")[2], *self.login]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            if not (is_prose and _PLACEHOLDER.fullmatch(secret)):
                words = re.sub("".join(map(_however_escaped, secret)), "***", words)
        return words

    def _parts(self) -> SplitResult:
        return urlsplit(service_url(self.url) if self.service else self.url.strip())

    def _check_url(self) -> None:
        """No message repeats it, since it may hold a secret."""
        try:
            parts = self._parts()
            is_sound = (
                parts.scheme in ("http", "https")
                and parts.hostname
                and parts.port != 0
                and "@" not in parts.path
                and _VISIBLE_ASCII.fullmatch(parts.geturl() + self.url.strip())
            )
        except (ValueError, AttributeError, TypeError):
            is_sound = False
        if not is_sound and self.url == "ollama":
            raise InputError("OLLAMA_HOST must be a host, with its port if need be, such as localhost:11434")
        if not is_sound:
            raise InputError("the endpoint must be an http or https URL, such as http://localhost:11434/v1")
        if parts.query or parts.fragment:
            raise InputError(f'the endpoint\'s URL must end before its "?" or "#"; a key belongs in {KEY_VARIABLE}')


def _however_escaped(character: str) -> str:
    """A pattern for it as it is, or as JSON, JSON within JSON, a URL or HTML would write it."""
    code = ord(character)
    return rf"(?:\\{{,7}}(?:{re.escape(character)}|(?i:u{code:04x}))|(?i:%{code:02x}|&#x{code:x};)|&#{code};)"
