"""Decoding settings, and where each comes from: the request, else the model's recipe, else the task."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from keywright.engines import bundled
from keywright.engines.manifest import Manifest
from keywright.rules.request import Request

if TYPE_CHECKING:
    from keywright.engines.pytorch.model import Model


@dataclass(frozen=True)
class Settings:
    temperature: float = 0.7  # 0 leaves nothing to chance
    top_k: int = 40  # 0 is no limit
    top_p: float = 0.95
    beams: int = 1  # for the guided method, the candidates kept at each step
    no_repeat_ngram: int = 0  # tokens when sampling, words when guided


@dataclass(frozen=True)
class GuidedSettings(Settings):
    greed: float = 0.3  # how much an ordinary token's log probability counts: 0 is sampling, 1 is beam search
    revisions: int = 1  # how many badly placed keywords are tried again
    narrows: bool = False  # keep only some of the beams where nothing is about to fall due
    foresight: float = 0.0  # the share of a text, from its start, that is drawn toward the keywords
    sentence_words: int = 12  # the usual length of a sentence, for steering toward an ending
    sentences: int = 0  # after how many the model likes to stop, if it has such a habit


@dataclass(frozen=True)
class SampleSettings(Settings):
    length_penalty: float = 1.0
    min_tokens: int = 0
    max_tokens: int | None = None


_GUIDED = {
    "story": GuidedSettings(beams=12, no_repeat_ngram=4),
    "text": GuidedSettings(beams=12, no_repeat_ngram=4, sentence_words=16),
    "summary": GuidedSettings(temperature=0.3, top_p=1.0, beams=8, no_repeat_ngram=3, greed=0.5, sentence_words=15),
}
_EFFORTS = {"fast": (1 / 3, 0), "normal": (1, 1), "best": (8 / 3, 4)}  # the share of the usual beams, and revisions
# Only a story model has learned to plan. Drawn toward the keywords, others cram them in.
_STORY_MODEL_EFFORTS: dict[str, dict[str, float]] = {
    "fast": {"beams": 4},
    "normal": {"beams": 10, "foresight": 0.4},
    "best": {"beams": 32, "foresight": 1.0},
}


def guided_settings(request: Request, model: "Model | None" = None) -> GuidedSettings:
    usual = _GUIDED[request.task]
    share, revisions = _EFFORTS[request.effort]
    chosen: dict[str, Any] = {"beams": round(usual.beams * share), "revisions": revisions}
    if model and model.manifest and model.manifest.recipe == "story":
        chosen |= _STORY_MODEL_EFFORTS[request.effort]
        chosen |= {"narrows": True, "sentences": bundled.usual_sentences(model.name, request)}
    return GuidedSettings(**vars(usual) | chosen | request.decoding.given())


def sample_settings(request: Request, manifest: Manifest | None) -> SampleSettings:
    task = {"temperature": 0, "beams": 4, "no_repeat_ngram": 3} if request.task == "summary" else {}
    recipe = manifest.decoding if manifest else {}
    return SampleSettings(**task | recipe | request.decoding.given())
