"""llama.cpp's tokenizer as a `Vocabulary`."""

import ctypes
from functools import partial
from typing import Any

import llama_cpp

from keywright.engines.vocabulary import Vocabulary

_PLAIN = llama_cpp.LLAMA_TOKEN_ATTR_NORMAL | llama_cpp.LLAMA_TOKEN_ATTR_BYTE
_SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
_LONGEST_PIECE = 1024


def vocabulary_of(vocab: Any, size: int) -> Vocabulary:
    pieces, ends, markers = [b""] * size, [], []
    buffer = ctypes.create_string_buffer(_LONGEST_PIECE)
    for token in range(size):
        kind = llama_cpp.llama_vocab_get_attr(vocab, token)
        if llama_cpp.llama_vocab_is_eog(vocab, token):
            ends.append(token)
        if kind & _SPECIAL or (kind & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED and "<" in spelling(vocab, token)):
            markers.append(spelling(vocab, token))
        elif kind & _PLAIN:
            length = llama_cpp.llama_token_to_piece(vocab, token, buffer, len(buffer), 0, False)
            pieces[token] = ctypes.string_at(buffer, max(length, 0))
    return Vocabulary(pieces, partial(tokenize, vocab), ends, list(filter(None, markers)))


def spelling(vocab: Any, token: int) -> str:
    """Empty for the -1 that stands for no token."""
    return llama_cpp.llama_vocab_get_text(vocab, token).decode(errors="replace") if token >= 0 else ""


def tokenize(vocab: Any, text: str, add_special: bool = False) -> list[int]:
    encoded = text.encode()
    tokens = (llama_cpp.llama_token * (3 * len(encoded) + 8))()  # SentencePiece's space may take three
    return tokens[: llama_cpp.llama_tokenize(vocab, encoded, len(encoded), tokens, len(tokens), add_special, True)]
