"""An unfinished run in one safetensors file: trained weights, optimizer state and progress."""

import json
import os
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from keywright.training.output import OverwriteNeededError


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
            before = stored["identity"]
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
        self._path.parent.mkdir(exist_ok=True)
        partial = self._path.with_suffix(".partial")
        save_file(tensors, partial, {"run": json.dumps({"identity": self._identity, "progress": asdict(progress)})})
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(self._path)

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
