"""The model being trained: its new tokens, its adapter, its loss and its saved form."""

import copy
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig
from transformers.pytorch_utils import Conv1D
from transformers.utils import GENERATION_CONFIG_NAME

from keywright.engines.pytorch.tuning import fuse_activations
from keywright.training.recipe import Example, Recipe
from keywright.training.settings import TrainerSettings

_LORA_ALPHA = 32  # fixed, so that one learning rate suits every rank
_NO_LOSS = -100
_SHORT_SEQUENCE = 256  # tokens; up to here, plain attention is small, and its gradient faster on a CPU than flash's


class Student(nn.Module):
    """Calling it gives the loss of each target token of a batch."""

    def __init__(self, model: Any, tokenizer: Any, recipe: Recipe, settings: TrainerSettings, bf16: bool) -> None:
        super().__init__()
        self._tokenizer = tokenizer
        self._bf16 = bf16
        self._new_ids = _add_tokens(model, tokenizer, recipe)
        self._half_adapter = settings.adapter_precision == "fp16"
        self._adapter: LoraConfig | None = None
        self._targets = torch.empty(0)
        self.model = model
        fuse_activations(model)
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(bf16)  # a CPU's plain attention heeds it too
        model.get_output_embeddings().register_forward_pre_hook(self._keep_targets)
        if settings.tuning == "lora":
            self._add_adapter(settings.lora_rank, settings.lora_layers)

    def forward(self, examples: Sequence[Example], label_smoothing: float = 0.0) -> Tensor:
        if self.model.config.is_encoder_decoder:
            start = self.model.config.decoder_start_token_id
            labels = self._pad([example.target for example in examples], _NO_LOSS)
            inputs = {
                "input_ids": self._pad([example.prompt for example in examples], 0),
                "attention_mask": self._pad([[1] * len(example.prompt) for example in examples], 0),
                "decoder_input_ids": self._pad([[start, *example.target[:-1]] for example in examples], 0),
            }
        else:  # padding on the right needs no mask: no earlier token can see it
            labels = self._pad([[_NO_LOSS] * (len(e.prompt) - 1) + e.target for e in examples], _NO_LOSS)
            inputs = {"input_ids": self._pad([example.prompt + example.target[:-1] for example in examples], 0)}
        self._targets = labels != _NO_LOSS
        short = labels.is_cpu and max(labels.shape[1], inputs["input_ids"].shape[1]) <= _SHORT_SEQUENCE
        with (
            torch.autocast(labels.device.type, torch.bfloat16, enabled=self._bf16),
            sdpa_kernel(SDPBackend.MATH) if short and self._bf16 else nullcontext(),
        ):
            logits = self.model(**inputs, use_cache=False).logits.flatten(0, -2)  # [target tokens, vocabulary]
        return functional.cross_entropy(
            logits.float(), labels[self._targets], reduction="none", label_smoothing=label_smoothing
        )

    def trained_parameters(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}

    def trained_embeddings(self) -> Tensor:
        return self.model.get_input_embeddings().weight if self._adapter is None else self.new_rows

    def save(self, folder: Path) -> None:
        """Write a standard Hugging Face or PEFT folder. Training can go on afterwards."""
        self._tokenizer.save_pretrained(folder)
        if self._adapter is None:
            # transformers loads settings that it refuses to save, such as a temperature without do_sample.
            generation, self.model.generation_config = self.model.generation_config, GenerationConfig()
            self.model.save_pretrained(folder)
            self.model.generation_config = generation
            generation.eos_token_id = self._tokenizer.eos_token_id
            generation.to_json_file(folder / GENERATION_CONFIG_NAME)
            return
        learned = {name: weight for name, weight in self.model.state_dict().items() if "lora_" in name}
        # Unloading takes a model apart, so it is done to a copy that shares the weights' memory.
        shared = {id(weight): nn.Parameter(weight.detach()) for weight in self.model.parameters()}
        base = copy.deepcopy(self.model, {id(self): self, **shared}).unload().float()
        base.get_input_embeddings().weight.data[self._new_ids.start : self._new_ids.stop] = self.new_rows.data
        adapted = get_peft_model(base, replace(self._adapter, trainable_token_indices=list(self._new_ids) or None))
        adapted.load_state_dict(learned, strict=False)
        for name, weight in adapted.named_parameters():
            if self._half_adapter and name in learned:
                weight.data = weight.data.half()
        adapted.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank model card

    def _add_adapter(self, rank: int, last_layers: int | None) -> None:
        # PEFT's own trainable tokens take a gradient for the whole matrix. The hooks take one for the new rows only,
        # and `save` hands those rows to PEFT.
        matrix = self.model.get_input_embeddings().weight
        head = self.model.get_output_embeddings()
        self.new_rows = nn.Parameter(matrix[self._new_ids.start : self._new_ids.stop].detach().clone())
        self.new_rows.requires_grad_(bool(self._new_ids))
        for module in self.model.modules():
            if self._new_ids and getattr(module, "weight", None) is matrix:
                module.register_forward_hook(self._score_new if module is head else self._embed_new)

        layers = [module for module in self.model.modules() if isinstance(module, nn.Linear | Conv1D)]
        depth = self.model.config.num_hidden_layers
        skipped = "|".join(map(str, range(depth - (last_layers or depth))))  # no gradient need pass through these
        self._adapter = LoraConfig(
            task_type="SEQ_2_SEQ_LM" if self.model.config.is_encoder_decoder else "CAUSAL_LM",
            r=rank,
            lora_alpha=_LORA_ALPHA,
            target_modules="all-linear",
            exclude_modules=rf".*\.(?:h|layers|block)\.(?:{skipped})\..*" if skipped else None,
            fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in layers),
        )
        self.model = get_peft_model(self.model, replace(self._adapter))
        if self._bf16:  # autocast would convert the frozen weights again at every step
            for layer in layers:
                layer.weight = nn.Parameter(layer.weight.to(torch.bfloat16), requires_grad=False)
            for module in self.model.modules():
                if hasattr(module, "cast_input_dtype_enabled"):
                    module.cast_input_dtype_enabled = False

    def _pad(self, rows: list[list[int]], filler: int) -> Tensor:
        padded = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
        return padded.to(self.model.device)

    def _keep_targets(self, head: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        return inputs[0][self._targets]

    def _embed_new(self, module: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        row = inputs[0] - self._new_ids.start
        is_new = (row >= 0) & (row < len(self._new_ids))
        learned = functional.embedding(row * is_new, self.new_rows) * getattr(module, "embed_scale", 1.0)
        return torch.where(is_new[..., None], learned, output)

    def _score_new(self, head: nn.Module, inputs: tuple[Tensor], logits: Tensor) -> Tensor:
        """A tied head scores the new tokens too, and has to learn never to write them."""
        logits[..., self._new_ids.start : self._new_ids.stop] = functional.linear(inputs[0], self.new_rows)
        return logits


@torch.no_grad()
def _add_tokens(model: Any, tokenizer: Any, recipe: Recipe) -> range:
    """Give the recipe's tokens their first embeddings, and return the rows that the base model has not learned."""
    if not recipe.new_tokens:
        return range(0)
    known = model.get_input_embeddings().weight
    rows = recipe.initial_embeddings(tokenizer, known)
    added = tokenizer.add_tokens(list(recipe.new_tokens), special_tokens=True)
    ids = tokenizer.convert_tokens_to_ids(list(recipe.new_tokens))
    # bart-large-cnn's tokenizer is already one token longer than its matrix.
    unlearned = range(min(len(known), len(tokenizer) - len(ids)), len(tokenizer))
    if len(tokenizer) > len(known):
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    if added:
        model.get_input_embeddings().weight[ids] = rows
    return unlearned
