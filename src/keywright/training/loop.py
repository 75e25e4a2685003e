"""The optimization loop, for one process or many."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import timedelta
from typing import Any

import torch

from keywright.errors import ModelError
from keywright.training.batches import batches_by_length
from keywright.training.checkpoint import Checkpoint, RunState
from keywright.training.memory import release_freed_memory
from keywright.training.recipe import Example
from keywright.training.settings import TrainerSettings
from keywright.training.student import Student

_VALIDATIONS = 4
_REPORT_SECONDS = 30
_LOSS_MEMORY = 30  # steps

log = logging.getLogger(__name__)


def rate_factor(start: float, end: float, warmup: float) -> float:
    """The share of the peak rate for a step that takes the budget from `start` to `end`: up, then linearly down."""
    return min(1.0, end / warmup if warmup else 1.0, (1 - start) / (1 - warmup))


class Loop:
    def __init__(
        self,
        student: Student,
        accelerator: Any,
        settings: TrainerSettings,
        checkpoint: Checkpoint,
        progress: RunState,
        step_limit: int | None,
    ) -> None:
        self._student = student
        self._accelerator = accelerator
        self._settings = settings
        self._checkpoint = checkpoint
        self._progress = progress
        self._step_limit = step_limit
        self._parallel = accelerator.prepare_model(student)
        self._weights = student.trained_parameters()
        embeddings = student.trained_embeddings()
        groups = [
            {"params": [w for w in self._weights.values() if w is not embeddings], "peak": settings.learning_rate},
            {"params": [w for w in self._weights.values() if w is embeddings], "peak": settings.embedding_rate},
        ]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
        self._best: dict[str, torch.Tensor] = {}
        if progress.steps:
            checkpoint.restore(self._weights, self._best, self._optimizer)

    def run(self, batches: Iterator[list[Example]], validation: list[Example], keep: Callable[[int], object]) -> int:
        """Returns the step whose weights the student is left with: the last or, under early stopping, the best."""
        progress = self._progress
        saved_at = reported_at = progress.seconds
        began = time.monotonic() - progress.seconds
        self._accelerator.wait_for_everyone()
        while (spent := self._budget_spent(progress.steps, progress.seconds)) < 1 and not self._out_of_patience():
            self._step(next(batches), spent)
            # Every process follows the slowest clock, so that all take the same steps at the same rates.
            clock = torch.tensor([time.monotonic() - began], device=self._accelerator.device)
            progress.seconds = self._accelerator.gather(clock).max().item()
            now_spent = self._budget_spent(progress.steps, progress.seconds)
            if progress.steps == 1 or now_spent == 1 or progress.seconds - reported_at >= _REPORT_SECONDS:
                reported_at = progress.seconds
                self._report(now_spent)
                release_freed_memory()
            if validation and self._validation_is_due(spent, now_spent):
                self._validate(validation)
            if keeping := progress.steps in self._settings.steps_to_keep():
                progress.kept_steps.append(progress.steps)
                keep(progress.steps)
            ending = now_spent == 1 or self._out_of_patience()
            if ending or keeping or progress.seconds - saved_at >= self._settings.checkpoint_seconds:
                saved_at = progress.seconds
                if self._accelerator.is_main_process:
                    self._checkpoint.save(self._weights, self._best, self._optimizer, progress)
        return self._return_to_best() if self._best else progress.steps

    def _validation_is_due(self, spent: float, now_spent: float) -> bool:
        if every := self._settings.valid_steps:
            return now_spent == 1 or self._progress.steps % every == 0
        return int(now_spent * _VALIDATIONS) > int(spent * _VALIDATIONS)

    def _validate(self, examples: list[Example]) -> None:
        progress, loss = self._progress, self._validation_loss(examples)
        progress.validation.append((progress.steps, loss))
        self._say(f"step {progress.steps:,}: validation loss {loss:.3f}")
        if self._settings.patience and progress.best_validation()[0] == progress.steps:
            self._best = {name: weight.detach().to("cpu", copy=True) for name, weight in self._weights.items()}

    def _out_of_patience(self) -> bool:
        if not (self._settings.patience and self._progress.validation):
            return False
        best_step, _ = self._progress.best_validation()
        return sum(step > best_step for step, _ in self._progress.validation) >= self._settings.patience

    def _return_to_best(self) -> int:
        for name, weight in self._best.items():
            self._weights[name].data.copy_(weight)
        step, loss = self._progress.best_validation()
        stopped = f"Stopped early, after step {self._progress.steps:,}. " if self._out_of_patience() else ""
        self._say(f"{stopped}The best model is that of step {step:,}, with validation loss {loss:.3f}.")
        return step

    def _budget_spent(self, steps: int, seconds: float) -> float:
        by_steps = steps / self._step_limit if self._step_limit else 0.0
        by_time = seconds / (60 * self._settings.minutes) if self._settings.minutes else 0.0
        return min(1.0, max(by_steps, by_time))

    def _step(self, batch: list[Example], spent: float) -> None:
        settings, progress, accelerator = self._settings, self._progress, self._accelerator
        next_seconds = progress.seconds * (1 + 1 / max(progress.steps, 1))
        factor = rate_factor(spent, self._budget_spent(progress.steps + 1, next_seconds), settings.warmup)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * factor
        # Seeding dropout by the step leaves a checkpoint no random state to keep.
        torch.manual_seed(hash((settings.seed, progress.steps, accelerator.process_index)))
        self._student.train(settings.model_dropout)

        loss = accelerator.reduce(self._backward(batch), "mean").item()
        if not math.isfinite(loss):
            raise ModelError(f"The loss became {loss} at step {progress.steps + 1}. Lower --learning-rate.")
        if settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._weights.values(), settings.clip_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()

        progress.steps += 1
        progress.examples += len(batch)
        progress.target_tokens += sum(len(example.target) for example in batch)
        average = progress.training_loss or 0.0
        progress.training_loss = average + (loss - average) / min(progress.steps, _LOSS_MEMORY)
        for note in (note for example in batch for note in example.notes):
            progress.shortened[note] = progress.shortened.get(note, 0) + 1

    def _backward(self, batch: list[Example]) -> torch.Tensor:
        """Gather this process's share of the gradient. Its mean over the processes is the whole batch's."""
        accelerator = self._accelerator
        share = batch[accelerator.process_index :: accelerator.num_processes]
        scale = accelerator.num_processes / sum(sum(example.weights) for example in batch)
        if not share:  # a process with nothing to do must still join the exchange of gradients
            share, scale = batch[:1], 0.0
        parts = batches_by_length(share, self._settings.micro_batch or len(share))
        total = torch.zeros((), device=accelerator.device)
        for part in parts:
            with nullcontext() if part is parts[-1] else accelerator.no_sync(self._parallel):
                losses = self._parallel(part, self._settings.label_smoothing)
                loss = scale * losses @ losses.new_tensor([weight for example in part for weight in example.weights])
                loss.backward()
            total += loss.detach()
        return total

    @torch.no_grad()
    def _validation_loss(self, examples: list[Example]) -> float:
        accelerator = self._accelerator
        self._student.eval()
        share = examples[accelerator.process_index :: accelerator.num_processes]
        total = torch.zeros((), device=accelerator.device)
        for part in batches_by_length(share, self._settings.micro_batch or self._settings.batch_size):
            total += self._student(part).sum()
        return accelerator.reduce(total, "sum").item() / sum(len(example.target) for example in examples)

    def _report(self, spent: float) -> None:
        progress = self._progress
        left = timedelta(seconds=round(progress.seconds * (1 - spent) / spent))
        self._say(
            f"step {progress.steps:,} ({spent:.0%}): loss {progress.training_loss:.3f}, {progress.examples:,} examples,"
            f" {progress.target_tokens / progress.seconds:,.0f} text tokens a second, {left} left"
        )

    def _say(self, message: str) -> None:
        if self._accelerator.is_main_process:
            log.info(message)
