"""The facts that a request states, one by one, and the limits among them."""

import re
from collections.abc import Iterator
from typing import cast

from keywright.keywords.qualities import stems
from keywright.rules.capitals import in_dictionary
from keywright.rules.meaning import facts_in
from keywright.rules.request import Request
from keywright.rules.text import capitalize, count_words, ends_sentence, split_sentences

_NAMED_FACTS = re.compile(
    r"\b(?:(?:these|following|given) facts\b(?: only| alone)?|facts(?=:))(?:[.:](.*))?", re.IGNORECASE | re.DOTALL
)
NEGATION = re.compile(r"\b(?:no|not|never|none|nor|without|cannot|excluded|excludes)\b|n['’]t\b", re.IGNORECASE)
_RESTRICTION = re.compile(
    r"\b(?:only|except|must|need(?:s|ed)?|requires?|required|up to|max(?:imum)?|minimum"
    r"|contains?|within|keep out|separately)\b",
    re.IGNORECASE,
)
_ONLY = re.compile(r"\bonly\b", re.IGNORECASE)
_USUALLY = re.compile(r"\b(?:usually|normally|typically|generally|often|sometimes)\b", re.IGNORECASE)
_LEAST_PRICE = re.compile(r"\b(?:from|start(?:s|ing)? at) (?:just )?([$£€]\d+)", re.IGNORECASE)
_RANGE = re.compile(r"\d\w*(?: ?[-–] ?| (?:to|until|till|through) )[$£€]?\d|\bbetween \S*\d\w* and ")
_MOST = re.compile(r"\b(?:up to|at most|(?:a )?max(?:imum)?(?: of)?)\b", re.IGNORECASE)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_WHEN = re.compile(
    rf"\d ?[ap]\.?m\b|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|week)day|\b{_MONTH} \d|\d(?:st|nd|rd|th)? {_MONTH}"
)
_NAME_LABEL = re.compile("(?:product(?: name)?|name|title|item|model):", re.IGNORECASE)
_LABEL = re.compile(r"([^:]{1,40}): +(.+)", re.DOTALL)


def stated_facts(request: Request) -> str | None:
    """Its `facts`, or what its prompt says after naming them, as in "using only these facts"."""
    named = _NAMED_FACTS.search(request.prompt or "")
    return request.facts or (named and (named[1] or ""))


def unstated_prompt(request: Request) -> str:
    """Without the facts that it may go on to give."""
    named = None if request.facts else _NAMED_FACTS.search(request.prompt or "")
    return (request.prompt or "")[: named.start(1) if named and named[1] else None]


def each_fact(facts: str) -> list[str]:
    """A whole sentence keeps its full stop, and a fragment has none."""
    parts = [re.sub(r"^[-*•] +", "", part.strip()) for part in re.split("[;\n]", facts)]
    sentences = [sentence for part in parts for sentence in split_sentences(part)]
    found = [fact for own in sentences for fact in (_listed(own) if len(parts) == 1 else [own])]
    if len(found) > len(sentences) or len(parts) > 1:
        found = [fact.removesuffix(".") if count_words(fact) < 5 else fact for fact in found]
    labelled = [match for fact in found if (match := _LABEL.fullmatch(fact))]
    is_alone = len(found) > 1 and [match[0] for match in labelled] == found[:1]
    if is_alone and not _NAME_LABEL.match(found[0]) and _is_name(*labelled[0].groups()):
        return [*labelled[0].groups(), *found[1:]]  # "Quay tote: cotton; navy" opens with a name, not a label
    return found


def _is_name(label: str, fact: str) -> bool:
    """Before a limit it must be plainly one, since "Dishwasher safe: no" cannot be parted."""
    first, *others = label.split()
    is_plain = not in_dictionary(first.lower()) or any(word.istitle() for word in others)
    return not in_dictionary(label.lower()) and (not is_limit(f"{label} {fact}") or (is_plain and " " in fact))


