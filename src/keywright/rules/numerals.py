"""The numbers in a text, by value, whether in figures or in English words."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from keywright.rules.text import lower_case

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """
first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
sixteenth seventeenth eighteenth nineteenth twentieth
"""
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}  # or else units
_VALUES = (
    {word: value for value, word in enumerate(f"zero {_UNITS} {_TEENS}".split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
)
_IMPLIED = {"both": 2, "pair": 2, "couple": 2, "twice": 2, "trio": 3, "decade": 10, "dozen": 12, "century": 100}
_OFTEN_NO_NUMBER = frozenset({"one", "first", "second", "third", "zero", *_IMPLIED})

NUMBER_WORDS = frozenset({*_VALUES, *_SCALES})


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})\\b"


_UNIT = _any(f"{_UNITS} {' '.join(_ORDINALS.split()[:9])}")
_SMALL = rf"(?:{_any(_TENS)}(?:[\s-]{_UNIT})?|{_any(' '.join(_VALUES))})"
_SCALE = _any(" ".join(_SCALES))
_NUMBER = re.compile(
    r"(?P<figures>\d{1,2}:\d\d(?!\d)|(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?)"
    rf"(?:[\s-]?(?P<scale>{_SCALE}|{_any(' '.join(_SHORT_SCALES))}))?"
    rf"|\b(?:(?:{_SMALL}|{_SCALE})(?:[\s-]{_SCALE}(?:(?:\sand)?[\s-]{_SMALL})?){{0,6}}|{_any(' '.join(_IMPLIED))})",
    re.ASCII,
)
# Other ways in which a source may give a number, each with its plain form.
_REWRITINGS = [
    (re.compile(pattern, re.ASCII), plain)
    for pattern, plain in (
        (r"\b(\d{1,3}),? (\d{3})\b(?:,? (\d{3})\b)?", r"\1\2\3"),  # 10 000
        (r"\b(\d{1,9})(?:,|\. )(\d\d?\b(?: \w+)?)", r"\1.\2"),  # 1,5
        (rf"\b(\d[\d.,]{{0,9}})(?:[-–]| to | and | or )\W?\d[\d.,]{{0,9}} ({_SCALE})", r"\1 \2"),  # 2 to 3 million
        (r"\b(19|20)\d\d[-–/](\d\d)\b", r"\1\2"),  # 2014-15
        (r"\b19(\d0)s", r"\1"),  # the '90s
        (rf"\b({'|'.join(_SCALES)})s", r"\1"),
    )
]


def stated_numbers(text: str, since: int = 0) -> Iterator[tuple[int, int, set[Decimal]]]:
    """The start, end and possible values of each. "One of the" and "at first" state none."""
    for match in _NUMBER.finditer(lower_case(text[since:])):
        if match.group() not in _OFTEN_NO_NUMBER:
            yield since + match.start(), since + match.end(), _readings(match)


def known_numbers(text: str) -> set[Decimal]:
    """Every value that a text gives grounds for. "1.6 billion" gives 1.6 too."""
    values, text = set(), lower_case(text)
    rewritten = (match.expand(plain) for pattern, plain in _REWRITINGS for match in _distinct(pattern.finditer(text)))
    for match in _distinct(_NUMBER.finditer("; ".join([text, *rewritten]))):
        values |= _readings(match)
        if unscaled := _NUMBER.match(re.split(_SCALE, match.group())[0]):
            values |= _readings(unscaled)
    return values


def _distinct(matches: Iterable[re.Match[str]]) -> Iterable[re.Match[str]]:
    return {match.group(): match for match in matches}.values()


def _readings(match: re.Match[str]) -> set[Decimal]:
    figures, scale = match["figures"], match["scale"]
    if not figures:
        return {Decimal(_IMPLIED.get(match.group()) or _value_of_words(re.findall("[a-z]+", match.group())))}
    value = Decimal(figures.replace(",", "").replace(":", "."))
    if ":" in figures and value >= 13:
        return {value, value - 12}
    return {value * _SCALES[scale]} if scale in _SCALES else {value, value * _SHORT_SCALES.get(scale, 1)}


def _value_of_words(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group
