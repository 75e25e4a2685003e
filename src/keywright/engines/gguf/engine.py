"""The engine for GGUF files, on llama.cpp."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import llama_cpp
import numpy as np
from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from keywright.engines.gguf.cache import Cache
from keywright.engines.gguf.locating import locate_gguf
from keywright.engines.gguf.network import Network
from keywright.engines.gguf.tokens import spelling, tokenize, vocabulary_of
from keywright.engines.protocol import Card, Message, State
from keywright.engines.templates import rendered, with_fixed_date
from keywright.engines.thinking import GREETING, empty_thought
from keywright.errors import ModelError

_LONGEST_WINDOW = 6144  # the cache is allocated whole: at 8,192 cells, 0.6 GB for a 3B model
_SPARE_CELLS = 2048  # for the candidates that branch from a full window


@dataclass(frozen=True, eq=False)
class _State:
    tokens: np.ndarray
    logits: np.ndarray


class GgufEngine:
    tokenizer = None

    def __init__(self, name: str, device: str | None) -> None:
        path, revision = locate_gguf(name)
        self._network = network = Network(name, path, device)
        _check_kind(network)
        model, vocab = network.pointer, network.vocab
        self._template = (llama_cpp.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        description = ctypes.create_string_buffer(256)  # such as "llama 3B Q8_0"
        llama_cpp.llama_model_desc(model, description, len(description))
        self.card = Card(
            name,
            revision,
            device="gpu" if network.on_gpu else "cpu",
            precision=f"gguf {description.value.decode(errors='replace').split(maxsplit=2)[-1]}",
            window=min(llama_cpp.llama_model_n_ctx_train(model), _LONGEST_WINDOW),
            parameters=llama_cpp.llama_model_n_params(model),
            chats=bool(self._template),
        )
        self.vocabulary = vocabulary_of(vocab, network.width)
        self._cache = Cache(network, self.card.window, self.card.window + _SPARE_CELLS)

    def chat(self, messages: Sequence[Message]) -> str:
        return self._templated(messages) + self._empty_thought

    @cached_property
    def _empty_thought(self) -> str:
        thought = empty_thought(self, self._templated(GREETING))
        self._cache.clear()  # so that the first request starts as later ones do
        return thought

    def _templated(self, messages: Sequence[Message]) -> str:
        def render(turns: list[Any]) -> str:
            try:
                return self._formatter(messages=turns, enable_thinking=False).prompt
            except ValueError as error:  # from the template's own `raise_exception`
                raise TemplateError(str(error)) from error

        return rendered(
            self.card.name, render, [Message(role, self.vocabulary.defuse(text)) for role, text in messages]
        )

    @cached_property
    def _formatter(self) -> Jinja2ChatFormatter:
        vocab = self._network.vocab
        return Jinja2ChatFormatter(
            with_fixed_date(self._template),
            eos_token=spelling(vocab, llama_cpp.llama_vocab_eos(vocab)),
            bos_token=spelling(vocab, llama_cpp.llama_vocab_bos(vocab)),
        )

    def encode(self, prompt: str) -> list[int]:
        vocab = self._network.vocab
        tokens, first = tokenize(vocab, prompt, add_special=not self.card.chats), llama_cpp.llama_vocab_bos(vocab)
        # Some chat templates spell the token that opens a text, and others leave it to the tokenizer.
        return [first, *tokens] if llama_cpp.llama_vocab_get_add_bos(vocab) and tokens[:1] != [first] else tokens

    def start(self, prompt: Sequence[int], fixed: int = 0) -> State:
        tokens = np.array(prompt, np.int32)
        self._cache.recall(tokens[: min(fixed, len(tokens) - 1, self.card.window)])
        return _State(tokens, *self._cache.read([tokens]))

    def advance(self, extensions: Sequence[tuple[Any, Sequence[int]]]) -> list[State]:
        rows = [np.append(state.tokens, np.array(tokens, np.int32)) for state, tokens in extensions]
        return list(map(_State, rows, self._cache.read(rows)))

    def begin_request(self) -> None:
        self._cache.clear()


def _check_kind(network: Network) -> None:
    """A recurrent layer keeps no earlier state to fork from, and the other kinds do not write from left to right."""
    kinds = ("has_encoder", "is_recurrent", "is_hybrid", "is_diffusion")
    is_other = any(getattr(llama_cpp, f"llama_model_{kind}")(network.pointer) for kind in kinds)
    tokenizers = (llama_cpp.LLAMA_VOCAB_TYPE_SPM, llama_cpp.LLAMA_VOCAB_TYPE_BPE)
    if is_other or llama_cpp.llama_vocab_type(network.vocab) not in tokenizers:
        raise ModelError(
            f'"{network.name}" is not a plain decoder with a BPE or SentencePiece tokenizer; '
            "if it is a chat model, run it in llama-server and name that with --endpoint"
        )
