"""Decoding settings, and where each comes from: the request, else the model's recipe, else the task."""

from dataclasses import dataclass, replace

from keywright.engines.manifest import Manifest
from keywright.rules.request import Request


@dataclass(frozen=True)
class Settings:
    temperature: float = 0.7  # 0 leaves nothing to chance
    top_k: int = 40  # 0 is no limit
    top_p: float = 0.95
    beams: int = 1  # for the guided method, the candidates that are written side by side


@dataclass(frozen=True)
class SampleSettings(Settings):
    no_repeat_ngram: int = 0
    length_penalty: float = 1.0
    min_tokens: int = 0
    max_tokens: int | None = None


def guided_settings(request: Request) -> Settings:
    given = {name: value for name, value in request.decoding.given().items() if name != "max_tokens"}
    return replace(Settings(temperature=0.6, beams={"fast": 4, "normal": 8, "best": 24}[request.effort]), **given)


def sample_settings(request: Request, manifest: Manifest | None) -> SampleSettings:
    task = {"temperature": 0, "beams": 4, "no_repeat_ngram": 3} if request.task == "summary" else {}
    recipe = manifest.decoding if manifest else {}
    return SampleSettings(**task | recipe | request.decoding.given())
