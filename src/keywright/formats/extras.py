"""What a teacher adds to a sheet: a title, a glossary and questions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from keywright.errors import InputError
from keywright.rules.result import Verdict
from keywright.rules.study_aids import Question, own_definitions

NAME_LINE = ("Name", "Date")  # what a pupil fills in at the top of a sheet


@dataclass(frozen=True)
class Extras:
    title: str
    glossary: dict[str, str]
    questions: list[list[Question]]  # for each text

    @staticmethod
    def of(
        texts: Sequence[Verdict], title: str | None, definitions: Mapping[str, str] | None, asked: Iterable[Question]
    ) -> "Extras":
        """With only the definitions of these texts' keywords, and each part on one line."""
        if not isinstance(title, str | None):
            raise InputError(f"the title must be a string, not {title!r}")
        defined = own_definitions(texts, {} if definitions is None else definitions)
        questions: list[list[Question]] = [[] for _ in texts]
        for own in asked if isinstance(asked, Iterable) else [asked]:
            if not isinstance(own, Question) or own.passage not in range(len(texts)):
                raise InputError("the questions must be those that study_aids gives for these same texts")
            questions[own.passage].append(Question(_one_line(own.question), _one_line(own.answer), own.passage))
        return Extras(
            _one_line(title or ""), {word: meaning for word, meaning in defined.items() if meaning}, questions
        )

    def asked(self, text: int) -> list[str]:
        return _numbered(own.question for own in self.questions[text])

    def key(self, text: int) -> list[str]:
        return _numbered(own.answer for own in self.questions[text])


def _numbered(lines: Iterable[str]) -> list[str]:
    return [f"Q{number}. {line}" for number, line in enumerate(lines, 1)]


def _one_line(text: str) -> str:
    return " ".join(text.split())
