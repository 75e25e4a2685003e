"""The settings of the method "pplm": the request's, else the model's recipe's, else the ranked-keywords paper's."""

from dataclasses import dataclass

from keywright.engines.manifest import Manifest
from keywright.errors import InputError
from keywright.rules.request import Request
from keywright.writing.settings import SampleSettings


@dataclass(frozen=True)
class PplmSettings(SampleSettings):
    temperature: float = 1.0
    top_k: int = 10
    top_p: float = 1.0
    attribute: str = "synonyms"
    step_size: float = 0.02
    iterations: int = 3
    kl_scale: float = 0.01
    gamma: float = 1.5
    fusion: float = 0.9
    cache_window: int = 0  # 0 is every token

    @property
    def needs_synonyms(self) -> bool:
        return self.attribute in ("synonyms", "adaptive")

    @property
    def perturbs(self) -> bool:
        return bool(self.step_size and self.iterations and self.fusion)


def pplm_settings(request: Request, manifest: Manifest | None) -> PplmSettings:
    recipe = manifest.decoding if manifest else {}
    settings = PplmSettings(**recipe | request.decoding.given() | request.perturbation.given())
    if settings.beams > 1:
        asker = "the request" if request.decoding.beams else "this model's recipe"
        raise InputError(
            f'the method "pplm" follows one candidate, but {asker} asks for {settings.beams} beams; '
            "set beams to 1, or choose another method"
        )
    return settings
