"""The services that a model's name can begin with, as in `ollama:qwen3:8b`."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Service:
    url: str
    key_variables: tuple[str, ...]  # the first that is set counts
    needs_key: bool = True
    lacking: tuple[str, ...] = ()  # what it is known to refuse, in the words of `dialect.py`


_OPEN_MODELS_ONLY = ("chat_template_kwargs", "top_k")
SERVICES = {
    "ollama": Service(f"http://127.0.0.1:{_OLLAMA_PORT}/v1", ("OLLAMA_API_KEY",), needs_key=False),
    "openai": Service("https://api.openai.com/v1", ("OPENAI_API_KEY",), lacking=(*_OPEN_MODELS_ONLY, "max_tokens")),
    "anthropic": Service("https://api.anthropic.com/v1", ("ANTHROPIC_API_KEY",), lacking=(*_OPEN_MODELS_ONLY, "top_p")),
    "gemini": Service(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        lacking=_OPEN_MODELS_ONLY,
    ),
    "openrouter": Service("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
}


def service_of(model: object) -> str | None:
    """The service that a model's name begins with, if any."""
    prefix, colon, _ = model.partition(":") if isinstance(model, str) else ("", "", "")
    return prefix.lower() if colon and prefix.lower() in SERVICES else None


def service_url(name: str) -> str:
    """Only Ollama can be moved, by the variable that its own commands read."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") if name == "ollama" else ""
    if not host:
        return SERVICES[name].url
    parts = urlsplit(host if "://" in host else f"http://{host}")
    place = parts.netloc if parts.port or "://" in host else f"{parts.netloc}:{_OLLAMA_PORT}"
    if parts.hostname in (None, "0.0.0.0", "::"):  # these tell the server to listen everywhere
        place = f"127.0.0.1:{parts.port or _OLLAMA_PORT}"
    return f"{parts.scheme}://{place}{parts.path.removesuffix('/v1')}/v1"
