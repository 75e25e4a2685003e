"""Testing each sentence of a text against its source."""

import re
from collections.abc import Iterable, Sequence

from keywright.keywords.evidence import Evidence, stated_facts
from keywright.keywords.qualities import lemmas, new_qualities
from keywright.prompts import questions
from keywright.rules.request import Request
from keywright.rules.result import Claim, Fault
from keywright.rules.text import count_words, normalize, sentence_spans
from keywright.writing.assistant import Assistant, Pulse
from keywright.writing.digest import is_long
from keywright.writing.jobs import Job

SUPPORTED = 2.0  # log odds; `benchmarks/claims.py` sets it
_FEW_FACTS_OFFSET = 1.0  # their question is the stricter; this brings its answers to the same threshold
_NEW_QUALITY = 1.2  # taken from a score for each
_WORDS_OF_PASSAGES = 300  # of a long source; a shorter one is read whole, and once for all sentences
_SHORTEST_CLAUSE = 3  # words
_CLAUSE_BREAK = re.compile(r"[,;:] (?:(?:and|but|so|yet) )?| but | (?:and|so) (?=(?:it|we|you|they)\b)")


class Tester:
    def __init__(self, assistant: Assistant, source: str, request: Request, pulse: Pulse) -> None:
        self._assistant = assistant
        self._pulse = pulse
        self._is_long = is_long(source)
        also_given = " ".join([request.prompt or "", *(keyword.text for keyword in request.keywords)])
        self.evidence = Evidence(source, also_given)
        self.is_bound = request.source is not None or stated_facts(request) is not None  # to say nothing else
        self._given = lemmas(f"{source} {also_given}") if self.evidence.is_few and self.is_bound else None
        self._scores: dict[str, float] = {}

    def scores(self, texts: Sequence[str]) -> Job[list[float]]:
        """Of each text's least supported sentence or clause."""
        parts = [[normalize(text[start:end]) for start, end in sentence_spans(text)] for text in texts]
        yield from self._ask(sentence for own in parts for sentence in own)
        for own in parts:
            own += [clause for passed in own if self._scores[passed] >= SUPPORTED for clause in self._asides(passed)]
        yield from self._ask(part for own in parts for part in own)
        return [min((self._scores[part] for part in own), default=SUPPORTED) for own in parts]

    def opens_new_quality(self, letters: str) -> bool:
        """Whether a word that begins so is taken for one: not "soft", if the source has "software"."""
        begun = letters.strip().lower()
        return bool(self._new_qualities(begun)) and not any(word.startswith(begun) for word in self._given or ())

    def claims(self, text: str) -> Job[tuple[Claim, ...]]:
        spans = sentence_spans(text)
        scores = yield from self.scores([text[start:end] for start, end in spans])
        claims = []
        for (start, end), score in zip(spans, scores, strict=True):
            evidence = self.evidence.best_span(text[start:end])
            passage = self.evidence.source[slice(*evidence)]
            claims.append(Claim(start, end, score >= SUPPORTED, round(score, 2), evidence, passage))
        return tuple(claims)

    def _ask(self, parts: Iterable[str]) -> Job[None]:
        new = list(dict.fromkeys(part for part in parts if part not in self._scores))
        is_few = self.evidence.is_few
        question, offset = (questions.keeps_to, _FEW_FACTS_OFFSET) if is_few else (questions.is_supported, 0)
        asked = [question(self._bearing_on(part), part) for part in new]
        for part, leaning in zip(new, (yield from self._assistant.leanings(asked, self._pulse)), strict=True):
            self._scores[part] = leaning + offset - _NEW_QUALITY * len(self._new_qualities(part))

    def _asides(self, sentence: str) -> list[str]:
        """Its clauses that go beyond a few facts. Beside a true clause, a model lets an invented one pass."""
        clauses = [] if self._given is None else _CLAUSE_BREAK.split(sentence.rstrip(".!"))
        return [
            f"{clause[0].upper()}{clause[1:]}."
            for clause in (clauses if len(clauses) > 1 else ())
            if count_words(clause) >= _SHORTEST_CLAUSE and self.evidence.strays(clause)
        ]

    def _new_qualities(self, text: str) -> set[str]:
        """Only of a few facts: a longer source says many a thing in other words."""
        return set() if self._given is None else new_qualities(text, self._given)

    def _bearing_on(self, sentence: str) -> str:
        if self._is_long:
            return self.evidence.bearing_on(sentence, _WORDS_OF_PASSAGES)
        return normalize(self.evidence.source)


def claim_faults(text: str, claims: Sequence[Claim]) -> tuple[Fault, ...]:
    unsupported = (text[claim.start : claim.end] for claim in claims if not claim.supported)
    return tuple(Fault("claim", f'the source does not support "{sentence}"') for sentence in unsupported)