def named_facts(facts: str) -> tuple[str | None, list[str]]:
    """The name of what they are about, if it is labelled so or stands first, and the others."""
    each = each_fact(facts)
    labelled = next(filter(_NAME_LABEL.match, each), None)
    first = "".join(each[:1])
    is_name = any(map(str.isupper, first)) and not (ends_sentence(first) or is_limit(first) or _LABEL.fullmatch(first))
    name = labelled or (first if is_name else None)
    return (without_label(name), [own for own in each if own != name]) if name and len(each) > 1 else (None, each)


def is_limit(fact: str) -> bool:
    return bool(NEGATION.search(fact) or _RESTRICTION.search(fact))


def is_notice(facts: str) -> bool:
    """Whether they hold a date or a time. A notice's reader needs every fact, where a shop's may do with some."""
    return bool(_WHEN.search(facts))


def noted_facts(request: Request) -> list[str]:
    """A notice's facts, as sentences in the user's own words."""
    facts = stated_facts(request) or ""
    return [as_sentence(fact) for fact in each_fact(facts)] if is_notice(facts) else []


def as_sentence(fact: str) -> str:
    return fact if ends_sentence(fact) else f"{capitalize(fact)}."


def omitted_facts(request: Request, text: str) -> list[str]:
    """Those that a text hardly mentions. A headline has no room for them."""
    is_bound = request.task == "text" and not (request.headline or request.allow_new)
    said, facts = set(stems(text)), each_fact(stated_facts(request) or "") if is_bound else ()
    return [fact for fact in facts if share_told(fact, set(stems(fact)), said) < 0.5]


def share_told(fact: str, own: set[str], said: set[str]) -> float:
    """Of a fact's `own` stems. Its day and time alone do not tell what happens then."""
    undated = {stem for stem in stems(_WHEN.sub(" ", fact)) if stem in own and not stem.isdigit()}
    wanted = [own, undated] if _WHEN.search(fact) else [own]
    return min((len(words & said) / len(words) for words in wanted if words), default=1)


def omitted_limits(request: Request, text: str) -> list[str]:
    return list(filter(is_limit, omitted_facts(request, text)))


def omission_notes(request: Request, text: str) -> list[str]:
    omitted = omitted_facts if is_notice(stated_facts(request) or "") else omitted_limits
    return [f'the text leaves out the {"limit" if is_limit(own) else "fact"} "{own}"' for own in omitted(request, text)]


def marks(text: str) -> set[object]:
    """What a telling may neither lose nor add: a negation, "only", "usually", a range, a number or its bound."""
    numbers = [fact for fact in facts_in(_MOST.sub("", text)) if fact.kind == "number"]
    words = {"not": NEGATION, "only": _ONLY, "at most": _MOST, "range": _RANGE, "usually": _USUALLY}
    return {
        *((cast(tuple[object, ...], fact.value)[0], fact.bound) for fact in numbers),  # without its unit
        *(f"from {price}" for price in _LEAST_PRICE.findall(text)),
        *(name for name, pattern in words.items() if pattern.search(text)),
    }


def without_label(fact: str) -> str:
    """ "Colour: navy" is told by "navy". The label of a limit says what it is about, and so stays."""
    labelled = _LABEL.fullmatch(fact)
    return labelled[2] if labelled and not is_limit(fact) and labelled[2].lower() != "yes" else fact


def _listed(sentence: str) -> Iterator[str]:
    """A list's items. A limit stays whole: "not for children, pets or the garden" must never yield "pets"."""
    items, separator = re.split(r" [/|•] ", sentence), " / "
    if len(items) < 3 or 2 * sum(" " in item for item in items) <= len(items):  # as in "sizes S / M / L"
        items, separator = re.split(r", (?!\d{4}\b)", sentence), ", "
    is_prose = ends_sentence(sentence) and ":" not in sentence and count_words(sentence) > 3 * len(items)
    if len(items) < 3 or is_prose:
        yield sentence
        return
    for at, item in enumerate(items):
        rest = items[at + 1 :]
        if is_limit(item) and any(re.search(r"\b(?:or|and)\b", own) or count_words(own) == 1 for own in rest):
            yield separator.join([item, *rest]).removesuffix(".")
            return
        yield item.removesuffix(".")
