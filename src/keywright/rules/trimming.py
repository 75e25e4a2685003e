"""Small edits of an English sentence that need no model."""

import re
from collections.abc import Iterator

from keywright.rules.inflection import analyse
from keywright.rules.text import capitalize

# Empty wherever they lead into another word.
_REMARKS = "unfortunately|fortunately|regrettably|luckily|obviously|actually|of course|in fact|moreover|furthermore"
_DEGREES = "really|very|extremely|incredibly|quite|definitely|indeed"
# Empty before a verb or an adjective, but not in "explain it simply to him".
_EMPHASES = "literally|absolutely|totally|utterly|truly|simply"
_BEFORE_EMPHASIS = r"\b(?:am|is|are|was|were|be|been|has|have|had|will|can|must|I|we|they|he|she|an?)|['’](?:m|s|re|ve)"
# Empty only between commas: "sadly" may tell how, and "basically the same" is a hedge.
_ASIDE_WORDS = """
sadly|happily|thankfully|honestly|frankly|basically|indeed|additionally|in addition|
as you (?:may )?(?:already )?know|needless to say
"""
_PRAISE = """
best|finest|amazing|awesome|beautiful|brilliant|excellent|exciting|fabulous|fantastic|gorgeous|incredible|lovely|
marvellous|nice|perfect|stunning|superb|terrific|wonderful
"""
_OPENINGS = r"""
please (?:note|be aware|be advised|remember) that|it (?:should be|is worth) not(?:ed|ing) that|
(?:we are|we're|I am|I'm) (?:very )?(?:pleased|delighted|happy|glad|sorry|writing) to (?:say|announce|{tell}) that|
(?:we|I) (?:would like|just wanted|wanted|wish|regret) to (?:{tell}) that|this is (?:just )?a reminder that
""".replace("{tell}", "(?:tell|inform|remind) you|let you know")
_SHORTER = {
    "in order to": "to",
    "due to the fact that": "because",
    "in the event that": "if",
    "at this point in time": "now",
    "on a regular basis": "regularly",
    "for the duration of": "during",
    "do not hesitate to ": "",
}
_STOPS, _DASHES = ("!", "…", "..."), ("—", "–")
_LINK = r"(?:and|but|or|so|yet|not|which|who|because|though|although|especially|including|even|with)\b"
_SUBJECT = r"(?:I|we|you|he|she|it|they|there|this|that|these|an?|the|our|your|no)\b"


def _any(words: str) -> str:
    return "(?:" + words.replace("\n", "") + r")\b"


_EMPTY = re.compile(
    rf"(?:^|(?<=, )){_any(f'{_REMARKS}|{_ASIDE_WORDS}')}(?=, \w)|^{_any(_OPENINGS)}"
    r"|(?<![\w-])(?<!\bthe )(?<!\bthis )(?<!\bthat )(?<!\band )(?<!\bso )(?!very much|quite an?\b|quite the)"
    rf"(?:{_any(_REMARKS)}|(?P<degree>{_any(_DEGREES)}|(?P<emphasis>{_any(_EMPHASES)})))(?= (?!(?:and|or|but)\b)\w)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?:\b(?:not|no|never|cannot)|n['’]t)\b[^,;:]*$", re.IGNORECASE)
# "They are the best chairs" says nothing without its word.
_PRAISING = re.compile(
    rf"(?<!is the )(?<!are the )(?<!was the )(?<!were the )(?<!['’]s the )"
    rf"{_any(_PRAISE)}(?= (?!of|to|for|in|at|and|or|with|that|regards|wishes)[^\W\d])",
    re.I,
)
_OPENING_PHRASE = re.compile(
    r"(?:\w+|(?:If|When|As|After|Before|Because|Since|While|On|In|At|For|From|Dear|Hi|Hello) [^,]*),$"
)
_ASIDE = re.compile(r" \([^()]*\)|, (?:which|who|whose) (?:[^,;:()]|,(?=\d))*(?:,(?= (?P<next>[a-z]+))|(?=[.!]$))")
_BEFORE_A_VERB = re.compile("is|are|was|were|has|have|had|will|would|can|cannot|could|may|might|must|should|also|now")
# Only what adds to the first clause: a "but", an "if" or an "only" would limit it.
_LAST_CLAUSE = re.compile(
    r"((?:\S+ ){4,}\S+)(?:, (?:and|as|so)|;) ((?:I|we|you|he|she|it|they|there|(?:an?|the|no) (?:\w+ ){1,2}"
    r"(?:is|are|was|were|will|has|have))\b(?!.*\b(?:but|only|unless|except|otherwise)\b)[^,;]*)([.!])"
)
_SUBORDINATE = re.compile(r"\b(?:If|When|Although|Though|While|Unless|Because|As|Since|Once|After|Before)\b[^,]*$")


