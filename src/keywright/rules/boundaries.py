"""Where sentences end. Each choice reads only a few words on either side, so the guard can follow a growing text."""

import re
from collections.abc import Iterator

from keywright.rules.stopwords import STOP_WORDS

STOPS = ".!?…。।؟"
CLOSERS = "\"'“”«»)]"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TITLES = "Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|vs|cf|e\\.g|i\\.e"
# Those of other languages. English has a "Sr." too, but after a name.
TITLES += "|Mme|Mlle|MM|Sra|Srta|Sres|Dra|Dña|Sig|Dott|Hr|bzw|(?<=\\b[EeAa]l )Sr|(?<=\\b[Oo] )Sr"
LIST_NUMBER = re.compile(r"(?:[-*•⁃] ?)?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})\.\)?(?=\s|$)")

_SPEECH_VERBS = (
    "said|says|asked|asks|cried|cries|called|calls|shouted|shouts|yelled|yells|whispered|whispers|replied|replies|"
    "answered|answers|exclaimed|added|screamed|wondered|demanded|muttered|murmured|gasped|begged|snapped|insisted|"
    "repeated|pleaded|warned|roared|squealed|told|inquired|suggested|continued"
)
_AFTER_A_TIME = (
    "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|Eastern|Central|Mountain|Pacific|[A-Z]{2,4}|"
    "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.? \\d+"
)
_SAINTS = "Albans|Andrews?|Anne|Edmunds|George|Helens?|James|Johns?|Joseph|Laurent|Louis|Mary|Patrick|Paul|Peter\\w*"
_OTHER_OPENERS = "also however many meanwhile one please later today yesterday everyone people let still yet"
_OPENERS = {word for word in STOP_WORDS if len(word) > 1} - {"don", "ma", "will", "won"}
_OPENERS |= {"a", "i", *_OTHER_OPENERS.split()}
_REACH = 40  # characters that are read before a stop

_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d"
_NOTE_MARK = rf"\[(?:\^?\w{{1,3}}|\d[\d,– -]{{1,20}}|[a-z]+ needed)\]|[{SUPERSCRIPTS}*†‡{_EMOJI}],?"
_GAP = re.compile(
    rf"(?P<stop>[{STOPS}](?: \.(?!\w)){{0,3}})(?P<closers>[{re.escape(CLOSERS)}’]*+(?:[^\S\n]»)?+)"
    rf"(?P<notes>(?:{_NOTE_MARK}){{0,9}})(?P<space>[^\S\n]++)(?!\n|\.(?!\w))(?=(?P<next>\w*))|\n|(?<=\w) (?=• )"
)
_SPEAKER = re.compile(
    rf"(?:(?:{TITLES})\. )?(?:[A-Z][\w'’-]*+ ){{1,3}}(?:[a-z]+ly )?(?:{_SPEECH_VERBS})\b"
    r"(?![,:] ['\"“‘]| (?:nothing|that|yes|no)\b)"
)
_CITATION = re.compile(r"\([^()\n.!?]{1,30}\)[.,;]")
_NAME_AFTER_INITIAL = re.compile(r"[A-Z]\. [A-Z]")
_GOES_WITH_TIME = re.compile(rf"(?:{_AFTER_A_TIME})\b|\(|(?:{TITLES})\. \w")
_SAINT = re.compile(rf"(?:{_SAINTS})\b")
# What a full stop may belong to. The match that starts first counts.
_ABBREVIATION = re.compile(
    r"(?<![^\s(\"“—-])(?:"
    r"(?P<street>[\w,]+\s(?:[A-Z][a-z]+|\d+[a-z]{2})\sSt)"
    r"|(?P<label>(?i:size|vitamin|plan|grade|type|class|group|room|block|option|appendix)\s[A-Z]|(?!by\s)[a-z]+\sI)"
    r"|(?P<time>[\d:.]*(?i:[ap]\.m))"
    r"|(?P<initials>St|[A-Z][a-z]+\sDr|[A-Z]|(?!e\.g|i\.e)(?:[A-Za-z]\.)+[A-Za-z])"
    rf"|(?P<title>{TITLES}|v)"
    r"|(?P<before_number>Nos?|N°|Art|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thurs?|Fri|pp?|ca?|ft"
    r"|(?i:figs?|vols?|ch|chap|sec|para|eq|ref|tel|ext|apt|ste|approx|est|max|min|nr|núm|págs?|aprox))"
    r"|(?P<ordinal>(?<!I )(?i:am|im|vom|zum|zur|der|dem|den|die|das)\s\d{1,2})"  # German: "am 3. Mai"
    r"|(?P<after_name>Co|Corp|Inc|Ltd|Bros|Jr|Sr|Ave|Rd|Blvd|Dept|etc|al)"
    r")\Z"
)


def sentence_ends(text: str) -> Iterator[int]:
    """Offsets, in order. Every line break is one."""
    start = 0
    for gap in _GAP.finditer(text):
        if not gap["stop"]:
            yield gap.start()
        elif _is_list_number(text, start, gap.start("space")) or _goes_on(text, gap):
            continue
        else:
            yield gap.start("space")
        start = gap.end()


def _is_list_number(text: str, start: int, end: int) -> bool:
    return end - start < _REACH and LIST_NUMBER.fullmatch(text[start:end].lstrip()) is not None


def _goes_on(text: str, gap: re.Match[str]) -> bool:
    word, at = gap["next"], gap.end()
    if (word[:1].islower() and word.islower()) or text.startswith("z. B.", at - 3):  # "iPhone" may open a sentence
        return True
    if gap["notes"]:
        return False
    if gap["closers"]:  # "Why?" Tom asked.
        return bool((gap["stop"] != "." and _SPEAKER.match(text, at)) or _CITATION.match(text, at))
    if gap["stop"] != ".":
        return gap["stop"] == ". . ."
    abbreviation = _ABBREVIATION.search(text, max(gap.start() - _REACH, 0), gap.start())
    match abbreviation and abbreviation.lastgroup:
        case "title" | "ordinal":
            return True
        case "street":
            return _SAINT.match(text, at) is not None
        case "time":
            return _GOES_WITH_TIME.match(text, at) is not None
        case "initials":  # "the U.S. Navy", but not "the U.S. It"
            return not (word.istitle() and word.lower() in _OPENERS) or _NAME_AFTER_INITIAL.match(text, at) is not None
        case "before_number":
            return word[:1].isdigit()
        case "after_name":
            return text.startswith("(", at) or (len(word) > 1 and word.isupper())
    return False
