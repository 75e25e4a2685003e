"""The story adapter that comes in the package. Its folder is an ordinary one from `keywright train story`."""

import hashlib
import json
from pathlib import Path
from typing import Any

from keywright.rules.request import Request

NAME = "keywright:story"
BASE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
FOLDER = Path(__file__).with_name("story_adapter")

_WEIGHTS = FOLDER / "adapter_model.safetensors"
_LONGEST_STORY = 75  # words
_SHORTEST_OF_FIVE_SENTENCES = 30


def suits(request: Request, lengths: tuple[int, int]) -> bool:
    """The adapter learned no premises, no titles and few long stories; the base model writes those better."""
    return request.prompt is None and not request.headline and sum(lengths) // 2 <= _LONGEST_STORY


def usual_sentences(model: str, request: Request) -> int:
    """Like ROCStories, the adapter's tales are over after five sentences. 0 where there is no such habit to go by."""
    words = sum(request.words or ()) // 2
    return 5 if model == NAME and _SHORTEST_OF_FIVE_SENTENCES <= words <= _LONGEST_STORY else 0


def digest() -> str:
    return hashlib.sha256(_WEIGHTS.read_bytes()).hexdigest()[:12]


def merge_into(network: Any) -> None:
    """PEFT would do this too, but only after seconds of imports and with the whole model in fp32."""
    from safetensors.torch import load_file

    config, weights = json.loads((FOLDER / "adapter_config.json").read_bytes()), load_file(_WEIGHTS)
    for name, down in weights.items():
        if name.endswith(".lora_A.weight"):
            layer = network.get_submodule(name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
            up = weights[name.replace("lora_A", "lora_B")]
            merged = layer.weight.float().addmm_(up.float(), down.float(), alpha=config["lora_alpha"] / config["r"])
            layer.weight.data = merged.half()  # the base's bf16 would round most of the change away
