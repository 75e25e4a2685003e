"""Testing each sentence of a text against its source."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from keywright.keywords.evidence import Evidence
from keywright.keywords.facts import each_fact, is_limit, marks, stated_facts
from keywright.keywords.qualities import is_quality, stems
from keywright.prompts import questions
from keywright.prompts.answers import verdicts_in
from keywright.rules.importance import unknown_mentions
from keywright.rules.meaning import SourceWords
from keywright.rules.request import Request
from keywright.rules.result import Claim, Fault
from keywright.rules.text import capitalize, count_words, normalize, sentence_spans, split_sentences
from keywright.writing.condensing import is_long
from keywright.writing.jobs import Job
from keywright.writing.responder import LocalResponder, Pulse, Responder, ask, no_use
from keywright.writing.settings import Settings
from keywright.writing.team import Team

SUPPORTED = 2.0  # log odds; `benchmarks/claims.py` sets it
_CONTRADICTED = -2.0  # likewise
_SURE = 8.0  # likewise, for a verdict that comes without odds
_FEW_FACTS_OFFSET = 1.0  # their question is the stricter; this brings its answers to the same threshold
_NEW_QUALITY = 1.2  # taken from a score for each
_OWN_WORDS = 2.0  # added to it for a sentence that claims nothing in words of its own
_WORDS_OF_PASSAGES = 300  # of a long source; a shorter one is read whole, and once for all sentences
_COURTESY = re.compile(
    r"\b(?:thank|sorry|apolog|appreciat|dear\b|hello|regards|hope|look forward|patience|(?:do not )?hesitate"
    r"|in touch|any questions)\w*",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[,;:] (?:(?:and|but|so|yet) )?| but | (?:and|so) (?=(?:it|we|you|they)\b)")


def tester_for(request: Request, team: Team, pulse: Pulse) -> "Tester | None":
    """An instruction may hold facts too. A capable model is tested only on those that it names as such."""
    if request.allow_new:
        return None
    if request.source:
        return Tester(team.tester(), request.source, request, pulse)
    own = team.responder() if request.task == "text" and team.can_test() else None
    if own and (stated_facts(request) is not None or not own.is_capable):
        return Tester(own, normalize(request.prompt or ""), request, pulse)
    return None


class Tester:
    def __init__(self, responder: Responder, source: str, request: Request, pulse: Pulse) -> None:
        self._responder = responder
        self._pulse = pulse
        self._is_long = is_long(source)
        self._keywords = [keyword.text for keyword in request.keywords]
        also_given = " ".join([request.prompt or "", *self._keywords])
        self.evidence = Evidence(source, also_given)
        self._words, facts = SourceWords(source), stated_facts(request)
        self._is_lenient = request.source is None and facts is None and not responder.is_capable
        self._is_strict = self.evidence.is_few and not (self._is_lenient or responder.is_capable)
        self._limits = list(filter(is_limit, each_fact(facts or source))) if self._is_strict else []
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
            sentence = normalize(text[claim.start : claim.end])
            if self._new_qualities(sentence) or not (claim.supported or (yield from self._may_stand(sentence))):
                return claim.start
        return None

    def drift(self, passage: str, after: str) -> float:
        """In nats, by its words alone: for those that the source lacks or the text has, less those that it must say.

        Inventing and repeating are the two ways to fill a length without telling more of the source.
        """
        if self._is_lenient:
            return 0
        own = stems(passage)
        fresh, strays = set(own) - set(stems(after)), self.evidence.strays(passage)
        return (
            0.8 * len(strays)
            + 0.6 * (len(own) - len(fresh))
            - 0.7 * len(fresh & self._main)
            + 3 * self._new_qualities(passage)
            + 2 * unknown_mentions(passage, after) * (not self.evidence.is_few)
        )

    def claims(self, text: str) -> Job[tuple[Claim, ...]]:
        spans = sentence_spans(text)
        scores = yield from self.scores([text[start:end] for start, end in spans])
        return tuple(
            self.evidence.cited(Claim(*span, score >= SUPPORTED, round(score, 2), (0, 0)), text)
            for span, score in zip(spans, scores, strict=True)
        )

    def _ask(self, parts: Iterable[str]) -> Job[None]:
        responder, new = self._responder, list(dict.fromkeys(part for part in parts if part not in self._scores))
        for part in new:
            nearest = "".join(self.evidence.source[start:end] for start, end in self.evidence.spans(part)[:1])
            rest, courtesies = _COURTESY.subn("", part)
            if courtesies and not (self.evidence.spans(rest) or marks(rest) or self.evidence.strays(rest)):
                self._scores[part] = _SURE
            elif (is_true := self._words.settles(part, nearest)) is not None:
                self._scores[part] = _SURE if is_true else -_SURE
        new = [part for part in new if part not in self._scores]
        if isinstance(responder, LocalResponder) and not responder.is_capable:
            return (yield from self._ask_each(responder, new))
        size = 8 if self._is_long else 60  # sentences to a call; those of a long source each bring their passages
        for own in (new[first : first + size] for first in range(0, len(new), size)):
            prompt, rng = questions.each_supported(self._bearing_on(own), self._keywords, own), np.random.default_rng(0)
            replies = yield from ask(responder, prompt, len(own), Settings(temperature=0), rng, self._pulse)
            verdicts = verdicts_in("\n".join(replies))
            if any(number not in verdicts for number in range(1, len(own) + 1)):
                raise no_use(responder, replies)
            self._scores |= {part: _SURE if verdicts[number] else -_SURE for number, part in enumerate(own, 1)}

    def _ask_each(self, responder: LocalResponder, parts: list[str]) -> Job[None]:
        """A small model's leanings, with what the words themselves show."""
        question = questions.keeps_to if self.evidence.is_few else questions.is_supported
        vouched = "".join(f"; {keyword}" for keyword in self._keywords) * self.evidence.is_few
        asked = [question(self._bearing_on([part]) + vouched, part) for part in parts]
        for part, leaning in zip(parts, (yield from responder.leanings(asked, self._pulse)), strict=True):
            self._scores[part] = leaning + self._shown_by_words(part)
        # The other way about: a sentence that puts a limit in its own words must still state that limit.
        pairs = [(part, limit) for part in parts for limit in self._limits if self._rewords(part, limit)]
        leanings = yield from responder.leanings([questions.keeps_to(*pair) for pair in pairs], self._pulse)
        for (part, _), leaning in zip(pairs, leanings, strict=True):
            self._scores[part] = min(self._scores[part], leaning + _FEW_FACTS_OFFSET)

    def _shown_by_words(self, sentence: str) -> float:
        """Log odds to add: the model doubts many a sentence in its facts' own words, and passes many a mild quality."""
        if not self.evidence.is_few:
            return 0
        is_plain = not self.evidence.strays(sentence)
        return _FEW_FACTS_OFFSET + _OWN_WORDS * is_plain - _NEW_QUALITY * self._new_qualities(sentence)

    def _new_qualities(self, sentence: str) -> int:
        """Only against a few facts: a longer source says many a thing in other words."""
        return sum(map(is_quality, self.evidence.strays(sentence))) if self._is_strict else 0

    def _rewords(self, sentence: str, limit: str) -> bool:
        own = set(stems(limit))
        return 2 * len(own.intersection(stems(sentence))) > len(own) and bool(self.evidence.strays(sentence))

    def _may_stand(self, doubted: str) -> Job[bool]:
        if not (self._is_lenient and isinstance(self._responder, LocalResponder)):
            return False
        (leaning,) = yield from self._responder.leanings([questions.agrees(self.evidence.source, doubted)], self._pulse)
        return leaning >= _CONTRADICTED

    def _asides(self, sentence: str) -> list[str]:
        """Its clauses, if they go beyond the source or join its passages. A true one can carry a false one past."""
        evidence, clauses = self.evidence, _CLAUSE_BREAK.split(sentence.rstrip(".!"))
        if self._responder.is_capable or self._is_lenient or len(clauses) == 1:
            return []
        is_joined = not evidence.is_few and len(evidence.spans(sentence)) > 1
        return [
            f"{capitalize(own)}." for own in clauses if count_words(own) > 2 and (is_joined or evidence.strays(own))
        ]

    def _bearing_on(self, sentences: list[str]) -> str:
        if self._is_long:
            return "\n".join(self.evidence.bearing_on(sentence, _WORDS_OF_PASSAGES) for sentence in sentences)
        return normalize(self.evidence.source)


def claim_faults(text: str, claims: Sequence[Claim]) -> tuple[Fault, ...]:
    spans = ((claim.start, claim.end) for claim in claims if not claim.supported)
    return tuple(Fault("claim", f'the source does not support "{text[slice(*span)]}"', *span) for span in spans)
