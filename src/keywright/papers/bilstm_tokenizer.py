"""The Bi-LSTM's own tokenizer. It works on bytes, so it can spell a keyword that its corpus never used."""

from collections.abc import Iterable
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

from keywright.prompts.ranked_prompt import SEPARATOR

_START, _END = "<s>", "</s>"


def learn_tokenizer(texts: Iterable[str], most_tokens: int) -> Any:
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=most_tokens,
        min_frequency=2,
        special_tokens=[_START, _END, SEPARATOR],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator((" " + text for text in texts), trainer)  # as a training target opens
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token=_START, eos_token=_END, pad_token=_END, sep_token=SEPARATOR
    )
