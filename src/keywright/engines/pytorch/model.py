"""A language model, loaded and ready to be stepped."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import torch

from keywright.engines import bundled
from keywright.engines.locating import locate
from keywright.engines.manifest import Manifest, read_manifest
from keywright.engines.pytorch.pretrained import read_pretrained, window_of
from keywright.engines.pytorch.stepping import RowStepper, Stepper
from keywright.engines.pytorch.tree import TreeStepper, run_preamble, supports_tree
from keywright.engines.pytorch.tuning import best_precision, choose_device, tune
from keywright.engines.vocabulary import Vocabulary


class Model:
    def __init__(
        self,
        network: Any,
        tokenizer: Any,
        *,
        name: str | None = None,
        revision: str | None = None,
        manifest: Manifest | None = None,
        precision: str | None = None,
        frozen: bool = False,
    ) -> None:
        """Wrap a network without changing it. `frozen` promises that nothing else will change it either."""
        self.network = network
        self.tokenizer = tokenizer
        self.name = name or network.config.name_or_path or type(network).__name__
        self.revision = revision or getattr(network.config, "_commit_hash", None)
        self.manifest = manifest
        self.precision = precision or str(network.dtype).removeprefix("torch.")
        self.is_encoder_decoder: bool = network.config.is_encoder_decoder
        self.window = window_of(network, tokenizer)
        self._preamble = lru_cache(maxsize=2 if frozen else 0)(lambda tokens: run_preamble(network, tokens))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokenizer, self.network.config.get_text_config(decoder=True).vocab_size)

    @cached_property
    def end_tokens(self) -> list[int]:
        listed = self.network.generation_config.eos_token_id
        tokens = {*(listed if isinstance(listed, list) else [listed]), self.tokenizer.eos_token_id}
        return sorted(token for token in tokens if token is not None and token < len(self.vocabulary.pieces))

    @cached_property
    def decoder_start(self) -> list[int]:
        if not self.is_encoder_decoder:
            return []
        settings = self.network.generation_config
        first = settings.decoder_start_token_id
        tokens = (settings.bos_token_id if first is None else first, settings.forced_bos_token_id)
        return [token for token in tokens if token is not None]

    def room_after(self, prompt: Sequence[int]) -> int:
        """How many tokens can be written."""
        if self.is_encoder_decoder:
            return self.window - len(self.decoder_start) if len(prompt) <= self.window else 0
        return max(self.window - len(prompt), 0)

    def stepper(self, prompt: Sequence[int], preamble_size: int = 0) -> Stepper:
        """The prompt's first `preamble_size` tokens are the same for many requests, and are run only once."""
        if not supports_tree(self.network):
            return RowStepper(self.network, prompt, self.decoder_start)
        preamble = self._preamble(tuple(prompt[:preamble_size])) if preamble_size else None
        return TreeStepper(self.network, prompt, preamble)

    @contextlib.contextmanager
    def inference(self) -> Iterator[None]:
        """Turn off dropout and gradients, and leave the network as it was found."""
        training = [module for module in self.network.modules() if module.training]
        for module in training:
            module.training = False
        try:
            with torch.no_grad():
                yield
        finally:
            for module in training:
                module.training = True


def load_model(name: str, device: str | None = None, tuned: bool = True) -> Model:
    """Load a Hub model, a model folder or a PEFT folder. Untuned, it is plain transformers in fp32."""
    place = choose_device(device)
    source = bundled.BASE_MODEL if name == bundled.NAME else name
    # Only the default model's loss from int8 has been measured.
    precision = best_precision(place, stands_int8=source == bundled.BASE_MODEL) if tuned else "fp32"
    folder, revision = locate(source)
    manifest = read_manifest(bundled.FOLDER if name == bundled.NAME else folder)
    # Layers are packed one by one from the stored type, so a whole fp32 copy is never held.
    network, tokenizer = read_pretrained(source, folder, "auto")
    network.eval().requires_grad_(False)
    if name == bundled.NAME:
        bundled.merge_into(network)
        revision = f"{revision}+{bundled.digest()}"
    if tuned:
        tune(network, place, precision)
    else:
        network.to(device=place, dtype=torch.float32)
    return Model(network, tokenizer, name=name, revision=revision, manifest=manifest, precision=precision, frozen=True)
