"""A server's refusal of a call, and what its words mean."""

import json
import re
from typing import Any

_ABOUT_THE_CALL = (400, 413, 422)
_FLAGGED = re.compile(r"moderation|flagged|content[ _](?:policy|filter|management)|prohibited_content", re.IGNORECASE)
_CAP_SPENT = re.compile(r"output limit was reached|higher max_tokens", re.IGNORECASE)
_PAST_WINDOW = re.compile(
    r"context[ _](?:length|window|size)|max_model_len|max_\w*tokens\W+(?:is )?(?:too large|must be (?:<|less|at most))",
    re.IGNORECASE,
)
_ABOUT_THE_KEY = re.compile(r"api[ _]key", re.IGNORECASE)


class RefusedError(Exception):
    """Its words may hold the key, so it never leaves the client."""

    def __init__(self, status: int, body: Any) -> None:
        super().__init__(status)
        self.status = status
        self.words = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        self.message = _message_in(body) or self.words

    @property
    def is_about_the_call(self) -> bool:
        return self.status in _ABOUT_THE_CALL

    @property
    def is_flagged(self) -> bool:
        return self.status in (400, 403, 451) and bool(_FLAGGED.search(self.words))

    @property
    def is_cap_spent(self) -> bool:
        """OpenAI says so in place of an empty reply, when reasoning has taken every token."""
        return self.is_about_the_call and bool(_CAP_SPENT.search(self.message))

    @property
    def is_past_window(self) -> bool:
        return self.is_about_the_call and bool(_PAST_WINDOW.search(self.words))

    @property
    def is_about_the_key(self) -> bool:
        """Gemini refuses a wrong key with 400."""
        return self.status in (401, 403) or (self.status == 400 and bool(_ABOUT_THE_KEY.search(self.message)))


def refusal_in(record: Any) -> RefusedError | None:
    """OpenRouter has sent 200 before it hears from the model, and so puts the real status in the body."""
    match record:
        case {"error": {"code": int(status)} as error} if 400 <= status < 600:
            return RefusedError(status, error)
    return None


def _message_in(body: Any) -> str | None:
    match body:
        case str(message) | {"message": str(message)} | {"detail": str(message)}:
            return message
        case {"error": inner} | [inner]:
            return _message_in(inner)
    return None
