"""Finding out whether a server has cut a prompt to fit its window, which Ollama does without a word.

The same prompt is sent again with a few words more. If the server counts no more tokens in it, it is not reading all.
"""

from keywright.engines.protocol import Message
from keywright.engines.remote.dialect import Call
from keywright.engines.remote.replies import Reply

_SMALLEST_WINDOW = 512  # tokens; others are multiples of it
_NEAR = 8  # tokens
_MORE_WORDS = "\n\nThat is all there is."


def may_be_cut(call: Call, reply: Reply, is_ollama: bool) -> bool:
    """The second call is cheap where the prompt is still in the server's cache, but a hosted service charges for it."""
    prompt, tokens = " ".join(message.content for message in call.messages), reply.prompt_tokens
    if is_ollama or reply.is_ollamas:
        return tokens > 0 and len(prompt.encode()) > 4 * _SMALLEST_WINDOW
    fills_a_window = (tokens + _NEAR) % _SMALLEST_WINDOW <= 2 * _NEAR
    return tokens >= _SMALLEST_WINDOW - _NEAR and (fills_a_window or tokens < len(prompt.split()))


def lengthened(call: Call) -> Call:
    """In its first message after the system's, since Ollama drops whole messages from there."""
    messages = list(call.messages)
    first = int(messages[0].role == "system")
    messages[first] = Message(messages[first].role, messages[first].content + _MORE_WORDS)
    return Call(messages, 16)
