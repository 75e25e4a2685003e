"""The `seq2seq` recipe: the ranked-keywords paper's Bi-LSTM baseline, trained from scratch on `ranked` examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from keywright.errors import InputError
from keywright.files.corpus import Record, flowing_text
from keywright.training.ranked import RankedRecipe, RankedSettings
from keywright.training.settings import setting

_DEFAULT = {
    "model": "bilstm",
    "tuning": "full",
    "model_dropout": True,  # cuDNN has no gradient for an LSTM in evaluation mode; `dropout` sets the rate
    "precision": "fp32",
    "batch_size": 32,
    "learning_rate": 3e-3,
    "embedding_rate": 5e-3,
    "weight_decay": 0.05,
    "valid_size": 256,
    "valid_steps": 250,
    "patience": 5,
}
# OpenNMT's sizes, dropout, batch and clipping, and the paper's vocabulary size.
_PAPER = _DEFAULT | {
    "width": 500,
    "vocabulary": 31_492,
    "dropout": 0.3,
    "batch_size": 64,
    "clip_norm": 5.0,
    "learning_rate": 1e-3,
    "embedding_rate": 1e-3,
    "weight_decay": 0.0,
    "epochs": 30,
    "valid_size": 1024,
    "valid_steps": 500,
    "ranking": "paper",
}
_PRESETS: dict[str, dict[str, Any]] = {"default": _DEFAULT, "paper": _PAPER}


@dataclass(frozen=True)
class Seq2SeqSettings(RankedSettings):
    width: int = setting(192, int, "the units of each LSTM layer and embedding; an even number", least=2, most=4096)
    vocabulary: int = setting(3072, int, "the most tokens that the tokenizer learns", least=259, most=262_144)
    dropout: float = setting(0.0, float, "the dropout between layers", least=0, most=0.9)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 2:
            raise InputError(f"--width must be even, as the encoder's two directions share it, not {self.width}.")


class Seq2SeqRecipe(RankedRecipe):
    name = "seq2seq"
    settings_type = Seq2SeqSettings
    presets = tuple(_PRESETS)
    fixed_settings = ("model", "tuning", "lora_rank", "lora_layers", "adapter_precision", "model_dropout")
    new_tokens = ()
    settings: Seq2SeqSettings

    @staticmethod
    def preset(name: str, task: str) -> dict[str, Any]:
        return _PRESETS[name]

    def new_model(self, records: Iterable[Record]) -> tuple[Any, Any]:
        from keywright.papers.bilstm import BiLstmConfig, BiLstmModel
        from keywright.papers.bilstm_tokenizer import learn_tokenizer

        tokenizer = learn_tokenizer(map(flowing_text, records), self.settings.vocabulary)
        config = BiLstmConfig(
            vocab_size=len(tokenizer),
            hidden_size=self.settings.width,
            dropout=self.settings.dropout,
            decoder_start_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        return BiLstmModel(config), tokenizer
