"""The real bytes of each token, for byte-level BPE and SentencePiece."""

import re
from collections.abc import Iterable
from typing import Any

import torch
from transformers.convert_slow_tokenizer import bytes_to_unicode

from keywright.errors import ModelError

_BYTE_FALLBACK = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_MARKUP = re.compile(rb"[#*<=>\[\\\]^_`{|}~]")
_CONTROL = re.compile(rb"[\x00-\x1f\x7f]")


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int) -> None:
        """`size` is the width of the model's output, which may exceed the tokenizer's."""
        self._tokenizer = tokenizer
        self.pieces = _token_bytes(tokenizer, size)  # empty for special and unused tokens
        self._by_piece = {piece: token for token, piece in enumerate(self.pieces) if piece}
        self._longest_piece = max(map(len, self._by_piece))
        self.newlines = [token for piece, token in self._by_piece.items() if not piece.strip(b"\n")]
        self.not_prose = torch.tensor([not piece or _CONTROL.search(piece) is not None for piece in self.pieces])
        self.markup = torch.tensor([_MARKUP.search(piece) is not None for piece in self.pieces])

    def spell(self, text: str) -> tuple[int, ...] | None:
        """Tokens whose bytes are exactly this text: the tokenizer's own choice where it has one."""
        wanted = text.encode()
        # SentencePiece adds a space of its own in front.
        for attempt in (text, text.lstrip()):
            tokens = tuple(self._tokenizer.encode(attempt, add_special_tokens=False))
            if all(token < len(self.pieces) and self.pieces[token] for token in tokens) and self.join(tokens) == wanted:
                return tokens
        return self._fewest_tokens(wanted)

    def join(self, tokens: Iterable[int]) -> bytes:
        return b"".join(self.pieces[token] for token in tokens)

    def _fewest_tokens(self, wanted: bytes) -> tuple[int, ...] | None:
        best: dict[int, tuple[int, ...]] = {0: ()}
        for end in range(1, len(wanted) + 1):
            ways = [
                (*best[start], self._by_piece[wanted[start:end]])
                for start in range(max(0, end - self._longest_piece), end)
                if start in best and wanted[start:end] in self._by_piece
            ]
            if ways:
                best[end] = min(ways, key=len)
        return best.get(len(wanted))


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
