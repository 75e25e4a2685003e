"""What a teacher adds to a sheet: a title, and a glossary of her own definitions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from keywright.errors import InputError
from keywright.rules.request import parse_keyword
from keywright.rules.result import Verdict

NAME_LINE = ("Name", "Date")  # what a pupil fills in at the top of a gap-fill


@dataclass(frozen=True)
class Extras:
    title: str = ""
    glossary: dict[str, str] = field(default_factory=dict)  # in alphabetical order, which gives no answer away

    @staticmethod
    def of(texts: Sequence[Verdict], title: str | None, definitions: Mapping[str, str] | None) -> "Extras":
        """With only the definitions of these texts' keywords, and each on one line."""
        definitions = {} if definitions is None else definitions
        if not isinstance(title, str | None):
            raise InputError(f"the title must be a string, not {title!r}")
        if not isinstance(definitions, Mapping) or not all(isinstance(part, str) for part in definitions.values()):
            raise InputError('the glossary must give each word its definition, as in {"gull": "a sea bird"}')
        defined = {parse_keyword(word).text: _one_line(definition) for word, definition in definitions.items()}
        words = sorted({keyword.text for text in texts for keyword in text.keywords}, key=lambda w: (w.casefold(), w))
        return Extras(_one_line(title or ""), {word: defined[word] for word in words if defined.get(word)})


def _one_line(text: str) -> str:
    return " ".join(text.split())
