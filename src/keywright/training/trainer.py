"""Carrying out a plan: from a base model to a finished folder."""

import logging
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator

from keywright.engines.manifest import Manifest
from keywright.engines.pytorch.devices import has_fast_bf16
from keywright.engines.pytorch.pretrained import window_of
from keywright.errors import InputError
from keywright.training.base_model import base_model_name, load_base_model
from keywright.training.batches import steps_per_epoch, training_batches
from keywright.training.checkpoint import Checkpoint, RunState
from keywright.training.loop import Loop
from keywright.training.memory import keep_freed_memory
from keywright.training.output import CHECKPOINT_FILE, publish, step_folder
from keywright.training.plan import TrainingPlan
from keywright.training.recipe import Example
from keywright.training.student import Student
from keywright.version import __version__

log = logging.getLogger(__name__)


def train(plan: TrainingPlan) -> Manifest:
    """Train, or go on from the folder's checkpoint, and write the model. Progress goes to `logging`."""
    settings, recipe = plan.settings, plan.recipe
    on_cpu = settings.device == "cpu" or torch.accelerator.current_accelerator(check_available=True) is None
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="no")  # the student chooses its own precision
    say = log.info if accelerator.is_main_process else log.debug
    for note in plan.notes:
        say(note)
    checkpoint = Checkpoint(plan.out / CHECKPOINT_FILE, plan.identity())
    progress = checkpoint.read_progress(plan.overwrite)
    if accelerator.gather(torch.tensor([progress.steps], device=accelerator.device)).unique().numel() > 1:
        raise InputError(f"The machines hold different checkpoints. Share {plan.out}, or copy the first machine's.")

    torch.manual_seed(settings.seed)
    if new := recipe.new_model(plan.corpus[number] for number in plan.training_numbers):
        (model, tokenizer), base, revision = new, settings.model, None
    else:
        base = base_model_name(settings.model)
        model, tokenizer, revision = load_base_model(base, recipe.task)
    window = window_of(model, tokenizer)
    bf16 = has_fast_bf16(accelerator.device) if settings.precision == "auto" else settings.precision == "bf16"
    precision = "bf16" if bf16 else "fp32"
    torch.manual_seed(settings.seed)
    student = Student(model, tokenizer, recipe, settings, bf16)
    conditions = {
        "base_revision": revision,
        "device": accelerator.device.type,
        "precision": precision,
        "processes": accelerator.num_processes,
    }

    def save(folder: Path, saved_step: int) -> Manifest:
        manifest = _manifest(plan, base, window, progress, saved_step, conditions)
        if accelerator.is_main_process:
            publish(folder, student.save, manifest)
        accelerator.wait_for_everyone()
        say(f"Saved the model in {folder}.")
        return manifest

    def make_example(number: int, random: Random) -> Example:
        return recipe.example(plan.corpus[plan.training_numbers[number]], tokenizer, window, random)

    if not recipe.trains:
        say(f"Nothing is trained: the folder stands for {base} as it is.")
        return save(plan.out, 0)

    trained = sum(weight.numel() for weight in student.trained_parameters().values())
    start = "from scratch" if new else f"({settings.tuning}) on {base}"
    say(f"Training {trained:,} weights {start}, in {precision} on {accelerator.device.type}.")
    if progress.steps:
        say(f"Resuming after step {progress.steps:,}.")
    validation = [recipe.example(record, tokenizer, window, Random(n)) for n, record in enumerate(plan.validation)]
    batches = training_batches(make_example, plan.training_records, settings.batch_size, settings.seed, progress.steps)
    step_limit = settings.step_limit(steps_per_epoch(plan.training_records, settings.batch_size))
    if on_cpu:
        keep_freed_memory()
    loop = Loop(student, accelerator, settings, checkpoint, progress, step_limit)
    final_step = loop.run(batches, validation, lambda step: save(step_folder(plan.out, step), step))

    for note, count in progress.shortened.items():
        say(f"{note.capitalize()} to fit: {count:,} of {progress.examples:,} examples.")
    for step in sorted(settings.steps_to_keep() - set(progress.kept_steps)):
        reason = "the run ended before it" if step > progress.steps else "the run was resumed after it"
        say(f"Step {step:,} was not kept: {reason}.")
    return save(plan.out, final_step)


def _manifest(
    plan: TrainingPlan, base: str, window: int, progress: RunState, saved_step: int, conditions: dict[str, Any]
) -> Manifest:
    return Manifest(
        recipe=plan.recipe.name,
        task=plan.recipe.task,
        base_model=base,
        settings={"preset": plan.preset} | asdict(plan.settings) | plan.recipe.stored_settings(),
        decoding=plan.recipe.decoding(),
        source_tokens=plan.recipe.source_tokens(window),
        run=asdict(progress)
        | {
            "saved_step": saved_step,
            "validation_loss": dict(progress.validation).get(saved_step),
            "records": plan.training_records,
            "skipped": dict(plan.corpus.skipped),
            "corpus_sha256": plan.corpus.digest,
            **conditions,
            "threads": torch.get_num_threads(),
            "keywright": __version__,
        },
    )
