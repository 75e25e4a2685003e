"""The Tense rule: outside direct speech, no verb is plainly in the other tense.

A verb is judged by its form and the words before it alone, so the guard can follow a growing text.
"""

import re
from collections.abc import Iterable, Iterator

import regex

from keywright.errors import InputError
from keywright.rules.languages import BUILT_IN, ENGLISH, grammar_of, name_of
from keywright.rules.source import QUOTATION
from keywright.rules.verb_tenses import english_tense, romance_tense
from keywright.rules.wording import Flaw

_ENGLISH_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['-][\p{L}\p{M}\p{N}]+)*")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:-[\p{L}\p{M}\p{N}]+)*")  # "s'est" is two
_CLAUSE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}' -]*\Z")
_CONTEXT = 80  # characters
_DASHED_SPEECH = re.compile(r"(?<=\n)[—–][^—\n]*|(?:^|(?<=[.!?:] ))[—–][^—.!?]*")


def check_testable(language: str) -> None:
    testable = [code for code in BUILT_IN if code == ENGLISH or grammar_of(code).tenses]
    if language not in testable:
        raise InputError(
            f"the tense can be tested only in {', '.join(map(name_of, testable))}, and not in {name_of(language)}; "
            "leave out --tense, and ask for one in the prompt, where it is a wish and no rule"
        )


class TenseRule:
    def __init__(self, tense: str, language: str, keywords: Iterable[str]) -> None:
        """A keyword that is typed in the other tense is exempt."""
        self.name, self._language = tense, language
        self._word = _ENGLISH_WORD if language == ENGLISH else _WORD
        self._exempt: set[str] = set()
        subject = grammar_of(language).subject.partition("|")[0] or "he"
        texts = (text for keyword in keywords for text in (keyword, f"{subject} {keyword}"))
        self._exempt = {flaw.excerpt(text).lower() for text in texts for flaw in self.flaws(text)}

    def flaws(self, text: str, since: int = 0) -> Iterator[Flaw]:
        speech = None
        for match in self._word.finditer(text, since):
            word, start = match.group(), match.start()
            tense = self._tense_of(word, self._word.findall(_CLAUSE.search(text[max(start - _CONTEXT, 0) : start])[0]))
            if tense not in (None, self.name) and word.lower() not in self._exempt:
                speech = _in_speech(text) if speech is None else speech
                if not speech[start]:
                    yield Flaw(tense, *match.span())

    def may_mend(self, text: str, flaw: Flaw) -> bool:
        return flaw.end == len(text)

    def describe(self, text: str, flaw: Flaw) -> str:
        lead = re.split("\n|[.!?] ", text[max(flaw.start - 30, 0) : flaw.end])[-1].split(" ")[-3:]
        return f'"{" ".join(lead)}" is in the {flaw.kind} tense, wanted the {self.name}'

    def _tense_of(self, word: str, before: list[str]) -> str | None:
        if not (word.islower() or (word[1:].islower() and not before)) and not word.startswith("I'"):
            return None
        if self._language == ENGLISH:
            return english_tense(word, before)
        return romance_tense(word, before, self._language)


def _in_speech(text: str) -> bytearray:
    """For each character."""
    marks = bytearray(len(text))
    for pattern in (QUOTATION, _DASHED_SPEECH):
        for match in pattern.finditer(text):
            marks[match.start() : match.end()] = b"\1" * len(match[0])
    return marks
