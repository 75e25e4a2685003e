"""Testing each sentence of a text against its source."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from keywright.keywords.qualities import lemmas, new_qualities
from keywright.prompts import questions
from keywright.rules.inflection import content_words
from keywright.rules.request import Request
from keywright.rules.result import Claim, Fault
from keywright.rules.text import count_words, normalize, sentence_spans
from keywright.writing.assistant import Assistant, Pulse
from keywright.writing.jobs import Job

SUPPORTED = 2.0  # log odds; `benchmarks/claims.py` sets it
_MOST_WORDS_OF_FEW_FACTS = 80
_FEW_FACTS_OFFSET = 1.0  # their question is the stricter; this brings its answers to the same threshold
_NEW_QUALITY = 1.2  # taken from a score for each
_MOST_WORDS_READ = 500  # a longer source is read by passage
_WORDS_OF_PASSAGES = 300
_LONGEST_PASSAGE = 80  # words
_STEM_LETTERS = 5
_NAMED_FACTS = re.compile(r"\b(?:these|following|given) facts\b|\bfacts:", re.IGNORECASE)
_PASSAGE = re.compile(rf"(?:[^\s;]+[^\S\n]*){{1,{_LONGEST_PASSAGE}}}")


class Tester:
    def __init__(self, assistant: Assistant, source: str, request: Request, pulse: Pulse) -> None:
        self._assistant = assistant
        self._source = source
        self._pulse = pulse
        self._is_long = count_words(source) > _MOST_WORDS_READ
        self._is_few = count_words(source) <= _MOST_WORDS_OF_FEW_FACTS
        gives_facts = request.source or _NAMED_FACTS.search(request.prompt or "")
        given = [source, request.prompt or "", *(keyword.text for keyword in request.keywords)]
        self._given = lemmas(" ".join(given)) if self._is_few and gives_facts else None
        self._spans = [
            (match.start(), match.start() + len(match.group().rstrip()))
            for start, end in sentence_spans(source)
            for match in _PASSAGE.finditer(source, start, end)
        ]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, (start, end) in enumerate(self._spans):
            for stem in _stems(source[start:end]):
                self._holders[stem].append(number)
        self._scores: dict[str, float] = {}

    def scores(self, texts: Sequence[str]) -> Job[list[float]]:
        """Of each text's least supported sentence."""
        sentences = [[normalize(text[start:end]) for start, end in sentence_spans(text)] for text in texts]
        new = list(dict.fromkeys(sentence for own in sentences for sentence in own if sentence not in self._scores))
        question, offset = (questions.keeps_to, _FEW_FACTS_OFFSET) if self._is_few else (questions.is_supported, 0)
        asked = [question(self._bearing_on(sentence), sentence) for sentence in new]
        leanings = yield from self._assistant.leanings(asked, self._pulse)
        for sentence, leaning in zip(new, leanings, strict=True):
            self._scores[sentence] = leaning + offset - _NEW_QUALITY * len(self._new_qualities(sentence))
        return [min((self._scores[sentence] for sentence in own), default=SUPPORTED) for own in sentences]

    def opens_new_quality(self, letters: str) -> bool:
        """Whether a word that begins so is taken for one: not "soft", if the source has "software"."""
        begun = letters.strip().lower()
        return bool(self._new_qualities(begun)) and not any(word.startswith(begun) for word in self._given or ())

    def claims(self, text: str) -> Job[tuple[Claim, ...]]:
        spans = sentence_spans(text)
        scores = yield from self.scores([text[start:end] for start, end in spans])
        claims = []
        for (start, end), score in zip(spans, scores, strict=True):
            evidence = self._spans[self._ranked(text[start:end])[0]]
            passage = self._source[slice(*evidence)]
            claims.append(Claim(start, end, score >= SUPPORTED, round(score, 2), evidence, passage))
        return tuple(claims)

    def _new_qualities(self, text: str) -> set[str]:
        """Only of a few facts: a longer source says many a thing in other words."""
        return set() if self._given is None else new_qualities(text, self._given)

    def _bearing_on(self, sentence: str) -> str:
        if not self._is_long:
            return normalize(self._source)
        chosen: dict[int, str] = {}
        words = 0
        for number in (near for best in self._ranked(sentence) for near in (best, max(best - 1, 0))):
            if number not in chosen:
                chosen[number] = self._source[slice(*self._spans[number])]
                if (words := words + count_words(chosen[number])) >= _WORDS_OF_PASSAGES:
                    break
        return normalize(" ".join(chosen[number] for number in sorted(chosen)))

    def _ranked(self, sentence: str) -> list[int]:
        """The passages that share its rarer words; failing those, the first."""
        shared: dict[int, float] = defaultdict(float)
        for stem in sorted(_stems(sentence)):
            for number in (holders := self._holders.get(stem, [])):
                shared[number] += math.log1p(len(self._spans) / len(holders))
        return sorted(shared, key=lambda number: (-shared[number], number)) or [0]


def claim_faults(text: str, claims: Sequence[Claim]) -> tuple[Fault, ...]:
    unsupported = (text[claim.start : claim.end] for claim in claims if not claim.supported)
    return tuple(Fault("claim", f'the source does not support "{sentence}"') for sentence in unsupported)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in content_words(text)}
