"""Telling a list of facts, one or two to a sentence, in their own words and in words that claim nothing."""

import re
from dataclasses import replace
from itertools import dropwhile

from keywright.keywords.facts import is_limit, marks, named_facts, stated_facts, unstated_prompt, without_label
from keywright.keywords.outline import Point, is_early
from keywright.keywords.qualities import is_quality, new_words, stems
from keywright.rules.inflection import analyse
from keywright.rules.planning import Plan
from keywright.rules.request import Keyword
from keywright.rules.text import LIST_MARK, capitalize, count_words, ends_sentence

_FACT, _LIMIT = 20, 100  # what each is worth, beside a wording's costs of a few points
_MOST = {"max", "maxim"}  # stems, for which "up to" will do
_COMMENT = re.compile(
    r"(?:, (?:which|so|\w+ing|perfect|ideal)| (?:(?<!note )that|for (?:an?|the best|easy|added))) [^.]*(?=\.$)"
)
_IT = re.compile(r"(^I|(?<=that )i)t(?:['’]s| ((?:also )?)(\w+)s)\b")
_STUTTER = re.compile(r"\b(\w{3,}?)s? \1s?\b", re.IGNORECASE)
_CLAUSE = re.compile(r"\b(?:is|are|was|has|have|can|will|must|should|it|they|you|we|please)\b", re.IGNORECASE)

# To close a text whose facts fall short of its length. A model's own closing lines invent promises.
_OFFER, _THANKS = Point((), worth=0), Point((), worth=1)
_COURTESIES = {
    _OFFER: (
        "Get in touch with any questions.",
        "Please get in touch if you have any questions.",
        "If you have any questions, please do not hesitate to get in touch.",
    ),
    _THANKS: (
        "Thank you.",
        "Thank you for your understanding.",
        "Thank you very much for your patience and understanding.",
    ),
}


