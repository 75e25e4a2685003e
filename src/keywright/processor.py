"""The rules as a logits processor, for a caller's own `model.generate()`."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import torch
from transformers import LogitsProcessor

from keywright.engines.tokens import vocabulary_of
from keywright.engines.vocabulary import Vocabulary
from keywright.errors import InputError, ModelError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.request import MAX_WORDS, Request
from keywright.writing.gate import Choices, Gate, Ways, words_within

_RULES = (
    *("keywords", "words", "ordered", "avoid", "inflect", "any_case", "allow_obscene", "language"),
    *("begin", "max_chars", "min_uses", "max_uses", "headline"),
)
_CONTEXT_TOKENS = 40  # of a prompt, which the text is kept from repeating
_BANNED = -1e4  # a log probability; `remove_invalid_values` turns a ban into a finite number
_LOWEST = -30.0  # beam sampling loses a beam whose probability rounds to nothing

_History = tuple[int, tuple[int, ...]]  # the number of its request, and its tokens from the prompt on


class KeywordProcessor(LogitsProcessor):
    """Makes the text that `generate()` adds meet the rules, under greedy decoding, sampling or beams.

        processor = KeywordProcessor(tokenizer, ["violin@50"], words=(20, 30), max_new_tokens=60)
        model.generate(**inputs, max_new_tokens=60, logits_processor=[processor])

    `keywords` serves every row. To vary them, give a list with an entry for each row of the batch: a list of keywords,
    or a mapping with "keywords" and any rules of its own. `candidates` is how many of the likeliest tokens are tried at
    each step. One processor serves any number of calls, one at a time.
    """

    def __init__(
        self, tokenizer: Any, keywords: Sequence[Any] = (), *, max_new_tokens: int, candidates: int = 50, **rules: Any
    ) -> None:
        for name, value in [("max_new_tokens", max_new_tokens), ("candidates", candidates)]:
            if not isinstance(value, int) or value < 1:
                raise InputError(f"{name} must be a whole number from 1 up, not {value!r}")
        if tokenizer.eos_token_id is None:
            raise ModelError("this tokenizer has no token that ends a text; set its eos_token")
        self._end_token: int = tokenizer.eos_token_id
        self._start_tokens = set(tokenizer.all_special_ids) - {self._end_token}  # as BART's "<s>", or a language's code
        self._candidates = candidates
        self._size = len(tokenizer)

        self._tokenizer = tokenizer
        self._contexts: list[str] = []

        @cache
        def gate_for(request: Request) -> Gate:
            planned = plan(request, words_within(max_new_tokens))
            # Unless a rule needs a length, it is left to the model.
            needs_length = request.words or request.headline or any(keyword.position for keyword in request.keywords)
            lengths = planned.lengths if needs_length else (1, MAX_WORDS)
            return Gate(planned.layout, lengths, _vocabulary(tokenizer, self._size), max_new_tokens)

        self._gates: list[Gate] = []
        records = _records(keywords)
        for number, record in enumerate(records):
            try:
                self._gates.append(gate_for(_parse(rules | record)))
            except (InputError, ModelError) as error:
                error.args = (f"row {number}: {error}",) if len(records) > 1 else error.args
                raise
        self._prompts: set[_History] = set()
        self._last_step: list[tuple[_History, Choices]] = []

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        rows = self._rows(input_ids)
        followed = self._follow(rows)
        prefixes = followed or self._begin(rows)

        log_probs = scores.float().log_softmax(dim=-1).nan_to_num(_BANNED).clamp_min(_BANNED).cpu()
        # A model's output can be wider or narrower than its tokenizer.
        log_probs = torch.nn.functional.pad(log_probs, (0, self._size - scores.shape[1]), value=_BANNED)
        best, likeliest = log_probs.topk(min(self._candidates, self._size))
        allowed = torch.full(scores.shape, -torch.inf)
        self._last_step = []
        for number, (row, prefix) in enumerate(zip(rows, prefixes, strict=True)):
            tokens = likeliest[number][best[number] > _BANNED].tolist()
            choices: Choices
            if prefix is None:
                choices = {self._end_token: (0.0, None)}
            elif not followed and self._forces_start(log_probs[number]):
                choices = {tokens[0]: (0.0, prefix)}
            else:
                choices = self._gates[row[0]].choices(prefix, log_probs[number].numpy(), tokens, self._contexts[number])
            allowed[number, list(choices)] = torch.tensor([max(score, _LOWEST) for score, _ in choices.values()])
            self._last_step.append((row, choices))
        return allowed.to(scores)

    def _forces_start(self, log_probs: torch.Tensor) -> bool:
        """A special token that is merely the likeliest may be one that ends the text."""
        possible = (log_probs > _BANNED).nonzero()
        return len(possible) == 1 and possible.item() in self._start_tokens

    def _rows(self, input_ids: torch.Tensor) -> list[_History]:
        """`generate` repeats each row of the batch in place, once for each beam or sample."""
        copies, left_over = divmod(len(input_ids), len(self._gates))
        if left_over:
            raise self._wrong_batch()
        return [(number // copies, tuple(tokens)) for number, tokens in enumerate(input_ids.tolist())]

    def _follow(self, rows: list[_History]) -> list[Ways | None] | None:
        """Where each row's last token has led, or None if these rows are the prompts of a new call.

        A row has no prefix once it has ended, or if it took a banned token, as a beam does for want of any other.
        """
        if len(rows) != len(self._last_step):
            return None
        offered: dict[_History, Choices] = {}
        for row, choices in self._last_step:
            offered[row] = choices | offered.get(row, {})
        prefixes = []
        for (request, tokens), (own_row, own_choices) in zip(rows, self._last_step, strict=True):
            parent = (request, tokens[:-1])
            if parent not in offered:
                return None
            choices = own_choices if parent == own_row and tokens[-1] in own_choices else offered[parent]
            prefixes.append(choices.get(tokens[-1], (0.0, None))[1])
        is_last_output = not any(prefixes) and len(set(rows)) <= len(self._prompts)
        return None if is_last_output else prefixes

    def _begin(self, rows: list[_History]) -> list[Ways | None]:
        if len(self._gates) > 1 and len(set(rows)) > len(self._gates):
            raise self._wrong_batch()
        if self._goes_back(rows[0][1]):
            raise InputError(
                "generate() went back into a text that this processor was guiding; make a new processor for that "
                "prompt, and do not use assisted or prompt-lookup decoding"
            )
        self._prompts = set(rows)
        self._contexts = [
            self._tokenizer.decode(tokens[-_CONTEXT_TOKENS:], skip_special_tokens=True) for _, tokens in rows
        ]
        return [self._gates[request].start for request, _ in rows]

    def _goes_back(self, tokens: tuple[int, ...]) -> bool:
        """Whether a prompt is the last one with part of its text, which speculative decoding cannot be told from."""
        if len(self._last_step) != 1:
            return False
        (_, prompt), ((_, latest), _) = *self._prompts, self._last_step[0]
        return (
            len(prompt) < len(tokens) <= len(latest)
            and tokens[:-1] == latest[: len(tokens) - 1]
            and tokens[: len(prompt)] == prompt
        )

    def _wrong_batch(self) -> InputError:
        return InputError(
            f"the processor has keywords for {len(self._gates)} rows, but the batch has another number; "
            "give one entry for each row, or one list of keywords for all"
        )


def _records(keywords: Any) -> list[dict[str, Any]]:
    def is_row(entry: Any) -> bool:
        return isinstance(entry, list | tuple) or (isinstance(entry, Mapping) and "keywords" in entry)

    if isinstance(keywords, list | tuple) and keywords and all(map(is_row, keywords)):
        return [dict(entry) if isinstance(entry, Mapping) else {"keywords": entry} for entry in keywords]
    return [{"keywords": keywords}]


def _parse(record: Mapping[str, Any]) -> Request:
    for name in record:
        if name not in _RULES:
            raise InputError(
                f'"{name}" is not a rule; the processor takes {", ".join(_RULES)}, '
                "and decoding settings go to generate()"
            )
    return parse_request(record)


@lru_cache(maxsize=2)
def _vocabulary(tokenizer: Any, size: int) -> Vocabulary:
    return vocabulary_of(tokenizer, size)
