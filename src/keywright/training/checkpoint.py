"""An unfinished run in one safetensors file: trained weights, optimizer state and progress."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from keywright.errors import InputError
from keywright.files.atomic import replacing
from keywright.training.output import OverwriteNeededError, saving

FORMAT_VERSION = 1  # 0.3.0 wrote the same fields, and no version
_SETTINGS_SINCE_VERSION_1 = ("extracts", "reordered", "keyword_weight")  # the last, of the ranked recipes


@dataclass
class RunState:
    steps: int = 0
    examples: int = 0
    target_tokens: int = 0
    seconds: float = 0.0
    training_loss: float | None = None  # a moving average, weighted and smoothed as the optimizer sees it
    validation: list[tuple[int, float]] = field(default_factory=list)  # step, and plain loss a token
    shortened: dict[str, int] = field(default_factory=dict)
    kept_steps: list[int] = field(default_factory=list)

    def best_validation(self) -> tuple[int, float]:
        return min(self.validation, key=lambda checked: checked[1])


class Checkpoint:
    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        """`identity` is all that must be unchanged for a run to go on from this file."""
        self._path = path
        self._identity = identity

    def read_progress(self, overwrite: bool) -> RunState:
        """Where the stored run stopped; the beginning if there is none, or if it is another run and may be lost."""
        if not self._path.exists():
            return RunState()
        try:
            with safe_open(self._path, "pt") as file:
                stored = json.loads(file.metadata()["run"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            problem = f"is damaged ({error})"
        else:
            if (version := stored.get("format_version", 0)) > FORMAT_VERSION and not overwrite:
                raise InputError(
                    f"The checkpoint {self._path} has format version {version}, and this Keywright reads up to "
                    f"{FORMAT_VERSION}. Upgrade Keywright to resume it."
                )
            before = stored["identity"] if version <= FORMAT_VERSION else {}
            if not version:  # its count of records took in those that repeat a validation text
                newer = {key: self._identity.get(key) for key in _SETTINGS_SINCE_VERSION_1}
                before = newer | before | {"records": self._identity["records"]}
            changes = [f"{key} was {before.get(key)}" for key, now in self._identity.items() if before.get(key) != now]
            if not changes:
                return RunState(**stored["progress"])
            problem = f"is from a different run ({'; '.join(changes)}); repeat that command to resume it"
        if overwrite:
            return RunState()
        raise OverwriteNeededError(f"The checkpoint {self._path} {problem}. Pass --overwrite to start again.")

    def save(
        self, weights: dict[str, Any], best: dict[str, Any], optimizer: torch.optim.Optimizer, progress: RunState
    ) -> None:
        """`best` are the weights of the best validation so far, if early stopping keeps them."""
        tensors = {f"weight/{name}": weight.detach() for name, weight in weights.items()}
        tensors |= {f"best/{name}": weight for name, weight in best.items()}
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{name}": value for name, value in state.items()}
        run = {"format_version": FORMAT_VERSION, "identity": self._identity, "progress": asdict(progress)}
        self._path.parent.mkdir(exist_ok=True)
        with replacing(self._path) as partial, saving(self._path):
            save_file(tensors, partial, {"run": json.dumps(run)})

    def restore(self, weights: dict[str, Any], best: dict[str, Any], optimizer: torch.optim.Optimizer) -> None:
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in load_file(self._path).items():
            kind, name = key.split("/", 1)
            if kind == "weight":
                weights[name].data.copy_(tensor)
            elif kind == "best":
                best[name] = tensor.clone()
            else:
                number, name = name.split("/")
                state[int(number)][name] = tensor.clone()
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})