class FactOutline:
    def __init__(self, plan: Plan) -> None:
        self._request = request = plan.request
        name, facts = named_facts(stated_facts(request) or "")
        self._facts = [name, *facts] if name else facts
        self._keywords = " ".join(plan.rules.spellings)
        # Shown the other facts, a model works them into every sentence.
        self.context = name or "".join(
            own.text for own in request.keywords[:1] if not ends_sentence("".join(facts[:1]))
        )
        self._given = {*stems(f"{self._keywords} {unstated_prompt(request)} {self._facts[0]}"), *_MOST}
        self._name = set(stems(" ".join([name, *(own.text for own in request.keywords[:1])]))) if name else set()
        self._is_line = request.headline or request.form in ("bullets", "lines")
        noun = (name or "it").lower().split()[-1]
        self._is_plural = noun.endswith("s") and not noun.endswith(("ss", "us", "is")) and noun in (name or "")

    def points(self, attempt: int) -> list[Point]:
        if self._is_line:
            return [Point(tuple(self._facts[bool(self._name) :][:3]), self._request.keywords)]
        first, *others = self._groups(size=2 - attempt % 2)
        worths = (_LIMIT if is_limit(own[0]) else max(_FACT * len(own) - at, 10) for at, own in enumerate(others))
        points = [Point(first), *(Point(own, worth=worth) for own, worth in zip(others, worths, strict=True))]
        for keyword in self._request.keywords:
            if (at := self._home(keyword, points)) is None:  # a use or an occasion, which follows the features
                at = next((at for at, own in enumerate(points) if own.worth == _LIMIT), len(points))
                points.insert(at, Point((), worth=0))
            points[at] = replace(points[at], using=(*points[at].using, keyword))
        return [*points, _OFFER, *[_THANKS] * ends_sentence(self._facts[-1])]

    def wordings(self, point: Point, reply: str | None) -> dict[str, int]:
        if point.is_courtesy:
            is_bad_news = re.search(
                r"sorry|apolog|late\b|closed|cannot|cancel", f"{self._facts} {self._keywords}", re.I
            )
            return {own: 4 for own in _COURTESIES[point] if is_bad_news or "understanding" not in own}
        if reply is None:
            is_prose, text = all(map(ends_sentence, point.told)), capitalize(", ".join(point.told))
            if self._request.headline:
                return self._plain_headlines(point)
            is_bullet = self._is_line and text[:1].isalpha() and count_words(text) > 1  # "Two doors", but not "2 kg"
            return {text + "." * (not is_prose): 1 if is_prose else 3 if is_bullet else 14} if point.told else {}
        versions = [reply, _COMMENT.sub("", reply) if point.told else reply]
        if self._is_line:
            name = rf"^(?:{LIST_MARK})?(?:(?:The )?{re.escape(self.context)}[,:]? (?!is\b|are\b))?"
            bare = [capitalize(re.sub(name, "", own, flags=re.IGNORECASE)) for own in versions]
            versions = [*bare, *(re.sub(f"^(?:{LIST_MARK})", "", own) for own in versions)]
        if not point.opens:
            versions += list(map(self._with_pronoun, versions))
        costs = {own: cost for own in map(self._agreeing, versions) if (cost := self._cost(point, own)) is not None}
        notes = (own for own in costs if is_limit(" ".join(point.told)) and own.startswith(("It ", "The", "This ")))
        return costs | {
            f"Please note that {own[0].lower()}{own[1:]}": costs[own] + 1 for own in notes if not point.opens
        }

    def _plain_headlines(self, point: Point) -> dict[str, int]:
        fact, name = without_label(point.told[0]).removesuffix("."), self.context
        named = {f"{name}: {fact}": 4, name: 5, f"Discover the {name}": 6} if self._name else {}
        costs = {fact: 7 if count_words(fact) > 1 and fact[0].isalpha() else 12} | named
        return {re.sub(r"\b[a-z]{4,}|^[a-z]", lambda word: capitalize(word[0]), own): costs[own] for own in costs}

    def _cost(self, point: Point, wording: str) -> int | None:
        said, told = set(stems(wording)), " ".join(point.told)
        new = new_words(wording, self._given.union(stems(told)))
        if len(new) > 1 or any(map(is_quality, new)) or _STUTTER.search(wording) or not self._tells(point, wording):
            return None
        asked = set(stems(" ".join([told, *(keyword.text for keyword in point.using)])))
        may_name = point.opens and (point.using or self._request.form != "bullets")
        repeated = set() if may_name else said.intersection(stems(" ".join([*self._facts, self._keywords]))) - asked
        if len(repeated - self._name) > 2 or not (point.told or said & asked):
            return None
        untold = set(stems(" ".join(map(without_label, point.told)))) - said - _MOST
        cost = 5 * len(new) + 2 * len(untold) + len(repeated) ** 2 + 2 * (len(stems(wording)) - len(said))
        cost += 8 * bool(self._is_plural and _IT.match(wording))
        return cost + 8 * (not self._is_line and not _has_verb(wording)) + (not point.told)

    def _tells(self, point: Point, wording: str) -> bool:
        """Each fact, apart from the other, with no number, negation or limit lost or added."""
        said, is_brief = set(stems(wording)), self._request.headline or self._request.max_chars
        if not marks(wording) <= marks(" ; ".join([*point.told, self._keywords])) | marks(self._facts[0]) - {"not"}:
            return False
        if len(point.told) > 1 and not (point.opens and not self._request.form) and not re.search(",| and ", wording):
            return False  # "glass marbles made of plastic"
        if point.told and said.isdisjoint(stems(" ".join(point.told))):
            return False
        for fact in map(without_label, point.told):
            due = set(stems(fact)) - _MOST
            may_go = is_brief and not ((is_limit(fact) or "usually" in marks(fact)) and due & said - self._name)
            is_told = len(due & said) >= (0.75 if ends_sentence(fact) else 0.6) * len(due) and marks(fact) <= marks(
                wording
            )
            if not (may_go or is_told):
                return False
        return True

    def _with_pronoun(self, wording: str) -> str:
        """In place of the product's name, with which a model opens every sentence."""
        first, *others = wording.split()
        rest = list(
            dropwhile(lambda word: word.isalnum() and stems(word) and self._name.issuperset(stems(word)), others)
        )
        if first == "These" and rest != others:
            return " ".join(["They", *rest])
        has_verb = rest and re.fullmatch("also|can|will|must|should|[a-z]+s", rest[0])
        return " ".join(["It", *rest]) if first in ("The", "This", "Our") and has_verb and rest != others else wording

    def _agreeing(self, wording: str) -> str:
        """With "They have" for "It has", if the things are several."""

        def plural(match: re.Match[str]) -> str:
            verb = {None: "are", "i": "are", "ha": "have", "doe": "do", "wa": "were"}.get(match[3], match[3])
            return f"{'T' if match[1] == 'I' else 't'}hey {match[2] or ''}{verb}"

        return (
            _IT.sub(plural, wording)
            if self._is_plural and not re.search(r" and (?:is|has|\w+es) ", wording)
            else wording
        )

    def _groups(self, size: int) -> list[tuple[str, ...]]:
        """A limit stands alone, so that its "not" can reach nothing else; so does a whole sentence."""
        groups: list[tuple[str, ...]] = []
        for fact in self._facts:
            last = groups[-1] if groups else ()
            has_room = 0 < len(last) < (2 if len(groups) == 1 else size)
            if has_room and not any(is_limit(own) or ends_sentence(own) for own in (*last, fact)):
                groups[-1] += (fact,)
            else:
                groups.append((fact,))
        return groups

    def _home(self, keyword: Keyword, points: list[Point]) -> int | None:
        """The point that speaks of it, if any does."""
        own = set(stems(keyword.text))
        shared = [len(own.intersection(stems(" ".join(point.told)))) for point in points]
        if is_early(keyword) or (not keyword.position and keyword is self._request.keywords[0] and not any(shared[1:])):
            return 0
        at = max(range(bool(keyword.position), len(points)), key=shared.__getitem__, default=0)
        return at if shared[at] and 2 * shared[at] > len(own) and (at or not keyword.position) else None


def _has_verb(sentence: str) -> bool:
    """Roughly: a model is apt to give a fact back as the fragment that it was."""
    first, *others = re.findall(r"[^\W\d]+", sentence.lower()) or [""]
    is_command = "VERB" in analyse(first)[1] and analyse(first)[0] == first and "ADJ" not in analyse(first)[1]
    has_subject = first in ("the", "this", "these", "our") and any("VERB" in analyse(word)[1] for word in others[1:])
    return is_command or has_subject or bool(_CLAUSE.search(sentence))
