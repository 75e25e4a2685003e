"""A worksheet's definitions and comprehension questions, and what can be checked of them without a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from keywright.errors import InputError
from keywright.rules import kinds
from keywright.rules.checking import Rules
from keywright.rules.inflection import content_words
from keywright.rules.matching import find_first, letter_runs
from keywright.rules.parsing import parse_request
from keywright.rules.request import MAX_WORDS, Request, parse_keyword
from keywright.rules.result import Result, Verdict
from keywright.rules.text import count_words, lower_case, normalize, original_spans

MAX_QUESTIONS = 10  # for each text
LONGEST_DEFINITION, LONGEST_QUESTION, LONGEST_ANSWER = 18, 25, 12  # words
_LONGEST_PASSAGE = 3 * MAX_WORDS
_READERS_RULES = ("level", "known", "language", "avoid", "inflect", "allow_obscene", "seed")
_AROUND_AN_ANSWER = " .,;:!?\"'“”«»*"


@dataclass(frozen=True)
class Question:
    question: str
    answer: str  # as it stands in the passage
    passage: int = 0  # which of the texts, from 0


@dataclass(frozen=True)
class StudyAids:
    glossary: dict[str, str] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()  # which definitions are the model's, and what could not be written


@dataclass(frozen=True)
class Wanted:
    """What is asked for, once it has been found sound."""

    texts: list[Verdict]
    glossary: dict[str, str]  # an empty definition is to be written
    questions: int  # on each text
    reader: Request  # the rules by which words are easy, hard or avoided

    @staticmethod
    def of(results: Verdict | Iterable[Verdict], glossary: Any, questions: Any, rules: Mapping[str, Any]) -> "Wanted":
        """Rules that are not given are those by which the first text was written."""
        texts = listed_texts(results)
        parse_request({"keywords": [], **rules})
        written_by = texts[0].request if isinstance(texts[0], Result) else None
        record = {"language": texts[0].language, **(written_by or {}), **rules}
        reader = parse_request({"keywords": [], **{name: record[name] for name in _READERS_RULES if name in record}})
        defined = {} if glossary in (None, False) else own_definitions(texts, {} if glossary is True else glossary)
        wanted = Wanted(texts, defined, question_count(questions), reader)
        if wanted.needs_model and (words := max(text.words for text in texts)) > _LONGEST_PASSAGE:
            raise InputError(
                f"a text has {words:,} words, and the limit for definitions and questions is {_LONGEST_PASSAGE:,}; "
                "split it"
            )
        return wanted

    @property
    def needs_model(self) -> bool:
        return bool(self.questions) or "" in self.glossary.values()


def listed_texts(results: Verdict | Iterable[Verdict]) -> list[Verdict]:
    texts = list(results) if isinstance(results, Iterable) else [results]
    if not texts or not all(isinstance(text, Verdict) for text in texts):
        raise InputError("a sheet takes one or more results; for a text of your own, pass check(text, keywords)")
    return texts


def question_count(value: Any) -> int:
    return kinds.whole(0, MAX_QUESTIONS).parse(0 if value is None else value, "the number of questions")


def own_definitions(texts: Iterable[Verdict], definitions: Any) -> dict[str, str]:
    """Each keyword in alphabetical order, which gives no answer away, with its definition on one line, or ""."""
    if not isinstance(definitions, Mapping) or not all(isinstance(part, str) for part in definitions.values()):
        raise InputError('the glossary must give each word its definition, as in {"gull": "a sea bird"}')
    defined = {parse_keyword(word).text: " ".join(definition.split()) for word, definition in definitions.items()}
    words = sorted({keyword.text for text in texts for keyword in text.keywords}, key=lambda w: (w.casefold(), w))
    return {word: defined.get(word, "") for word in words}


def best_definition(word: str, offered: Iterable[str], reader: Request) -> str | None:
    """Of those that are short and do without the word and its inflections, the one with the fewest hard words."""
    rules = Rules(reader)
    circular = Rules(Request((), avoid=(lower_case(word),), inflect=True, language=reader.language))
    lines = (line.strip().removesuffix(".") for line in offered if "\n" not in line.strip())
    sound = [
        line
        for line in lines
        if 0 < count_words(line) <= LONGEST_DEFINITION
        and circular.check(line, is_own=True).satisfied
        and not rules.avoided_spans(normalize(line))
    ]
    return min(sound, key=lambda line: len(rules.check(line, is_own=True).faults), default=None)


def is_askable(question: str, answer: str, reader: Request) -> bool:
    """Whether it is one short question that does not hold its own answer."""
    is_one = question.count("?") == 1 and question.endswith("?") and 1 < count_words(question) <= LONGEST_QUESTION
    tells_more = bool(_news(question, answer, reader))
    return is_one and tells_more and not Rules(reader).avoided_spans(normalize(question))


def span_in(passage: str, answer: str) -> str | None:
    """The passage's own words for an answer, if it has them and they are few."""
    words = normalize(answer).strip(_AROUND_AN_ANSWER)
    if not 0 < count_words(words) <= LONGEST_ANSWER:
        return None
    if not (match := find_first(normalize(passage), [lower_case(words)])):
        return None
    ((start, end),) = original_spans(passage, [match.span()])
    return " ".join(passage[start:end].split())


def are_alike(question: str, answer: str, other: str, reader: Request) -> bool:
    """Whether one answer holds the other, and at most as much again. "The attic" is like "in the dusty attic"."""
    fewer, more = sorted((_news(question, answer, reader), _news(question, other, reader)), key=len)
    return bool(fewer) and fewer <= more and len(more) <= 2 * len(fewer)


def _news(question: str, answer: str, reader: Request) -> set[str]:
    return set(content_words(answer, reader.language_code)) - set(letter_runs(normalize(question)))
