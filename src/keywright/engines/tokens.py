"""A transformers tokenizer as a `Vocabulary`, for byte-level BPE and SentencePiece."""

import re
from collections.abc import Iterable
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from keywright.engines.vocabulary import Vocabulary
from keywright.errors import ModelError

_BYTE_FALLBACK = re.compile(r"<0x([0-9A-Fa-f]{2})>")


def vocabulary_of(tokenizer: Any, size: int, end_tokens: Iterable[int | None] = ()) -> Vocabulary:
    """`size` is the width of the model's output, which may exceed the tokenizer's."""
    ends = {token for token in (*end_tokens, tokenizer.eos_token_id) if token is not None and token < size}
    return Vocabulary(
        _token_bytes(tokenizer, size),
        lambda text: tokenizer.encode(text, add_special_tokens=False, verbose=False),
        sorted(ends),
        [token.content for token in tokenizer.added_tokens_decoder.values() if token.special or "<" in token.content],
    )


def _token_bytes(tokenizer: Any, size: int) -> list[bytes]:
    tokens = tokenizer.get_vocab()
    special = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    pieces = [b""] * size
    byte_level = "Ġ" in tokens and tokenizer.convert_tokens_to_string(["!", "Ġ", "!"]) == "! !"
    if not byte_level and "▁" not in tokens:
        raise ModelError("this model's tokenizer is neither byte-level BPE nor SentencePiece; choose another model")
    for name, token in tokens.items():
        if token in special or token >= size:
            continue
        if byte_level:
            pieces[token] = bytes(map(byte_of.__getitem__, name)) if byte_of.keys() >= set(name) else b""
        elif fallback := _BYTE_FALLBACK.fullmatch(name):
            pieces[token] = bytes.fromhex(fallback[1])
        else:
            pieces[token] = name.replace("▁", " ").encode()
    return pieces