def without_empty_words(sentence: str) -> Iterator[str]:
    """Without each in turn, then without all. The meaning stays."""
    spans = [match.span() for match in _EMPTY.finditer(sentence) if _is_empty(match)]
    yield from (_without(sentence, *span) for span in spans)
    for span in reversed(spans):
        sentence = _without(sentence, *span)
    for long, short in _SHORTER.items():
        sentence = re.sub(rf"(?<= ){long}\b", short, sentence)
    yield sentence


def without_praise(sentence: str, start: int, end: int) -> str | None:
    """If that is a word of praise before its noun. Any other adjective may be a fact, as "unpaid" is."""
    found = _PRAISING.match(sentence, start)
    return _without(sentence, start, end) if found and found.end() == end else None


def without_mark(sentence: str, mark: str) -> str:
    """With another mark in its place, if the words around it show which. A dash may mean "to", as in a range."""
    own = rf" *(?:{re.escape(mark)})+ *"
    if mark in _STOPS:
        within = re.sub(rf"(?<=[^\s\d]){own}(?={_LINK})", ", ", sentence)
        return re.sub(rf"(?<=\S){own}(?=[A-Z]|$)", ". ", within).strip()
    if mark not in (*_DASHES, ";") or re.search(rf"\w–\w|{own}[\d$£€]", sentence):
        return sentence
    match re.split(own, sentence):
        case [head, tail] if re.match(_LINK, tail):
            return f"{head}, {tail}"
        case [head, tail] if mark == ";" and tail[:1].isalpha():
            return f"{head}. {capitalize(tail)}"
        case [head, tail] if re.match(_SUBJECT, tail) and ":" not in sentence:
            return f"{head}: {tail}"
        case [head, aside, tail] if mark != ";" and aside[:1].islower() and tail[:1].islower():
            return f"{head} ({aside}) {tail}"
    return sentence


def without_asides(sentence: str) -> Iterator[str]:
    """Without each parenthesis, or clause after a comma that begins with "which" or "who"."""
    # A verb must follow a clause's closing comma. Otherwise that comma may be a list's, within the clause.
    asides = (own for own in _ASIDE.finditer(sentence) if not own["next"] or _opens_a_predicate(own["next"]))
    return (sentence[: aside.start()] + sentence[aside.end() :] for aside in asides)


def last_clause_apart(sentence: str) -> tuple[str, str] | None:
    """The sentence without a last clause that could stand by itself, and that clause."""
    found = _LAST_CLAUSE.fullmatch(sentence) if len(sentence) < 600 else None
    return (found[1] + found[3], found[2]) if found and not _SUBORDINATE.match(found[1]) else None


def _opens_a_predicate(word: str) -> bool:
    lemma, parts = analyse(word)
    is_finite = (
        "VERB" in parts and not word.endswith("ing") and ("NOUN" not in parts or word not in (lemma, f"{lemma}s"))
    )
    return is_finite or bool(_BEFORE_A_VERB.fullmatch(word))


def _is_empty(found: re.Match[str]) -> bool:
    """A degree that is denied, as in "will not be very long", is a fact."""
    before = found.string[max(found.start() - 80, 0) : found.start()]
    if found["emphasis"] and not re.search(rf"(?:{_BEFORE_EMPHASIS}) $", before, re.IGNORECASE):
        return False
    return not (found["degree"] and _DENIED.search(before))


def _without(sentence: str, start: int, end: int) -> str:
    head, tail = sentence[:start].rstrip(), sentence[end:]
    if tail.startswith(","):
        needs_comma = _OPENING_PHRASE.match(head) or re.match(r", (?:and|but|or|which|who|although)\b", tail)
        head, tail = head if needs_comma else head.removesuffix(","), tail[1:]
    tail = tail.lstrip()
    if sentence[start].isupper() and tail.split(" ")[0].islower():
        tail = capitalize(tail)
    if article := re.search(r"\b[Aa]n?$", head):
        head = head[: article.start() + 1] + "n" * bool(re.match("[aeio]|un(?!i)|h(?:our|on)", tail, re.IGNORECASE))
    return f"{head} {tail}" if sentence[:start].endswith(" ") else head + tail
