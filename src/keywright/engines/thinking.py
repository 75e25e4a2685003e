"""Getting a model that always reasons to answer at once. Rules are enforced from an answer's first token."""

from keywright.engines.protocol import Engine, Message, State

GREETING = [Message("user", "Say hello.")]
_ENDINGS = {  # how a thought opens, and what ends it while it is still empty
    "<think>": "\n\n</think>\n\n",
    "<seed:think>": "</seed:think>",
    "<thought>": "\n\n</thought>\n\n",
    "[THINK]": "[/THINK]",
    "<|channel|>": "final<|message|>",  # gpt-oss
}


def empty_thought(engine: Engine, greeting: str) -> str:
    """What to add to each chat prompt, if anything. `greeting` is the template's own prompt for `GREETING`."""
    end = greeting.rstrip()
    for opening, ending in _ENDINGS.items():
        if end.endswith(ending.strip()):  # the template has switched thinking off
            return ""
        if end.endswith(opening):
            return ending.removeprefix(greeting[len(end) :])
    tokens = engine.encode(greeting)
    if engine.card.room_after(len(tokens)) < max(map(len, _ENDINGS)):
        return ""
    state = engine.start(tokens)
    return next((opening + ending for opening, ending in _ENDINGS.items() if _would_write(engine, state, opening)), "")


def _would_write(engine: Engine, state: State, text: str) -> bool:
    for token in engine.vocabulary.tokenize(text):
        if state.logits.argmax() != token:
            return False
        (state,) = engine.advance([(state, [token])])
    return True
