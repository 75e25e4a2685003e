"""Testing each sentence of a text against its source."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from keywright.keywords.evidence import Evidence, stated_facts, stems
from keywright.keywords.qualities import lemmas, new_qualities
from keywright.prompts import questions
from keywright.prompts.answers import verdicts_in
from keywright.rules.meaning import SourceWords
from keywright.rules.request import Request
from keywright.rules.result import Claim, Fault
from keywright.rules.text import count_words, normalize, sentence_spans, split_sentences
from keywright.writing.assistant import Assistant, LocalAssistant, Pulse, ask, no_use
from keywright.writing.digest import is_long
from keywright.writing.jobs import Job
from keywright.writing.settings import Settings
from keywright.writing.team import Team

SUPPORTED = 2.0  # log odds; `benchmarks/claims.py` sets it
_CONTRADICTED = -2.0  # likewise
_SURE = 8.0  # likewise, for a verdict that comes without odds
_FEW_FACTS_OFFSET = 1.0  # their question is the stricter; this brings its answers to the same threshold
_NEW_QUALITY = 1.2  # taken from a score for each
_WORDS_OF_PASSAGES = 300  # of a long source; a shorter one is read whole, and once for all sentences
_CLAUSE_BREAK = re.compile(r"[,;:] (?:(?:and|but|so|yet) )?| but | (?:and|so) (?=(?:it|we|you|they)\b)")


def tester_for(request: Request, team: Team, pulse: Pulse) -> "Tester | None":
    """An instruction may hold facts too. A capable model is tested only on those that it names as such."""
    if request.allow_new:
        return None
    if request.source:
        return Tester(team.tester(), request.source, request, pulse)
    own = team.assistant() if request.task == "text" and team.can_test() else None
    if own and (stated_facts(request) is not None or not own.is_capable):
        return Tester(own, normalize(request.prompt or ""), request, pulse)
    return None


class Tester:
    def __init__(self, assistant: Assistant, source: str, request: Request, pulse: Pulse) -> None:
        self._assistant = assistant
        self._pulse = pulse
        self._is_long = is_long(source)
        self._keywords = [keyword.text for keyword in request.keywords]
        also_given = " ".join([request.prompt or "", *self._keywords])
        self.evidence = Evidence(source, also_given)
        self._words, facts = SourceWords(source), stated_facts(request)
        self._is_bound = request.source is not None or facts is not None  # to say nothing else
        self._is_lenient = request.source is None and not assistant.is_capable
        is_strict = self.evidence.is_few and self._is_bound and not assistant.is_capable
        self._given = lemmas(f"{source} {also_given}") if is_strict else None
        # What a text should tell: all of a few facts, or an article's lead.
        self._main = set(stems((facts or source) if self.evidence.is_few else " ".join(split_sentences(source)[:2])))
        self._scores: dict[str, float] = {}

    def scores(self, texts: Sequence[str]) -> Job[list[float]]:
        """Of each text's least supported sentence or clause."""
        parts = [[normalize(text[start:end]) for start, end in sentence_spans(text)] for text in texts]
        yield from self._ask(sentence for own in parts for sentence in own)
        for own in parts:
            own += [clause for passed in own if self._scores[passed] >= SUPPORTED for clause in self._asides(passed)]
        yield from self._ask(part for own in parts for part in own)
        return [min((self._scores[part] for part in own), default=SUPPORTED) for own in parts]

    def first_false(self, text: str) -> Job[int | None]:
        """Where the first sentence that may not stand begins. Only a contradiction rules one out of a prompt."""
        for claim in (yield from self.claims(text)):
            if not claim.supported and not (yield from self._may_stand(normalize(text[claim.start : claim.end]))):
                return claim.start
        return None

    def drift(self, passage: str, after: str) -> float:
        """In nats, by its words alone: for those that the source lacks or the text has, less those that it must say.

        Inventing and repeating are the two ways to fill a length without telling more of the source.
        """
        own = stems(passage) if self._is_bound else []
        fresh = set(own) - set(stems(after))
        strays = self.evidence.strays(passage) if own else ()
        return 0.8 * len(strays) + 0.6 * (len(own) - len(fresh)) - 0.7 * len(fresh & self._main)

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
        assistant, new = self._assistant, list(dict.fromkeys(part for part in parts if part not in self._scores))
        for part in new:
            if (
                is_true := self._words.settles(part, self.evidence.source[slice(*self.evidence.best_span(part))])
            ) is not None:
                self._scores[part] = _SURE if is_true else -_SURE
        new = [part for part in new if part not in self._scores]
        if isinstance(assistant, LocalAssistant) and not assistant.is_capable:
            is_few = self.evidence.is_few
            question, offset = (questions.keeps_to, _FEW_FACTS_OFFSET) if is_few else (questions.is_supported, 0)
            asked = [question(self._bearing_on([part]), part) for part in new]
            for part, leaning in zip(new, (yield from assistant.leanings(asked, self._pulse)), strict=True):
                self._scores[part] = leaning + offset - _NEW_QUALITY * len(self._new_qualities(part))
            return
        size = 8 if self._is_long else 60  # sentences to a call; those of a long source each bring their passages
        for own in (new[first : first + size] for first in range(0, len(new), size)):
            prompt, rng = questions.each_supported(self._bearing_on(own), self._keywords, own), np.random.default_rng(0)
            replies = yield from ask(assistant, prompt, len(own), Settings(temperature=0), rng, self._pulse)
            verdicts = verdicts_in("\n".join(replies))
            if any(number not in verdicts for number in range(1, len(own) + 1)):
                raise no_use(assistant, replies)
            self._scores |= {part: _SURE if verdicts[number] else -_SURE for number, part in enumerate(own, 1)}

    def _may_stand(self, doubted: str) -> Job[bool]:
        if not (self._is_lenient and isinstance(self._assistant, LocalAssistant)):
            return False
        (leaning,) = yield from self._assistant.leanings([questions.agrees(self.evidence.source, doubted)], self._pulse)
        return leaning >= _CONTRADICTED

    def _asides(self, sentence: str) -> list[str]:
        """Its clauses that go beyond a few facts. Beside a true clause, a model lets an invented one pass."""
        clauses = [] if self._given is None else _CLAUSE_BREAK.split(sentence.rstrip(".!"))
        return [
            f"{clause[0].upper()}{clause[1:]}."
            for clause in (clauses if len(clauses) > 1 else ())
            if count_words(clause) > 2 and self.evidence.strays(clause)
        ]

    def _new_qualities(self, text: str) -> set[str]:
        """Only of a few facts: a longer source says many a thing in other words."""
        return set() if self._given is None else new_qualities(text, self._given)

    def _bearing_on(self, sentences: list[str]) -> str:
        if self._is_long:
            return "\n".join(self.evidence.bearing_on(sentence, _WORDS_OF_PASSAGES) for sentence in sentences)
        return normalize(self.evidence.source)


def claim_faults(text: str, claims: Sequence[Claim]) -> tuple[Fault, ...]:
    unsupported = (text[claim.start : claim.end] for claim in claims if not claim.supported)
    return tuple(Fault("claim", f'the source does not support "{sentence}"') for sentence in unsupported)
