"""A request's keywords, positions and length as an llguidance grammar, and the tokens that it allows.

For each possible length there is a chain of rules, one for each word. A rule's parameter has a bit for each word of the
keywords still owed, the most urgent lowest, so counting bits tells whether a word would leave them too little room.
"""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np
from llguidance import LLMatcher, LLParserLimits, LLTokenizer
from llguidance.hf import from_tokenizer

from keywright import InputError
from keywright.engines.protocol import Engine
from keywright.rules.planning import Plan

_MOST_KEYWORD_WORDS = 64  # the bits in the parameter of a rule
_TERMINALS = r"""
WORD: / ["“]?\$?[0-9A-Za-zÀ-ÿ][0-9A-Za-zÀ-ÿ'’-]*/
OWNS: /['’]s/
MARK: /[,;:]["”]?|["”]/
STOP: /[.!?]["”]?/
gap: (MARK | STOP)?
"""


def grammar_of(plan: Plan) -> str:
    layout, (shortest, longest) = plan.layout, plan.lengths
    phrases = [keyword.text.split() for keyword in plan.request.keywords]
    if not 0 < sum(map(len, phrases)) <= _MOST_KEYWORD_WORDS:
        raise InputError(f"the grammar needs keywords of 1 to {_MOST_KEYWORD_WORDS} words in all")
    totals = [total for total in range(shortest, longest + 1) if layout.fits(layout.everything, 0, total)]
    windows_at = {total: layout.windows(total) for total in totals}
    lines = [_TERMINALS]
    for number, words in enumerate(phrases):
        first, *rest = [json.dumps(" " + word) for word in words]
        if words[0].islower():
            first = f"({first} | {json.dumps(' ' + words[0].capitalize())})"
        parts = [first, *rest]
        parts[-1] += " OWNS?"
        # A terminal for each word, since the lexer never backs out of a longer match.
        lines += [f"KEY{number}_{at}: {part}" for at, part in enumerate(parts)]
        lines.append(f"key{number}: " + " ".join(f"KEY{number}_{at}" for at in range(len(parts))))
        # A keyword cannot come early if its longest word is held back until it has been written.
        held = json.dumps(max(words, key=len)) + "i" * " ".join(words).islower()
        # Unless it may be written at once, so are words that begin with it: a model that started one would be trapped.
        waits = rest or any(windows[number][0] for windows in windows_at.values())
        ending = ".*" if waits else "(-.*|['’](s.*)?)?"
        lines += [f"ROOT{number}: {held} /{ending}/", f'HELD{number}: WORD & (/ ["“$]*/ ROOT{number})']
    avoided = (json.dumps(word) + "i" for word in plan.request.avoid)
    roots = " | ".join([*(f"ROOT{number}" for number in range(len(phrases))), *avoided])
    lines.append(f'FREE: WORD & ~(/.*[ "“$-]/ ({roots}))')
    sizes = [len(words) for words in phrases]
    for total, windows in windows_at.items():
        lines += _chain(total, windows, sizes)
    starts = (f"at{total}_0::{2 ** sum(sizes) - 1:#x}" for total in windows_at)
    return "\n".join(["start: " + " | ".join(starts), *lines])


def _chain(total: int, windows: list[tuple[int, int]], sizes: list[int]) -> Iterator[str]:
    due = [last + size for (_, last), size in zip(windows, sizes, strict=True)]
    urgent = sorted(range(len(sizes)), key=due.__getitem__)
    top = dict(zip(urgent, accumulate(sizes[keyword] for keyword in urgent), strict=True))  # the end of each one's bits
    bits_due = {due[keyword]: top[keyword] for keyword in urgent}

    def move(words: str, to: int, placed: int | None = None) -> str:
        owed, condition = "_", "true"
        if placed is not None:
            others = 2 ** sum(sizes) - 1 - (2 ** sizes[placed] - 1 << top[placed] - sizes[placed])
            owed, condition = f"bit_and({others:#x})", f"bit_set({top[placed] - 1})"
        for deadline, bits in bits_due.items():
            room = max(deadline - to, 0) + (sizes[placed] if placed is not None and top[placed] <= bits else 0)
            if room < bits:
                condition = f"and({condition}, bit_count_le([0:{bits}], {room}))"
        return f"{words} {'STOP' if to == total else f'gap at{total}_{to}::{owed}'} %if {condition}"

    yield f"word{total}::_: FREE" + "".join(f" | HELD{keyword} %if bit_clear({top[keyword] - 1})" for keyword in urgent)
    for at in range(total):
        ready = [keyword for keyword, (first, last) in enumerate(windows) if first <= at <= last]
        moves = [move(f"word{total}::_", at + 1), *(move(f"key{k}", at + sizes[k], k) for k in ready)]
        yield f"at{total}_{at}::_: " + " | ".join(moves)


class Masks:
    def __init__(self, tokenizer: LLTokenizer, given: list[int], plan: Plan) -> None:
        limits = LLParserLimits(max_items_in_row=100_000, step_max_items=10_000_000, max_grammar_size=10_000_000)
        self._start = LLMatcher(tokenizer, LLMatcher.grammar_from_lark(grammar_of(plan)), limits=limits)
        if not self._start.consume_tokens(given) or self._start.is_error():
            raise InputError(f"llguidance refused the grammar: {self._start.get_error()}")
        self.matcher = lru_cache(maxsize=256)(self._matcher)

    def allowed(self, tokens: tuple[int, ...]) -> np.ndarray:
        return np.frombuffer(self.matcher(tokens).compute_logit_bias(), np.uint8) > 0

    def _matcher(self, tokens: tuple[int, ...]) -> LLMatcher:
        if not tokens:
            return self._start
        matcher = self.matcher(tokens[:-1]).deep_copy()
        matcher.consume_token(tokens[-1])
        return matcher


def masks_for(engine: Engine) -> Callable[[Plan], Masks]:
    """Every word of the grammar has a space before it, which a chat model leaves out of its first."""
    tokenizer = from_tokenizer(engine.tokenizer, n_vocab=len(engine.vocabulary.pieces))
    return partial(Masks, tokenizer, [engine.vocabulary.token_of(b" ")] * engine.card.chats)
