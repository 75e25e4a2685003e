"""Fake engines whose behaviour a test can state in words."""

import re

import numpy as np
from fake_engine import END, FakeEngine, replying

from keywright.engines.protocol import Message

_QUESTION = "(yes or no) "


class Scripted(FakeEngine):
    """A chat model that gives any one of its scripts' replies, and says Yes if it `approves` a question's last line.

    Each word of `knows` is one token. `asked` holds the last message of each conversation.
    """

    def __init__(self, *scripts, approves=lambda line: True, knows="", **card):
        def answering(script):
            def answer(message):
                if message.startswith(_QUESTION):
                    return "Yes" if approves(message.rpartition("\n")[2]) else "No"
                return script(message)

            return replying(answer)

        def logits(engine, tokens):
            found = np.max([one(engine, tokens) for one in each], axis=0)
            answers = engine.encode("YesNo")
            found[answers] = found[answers] * (found[answers] > 20)  # so that its leanings have no noise
            return found

        each = [answering(script) for script in scripts or [lambda message: ""]]
        words = ["Yes", "No", *(space + word for word in re.findall(r"\w+", knows) for space in ("", " "))]
        super().__init__(logits, words, chats=True, **card)
        self.asked = []

    def chat(self, messages):
        """Without the worked examples."""
        *earlier, last = messages
        self.asked.append(last.content)
        is_question = Message("assistant", "Yes") in earlier
        return super().chat([*earlier[-1:], Message(last.role, _QUESTION * is_question + last.content)])


def bigrams(following, **card):
    """A plain model. `following(piece)` gives the logits of the pieces that may come next, of which "" is the end."""

    def logits(engine, tokens):
        found = np.full(len(engine.vocabulary.pieces), -30.0)
        for piece, logit in following(engine.vocabulary.pieces[tokens[-1]].decode(errors="ignore")).items():
            found[engine.vocabulary.token_of(piece.encode()) if piece else END] = logit
        return found

    return FakeEngine(logits, **card)
