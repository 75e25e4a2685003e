"""Summarizing by an article's own sentences. Each is shortened by itself, so that no two facts can be merged."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from difflib import SequenceMatcher

from keywright.keywords.outline import Point, is_early
from keywright.keywords.qualities import stems
from keywright.rules.balance import is_balanced
from keywright.rules.importance import points_back
from keywright.rules.inflection import analyse, content_words
from keywright.rules.meaning import facts_in, undated
from keywright.rules.planning import Plan
from keywright.rules.request import Keyword
from keywright.rules.text import capitalize, count_words, ends_sentence, normalize, split_sentences
from keywright.rules.trimming import without_asides

_SPOKEN = re.compile(r"""^\W*["“]|\?|: ["“]|\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b""")
_LINK = re.compile(r"^(?:But|And|However|Meanwhile|Plus|Yet|Still|Also|Finally|Now),? ")
_NARROWING = re.compile(
    r"\b(?:one of|(?:an)?other|part of|former|attempt\w*|tried|if|unless|almost|nearly|some of|most of|deni\w+)\b"
)
_TITLE = "(?:Mrs?|Ms|Miss|Dr)"
_BACK_REFERENCE = re.compile(r"\b(?:the|s?he|they|it)\b", re.IGNORECASE)
_FULL_NAME = re.compile(rf"\b(?!{_TITLE}\b)([A-Z][a-z]+) (?=([A-Z][\w-]+)\b(?! [A-Z]))")
_NAMELESS = re.compile(r"The [a-z\d]|The \S+ [a-z]+,|(?:It|He|She|They)\b")
_NEAR = 5  # sentences from the lead on
_MOST_NEW_WORDS = 4  # that say who or what is meant


class ArticleOutline:
    def __init__(self, plan: Plan, notes: str | None = None) -> None:
        """A model's `notes` on a long document show which of its sentences matter."""
        self._plan = plan
        sentences = split_sentences(undated(plan.request.source or ""))
        self._sentences = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences))
        self._stems = [set(stems(sentence)) for sentence in self._sentences]
        self._holds = [set(plan.rules.keyword_finder.find(normalize(own))) for own in self._sentences]
        self._is_news = notes is None
        self._weights = self._weigh(notes)
        self._first_names = defaultdict[str, set[str]](set)
        for first, last in _FULL_NAME.findall(" ".join(self._sentences)):
            self._first_names[last] |= set() if analyse(first.lower())[1] or not content_words(first) else {first}
        self.context = self._lead = ""

    def points(self, attempt: int) -> list[Point]:
        using = self._homes(attempt)
        lead, room = next(iter(using)), (1.3 + attempt / 3) * self._plan.lengths[1]
        # A sentence from further on is apt to speak of another time or place, and seem to speak of the lead's.
        near = {*range(min(lead + _NEAR, len(self._sentences))), *(at - 1 for at in using if at)}
        for at in sorted(
            range(len(self._sentences)), key=lambda at: (at not in near and self._is_news, -self._weights[at])
        ):
            if sum(count_words(self._sentences[own]) for own in using) > room:
                break
            using.setdefault(at, [])
        self.context, self._lead = self._around(using), self._sentences[lead]
        return [
            Point(
                (self._sentences[at],),
                tuple(using[at]),
                None if at == lead else round(5 * max(self._weights[at], 0)),
                self._sentences[at - 1] if at else None,
            )
            for at in sorted(using, key=lambda at: (at != lead, at))
        ]

    def wordings(self, point: Point, reply: str | None) -> dict[str, int]:
        whole = capitalize(_LINK.sub("", reply or point.told[0]))
        versions = (self._with_full_names(point, own) for own in (whole, *without_asides(whole)))
        return {own: cost for own in versions if (cost := self._cost(point, own)) is not None}

    def _homes(self, attempt: int) -> dict[int, list[Keyword]]:
        """The lead, and then a sentence for each keyword that it does not hold. Later attempts try the next best."""
        keywords, numbers = self._plan.request.keywords, range(len(self._sentences))
        early = {number for number, own in enumerate(keywords) if is_early(own)}
        free = {number for number, own in enumerate(keywords) if not own.position}
        leads = sorted(
            numbers, key=lambda at: -self._weights[at] - 1.5 / (1 + at) - 0.4 * bool(self._holds[at] & early)
        )
        lead = leads[min(attempt // 2, len(leads) - 1)]
        using = {lead: [keywords[number] for number in sorted(early | self._holds[lead] & free)]}
        for number, keyword in enumerate(keywords):
            is_subject = keyword.text[0].isupper() and sum(number in own for own in self._holds) > 2
            if (
                number in free
                and is_subject
                and not (attempt or using[lead][1:])
                and _NAMELESS.match(self._sentences[lead])
            ):
                using[lead] = [*dict.fromkeys([keyword, *using[lead]])]
            if keyword not in using[lead]:
                own = set(stems(keyword.text))
                fits = [
                    2 * (number in self._holds[at]) + len(own & self._stems[at]) / (len(own) or 1) for at in numbers
                ]
                homes = [at for at in numbers if fits[at] and at != lead]
                homes.sort(key=lambda at: -fits[at] - self._weights[at] - 0.3 * (at in using))
                using.setdefault([*homes, lead][attempt % 2 if len(homes) > 1 else 0], []).append(keyword)
        return using

    def _cost(self, point: Point, wording: str) -> int | None:
        (sentence,) = point.told
        given = set(stems(" ".join([sentence, "said Mr Mrs Ms", *(keyword.text for keyword in point.using)])))
        new = [word for word in content_words(wording) if not given.issuperset(stems(word))]
        is_resolved = len(new) <= _MOST_NEW_WORDS and set(stems(" ".join(new))) <= set(stems(self.context))
        if not is_resolved or any(analyse(word)[1] == ("VERB",) for word in new) or count_words(wording) < 5:
            return None
        if not (is_balanced(wording) and _keeps_limits(sentence, wording)) or (point.opens and points_back(wording)):
            return None
        if _swaps_names(sentence, wording):
            return None
        old, kept = (Counter(fact.kind for fact in facts_in(own)) for own in (sentence, wording))
        lost, cut = old - kept, len(set(stems(sentence)) - set(stems(wording)))
        cost = 3 * (lost["hedge"] + lost["qualifier"]) + (2 * lost["number"] + cut) // (2 if point.opens else 4)
        blocks = SequenceMatcher(None, stems(sentence), stems(wording), autojunk=False).get_matching_blocks()
        moved = len(stems(wording)) - sum(block.size for block in blocks)  # a model garbles what it rearranges
        cost += min(moved, 3) + sum(word.title() not in wording for word in new)
        return cost + 7 * bool(point.opens and _NAMELESS.match(wording)) + 6 * bool(_SPOKEN.search(wording))

    def _with_full_names(self, point: Point, wording: str) -> str:
        """ "Mr Voss" becomes "Carl Voss", unless the lead has named him, or the article has two of that name."""

        def full(titled: re.Match[str]) -> str:
            firsts, is_known = self._first_names.get(titled[1], set()), titled[1] in self._lead and not point.opens
            return titled[0] if is_known or len(firsts) != 1 else f"{min(firsts)} {titled[1]}"

        return re.sub(rf"\b{_TITLE}\.? ([A-Z][\w-]+)\b(?! [A-Z])", full, wording, count=1)

    def _weigh(self, notes: str | None) -> list[float]:
        """News comes first. A sentence also counts for its keywords, and for words that the rest comes back to."""
        spread = Counter(stem for own in self._stems for stem in own)
        central = [sum(math.log(spread[stem]) for stem in own) / math.sqrt(len(own) + 4) for own in self._stems]
        if noted := set(stems(notes or "")):
            central = [sum(1 / spread[stem] for stem in own & noted) / math.sqrt(len(own) + 4) for own in self._stems]
        most = (max(central) or 1) / (4 if noted else 1)
        return [
            central[at] / most
            + 2 / math.sqrt(1 + at)
            + 0.3 * len(self._holds[at])
            - bool(_SPOKEN.search(sentence))
            - 0.8 * all(fact.kind not in ("name", "number") for fact in facts_in(sentence))
            - 2 * (count_words(sentence) < 5 or not ends_sentence(sentence))
            for at, sentence in enumerate(self._sentences)
        ]

    def _around(self, chosen: Collection[int]) -> str:
        """With the sentence before each, and the first, so that a model can tell who is who."""
        shown = {0, *chosen, *(at - 1 for at in chosen if at and _BACK_REFERENCE.search(self._sentences[at][:30]))}
        return " ".join(self._sentences[at] for at in sorted(shown))


def stands_alone(sentence: str) -> bool:
    """Not if it speaks of "he" or "they" before it has named anyone."""
    before = re.split(r"\b(?:s?he|they|his|her|their)\b", sentence, maxsplit=1)[0]
    return not points_back(sentence) and (before == sentence or any(own.kind == "name" for own in facts_in(before)))


def _keeps_limits(sentence: str, wording: str) -> bool:
    """No number, time or negation is new. A negation, a hedge or a "former" goes only with the words after it."""
    old, new = ({(fact.kind, fact.value, fact.bound) for fact in facts_in(own)} for own in (sentence, wording))
    if any(kind in ("number", "negation", "time") for kind, _, _ in new - old):
        return False
    doubts = (own for own in facts_in(sentence) if own.kind in ("negation", "hedge"))
    lost = [own.words for own in doubts if (own.kind, own.value, None) not in new]
    lost += [words for words in _NARROWING.findall(sentence.lower()) if words[:4] not in wording.lower()]
    followings = (set(stems(sentence.lower().partition(words)[2])[:3]) for words in lost)
    return not any(2 * len(following.intersection(stems(wording))) > len(following) for following in followings)


def _swaps_names(sentence: str, wording: str) -> bool:
    """Told to bring a name forward, a model may give it another's part. A passive or a possessive swaps nothing."""
    old, new = (
        [stems(fact.words)[-1:] for fact in facts_in(own) if fact.kind == "name"] for own in (sentence, wording)
    )
    shared = [[name for name in one if name in other][:1] for one, other in ((old, new), (new, old))]
    return shared[0] != shared[1] and not re.search(r" by |['’]s ", wording)
