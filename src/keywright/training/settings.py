"""The trainer's settings, and the checks that all settings pass before a model loads."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from keywright.errors import InputError

DEFAULT_EPOCHS = 3

_STEP = " *[1-9][0-9]{0,11} *"


def setting(default: Any, kind: type, description: str, **limits: Any) -> Any:
    """A dataclass field that is also a flag. Limits are `choices`, `least`, `above` and `most`."""
    return field(default=default, metadata={"kind": kind, "help": description, **limits})


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Settings:
    """Checks each field against the limits that `setting` gave it."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if (value is not None or declared.default is not None) and (rule := _broken_rule(value, declared.metadata)):
                raise InputError(f"{flag_name(declared.name)} must be {rule}, not {value!r}.")


def _broken_rule(value: Any, limits: Mapping[str, Any]) -> str | None:
    kind = limits["kind"]
    if not isinstance(value, (int, float) if kind is float else kind) or (kind is float and not math.isfinite(value)):
        return {int: "a whole number", float: "a number", str: "text", bool: "true or false"}[kind]
    if "choices" in limits and value not in limits["choices"]:
        return "one of " + ", ".join(limits["choices"])
    if "least" in limits and value < limits["least"]:
        return f"at least {limits['least']}"
    if "above" in limits and value <= limits["above"]:
        return f"above {limits['above']}"
    if "most" in limits and value > limits["most"]:
        return f"at most {limits['most']}"
    return None


@dataclass(frozen=True)
class TrainerSettings(Settings):
    model: str = setting("openai-community/gpt2", str, "the base model: a Hub id or a folder")
    tuning: str = setting("lora", str, "train an adapter, or every weight", choices=("lora", "full"))
    lora_rank: int = setting(16, int, "the adapter's rank", least=1)
    lora_layers: int | None = setting(None, int, "adapt only this many of the last layers, to save time", least=1)
    adapter_precision: str | None = setting(
        None, str, "how the adapter is stored; unless set, fp32", choices=("fp16", "fp32")
    )
    train_size: int | None = setting(None, int, "train on only this many records, chosen at random", least=1)
    minutes: float | None = setting(None, float, "stop after this much training time", above=0)
    max_steps: int | None = setting(None, int, "stop after this many steps", least=1)
    epochs: int | None = setting(
        None, int, f"stop after this many passes ({DEFAULT_EPOCHS} if there is no other budget)", least=1
    )
    batch_size: int = setting(8, int, "examples in a step, over all processes", least=1)
    micro_batch: int | None = setting(None, int, "the most examples a process runs at once, to save memory", least=1)
    learning_rate: float = setting(1e-3, float, "the peak rate", above=0)
    embedding_rate: float = setting(3e-3, float, "the peak rate of the token embeddings that are trained", above=0)
    warmup: float = setting(0.03, float, "the share of the budget over which the rate rises", least=0, most=0.9)
    weight_decay: float = setting(0.0, float, "AdamW's weight decay", least=0)
    clip_norm: float = setting(1.0, float, "the largest gradient norm; 0 for no clipping", least=0)
    label_smoothing: float = setting(0.0, float, "label smoothing", least=0, most=1)
    model_dropout: bool = setting(False, bool, "keep the base model's dropout on")
    valid_size: int = setting(64, int, "the most validation examples; 0 for no validation", least=0)
    valid_steps: int | None = setting(
        None, int, "validate every this many steps, instead of each quarter of the budget", least=1
    )
    patience: int | None = setting(
        None, int, "stop after this many validations without a lower loss, and save the best model", least=1
    )
    keep_steps: str | None = setting(None, str, "also save the model at these steps: 500,2000 gives DIR/step-500, ...")
    checkpoint_seconds: float = setting(120.0, float, "the time between checkpoints", least=0)
    precision: str = setting("auto", str, "auto is bf16 where the hardware has it", choices=("auto", "bf16", "fp32"))
    device: str = setting("auto", str, "auto is a GPU if there is one", choices=("auto", "cpu"))
    seed: int = setting(0, int, "fixes the order, the drawn controls and the new weights", least=0, most=2**32 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.keep_steps is not None and not re.fullmatch(f"{_STEP}(,{_STEP})*", self.keep_steps):
            raise InputError(
                f"--keep-steps must be steps with commas between, as in 500,2000, not {self.keep_steps!r}."
            )

    def steps_to_keep(self) -> set[int]:
        return set(map(int, self.keep_steps.split(","))) if self.keep_steps else set()

    def step_limit(self, steps_per_epoch: int) -> int | None:
        """The step at which training ends, unless time ends it first."""
        epochs = self.epochs or (None if self.minutes or self.max_steps else DEFAULT_EPOCHS)
        return min(filter(None, [self.max_steps, epochs and epochs * steps_per_epoch]), default=None)
