"""A language model, loaded and ready to be stepped."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, logging

from keywright.errors import KeywrightError, ModelError
from keywright.models.locating import locate
from keywright.models.manifest import Manifest, read_manifest
from keywright.models.stepping import RowStepper, Stepper, TreeStepper, run_preamble, supports_tree
from keywright.models.tuning import best_precision, choose_device, tune
from keywright.models.vocabulary import Vocabulary

_WINDOW_WHEN_UNSTATED = 2048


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
        self._preamble = lru_cache(maxsize=2 if frozen else 0)(lambda tokens: run_preamble(network, tokens))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokenizer, self.network.config.get_text_config(decoder=True).vocab_size)

    @cached_property
    def window(self) -> int:
        """The most tokens in a sequence. An encoder and its decoder each have this many."""
        config = self.network.config.get_text_config(decoder=True)
        stated = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", None)
        return stated or min(self.tokenizer.model_max_length, _WINDOW_WHEN_UNSTATED)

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
        self.network.eval()
        try:
            with torch.no_grad():
                yield
        finally:
            for module in training:
                module.training = True


def load_model(name: str, device: str | None = None, tuned: bool = True) -> Model:
    """Load a Hub model, a model folder or a PEFT folder. Untuned, it is plain transformers in fp32."""
    place = choose_device(device)
    precision = best_precision(place) if tuned else "fp32"
    folder, revision = locate(name)
    manifest = read_manifest(folder)
    try:
        with _quiet_loading():
            if (folder / "adapter_config.json").is_file():
                network, tokenizer = _load_adapter(folder)
            else:
                # Layers are packed one by one from the stored type, so a whole fp32 copy is never held.
                network, tokenizer = _load_network(folder, "auto"), _load_tokenizer(folder)
    except KeywrightError:
        raise
    except Exception as error:  # a damaged or unsupported folder can fail anywhere inside transformers
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f'"{name}" could not be loaded as a text-generating model ({reason}); '
            f"if its files are damaged, replace {folder}; otherwise choose another model"
        ) from error
    network.eval().requires_grad_(False)
    if tuned:
        tune(network, place, precision)
    else:
        network.to(device=place, dtype=torch.float32)
    return Model(network, tokenizer, name=name, revision=revision, manifest=manifest, precision=precision, frozen=True)


def _load_tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _load_network(folder: Path, dtype: str | torch.dtype) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    loader = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    network, report = loader.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its files lack weights such as {min(report['missing_keys'])}")
    return network


@contextlib.contextmanager
def _quiet_loading() -> Iterator[None]:
    """Hide transformers' advice to model authors, and a progress bar that only flashes. Downloads keep theirs."""
    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _load_adapter(folder: Path) -> tuple[Any, Any]:
    try:
        from peft import PeftModel
    except ImportError:
        raise ModelError(f'{folder} is a LoRA adapter, which needs peft; install Keywright\'s "train" extra') from None
    base, _ = locate(json.loads((folder / "adapter_config.json").read_bytes())["base_model_name_or_path"])
    tokenizer = _load_tokenizer(folder if (folder / "tokenizer_config.json").is_file() else base)
    network = _load_network(base, torch.float32)
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    return PeftModel.from_pretrained(network, folder, torch_device="cpu").merge_and_unload(), tokenizer
