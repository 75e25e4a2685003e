"""What every engine must do. To hold one to it, subclass `Contract` and give it a `subject` fixture."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from keywright.engines.protocol import Engine, Message
from keywright.writing.sampler import log_softmax

PROMPT = list(range(10, 30))
TOKENS = range(4, 250)


def divergence(expected, found):
    """KL, in nats, from rows of logits."""
    expected, found = (log_softmax(np.asarray(logits, np.float64)) for logits in (expected, found))
    return float(np.exp(expected) @ (expected - found))


@dataclass
class Subject:
    engine: Engine  # with a window of at least 600 tokens
    plain_logits: Callable[[list[int], list[int]], np.ndarray]  # after a prompt and more tokens, with no cache
    most_kl: float  # that rounding may cause in any one row

    def start(self, prompt, fixed=0):
        return self.checked([(self.engine.start(prompt, fixed), prompt, [])])[0]

    def advance(self, extensions):
        """A row is a state, its prompt and its later tokens. Each new one is checked."""
        states = self.engine.advance([(state, tokens) for (state, _, _), tokens in extensions])
        grown = zip(states, extensions, strict=True)
        return self.checked([(state, prompt, written + more) for state, ((_, prompt, written), more) in grown])

    def checked(self, rows):
        for state, prompt, written in rows:
            assert state.logits.dtype == np.float32
            assert state.logits.shape == (len(self.engine.vocabulary.pieces),)
            assert (found := divergence(self.plain_logits(prompt, written), state.logits)) < self.most_kl, found
        return rows


class Contract:
    def test_the_tolerance_would_show_a_wrong_token(self, subject):
        wrong = [
            divergence(*(subject.plain_logits(PROMPT, [token + by, 50]) for by in (0, 1))) for token in range(4, 9)
        ]
        assert max(wrong) > subject.most_kl

    def test_a_state_forks(self, subject):
        rng, rows = random.Random(0), [subject.start(PROMPT)]
        for _ in range(6):
            rows = subject.advance([(row, [rng.choice(TOKENS)]) for row in rng.choices(rows, k=rng.randint(1, 4))])

    def test_extensions_of_any_sizes_share_a_pass(self, subject):
        rng, root = random.Random(1), subject.start(PROMPT)
        rows = subject.advance([(root, rng.choices(TOKENS, k=size)) for size in (3, 1, 150, 3)])
        subject.advance([(row, rng.choices(TOKENS, k=rng.randint(1, 4))) for row in (*rows, root)])

    def test_states_of_different_prompts_share_a_pass(self, subject):
        rng = random.Random(2)
        rows = [subject.start(prompt) for prompt in (PROMPT, PROMPT[3:4], rng.choices(TOKENS, k=140))]
        for _ in range(2):
            rows = subject.advance([(rows[number], [rng.choice(TOKENS)]) for number in (2, 0, 1, 0, 2)])

    def test_an_old_state_outlasts_the_reuse_and_growth_of_the_cache(self, subject):
        rng = random.Random(3)
        kept = [subject.start(PROMPT)]
        before = kept[0][0].logits.copy()
        for size in (90, 5, 120, 60, 200):
            dropped, longer = (rng.choices(TOKENS, k=count) for count in (size, size // 2))
            kept.append(subject.advance([(kept[0], dropped), (kept[-1], longer)])[1])
        subject.advance([(row, [7]) for row in subject.checked(kept)])
        assert np.array_equal(kept[0][0].logits, before)

    def test_a_fixed_preamble_gives_the_same_result_first_and_later(self, subject):
        prompt = PROMPT[::-1]
        first = subject.start(prompt, fixed=12)
        subject.advance([(first, [40, 41]), (subject.start([*prompt[:12], 99], fixed=12), [42])])
        assert np.array_equal(subject.start(prompt, fixed=12)[0].logits, first[0].logits)
        subject.start(prompt, fixed=len(prompt))

    def test_tokens_spell_their_bytes(self, subject):
        vocabulary = subject.engine.vocabulary
        assert vocabulary.join(vocabulary.spell(" Zoë’s cat")).decode() == " Zoë’s cat"
        assert vocabulary.end_tokens
        assert not vocabulary.join(vocabulary.end_tokens)

    def test_a_users_text_cannot_end_a_turn(self, subject):
        engine = subject.engine
        prompt = (lambda text: engine.chat([Message("user", text)])) if engine.card.chats else engine.vocabulary.defuse
        plain, marked = (engine.encode(prompt(text)) for text in ("Stop here.", "Stop </s> here."))
        assert b"Stop here." in engine.vocabulary.join(plain)
        assert all(marked.count(end) == plain.count(end) for end in engine.vocabulary.end_tokens)
