"""What an entry in a list of avoided words stands for."""

import re

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import lower_case, normalize

_TYPESET = {'"': "“”„", "...": "…", "…": ["..."], "--": "—"}
_OPTIONAL = re.compile(r"(?<=[^\W\d_])\(([^\W\d_]{1,4})\)")  # "colo(u)r", "book(s)"
_ALTERNATIVE = re.compile(r"(?:[^\W\d_]|[ '-]){3,}\*?")


def banned_forms(entry: str) -> list[str]:
    """The entry in lower case, then its other spellings."""
    forms = [typed := lower_case(normalize(entry))]
    forms += [_OPTIONAL.sub(letters, typed) for letters in ("", r"\1")]
    forms += [side for form in forms for side in _alternatives(form)]
    for mark, others in _TYPESET.items():
        forms += [form.replace(mark, other) for form in dict.fromkeys(forms) for other in others]
    return list(dict.fromkeys(forms))


def _alternatives(form: str) -> list[str]:
    """Of "color/colour" or "cheap - tacky". Those like "and/or", "km/h" and "24/7" are one word."""
    sides = [side.strip() for side in re.split("/| [-–—] ", form)]
    are_words = all(_ALTERNATIVE.fullmatch(side) and side.strip("'- *") for side in sides)
    return sides if are_words and not STOP_WORDS.issuperset(sides) else []
