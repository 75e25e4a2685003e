"""Telling a chat model's own talk, and its window's buttons, from the text that it was asked for."""

import re

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import ends_sentence

_WORK = (
    r"\b(?:stor(?:y|ies)|tale|text|versions?|drafts?|summary|description|wordings?|sentences?|lines|\w*words?|rules"
    r"|headlines?|variations?|variants?|requirements|constraints)\b"
)
_CRAFT = (
    r"\b(?:word counts?|\d+[- ]words?\b(?! of)|(?:required|target|key) ?words?|wordings|constraints"
    r"|(?:your|the|all) (?:requirements|specifications|criteria)|as (?:requested|specified)|your (?:prompt|program))\b"
)
_REVISING = (
    r"\b(?:adjust|tweak|revis|rewrit|shorten|shorter|longer|tone|ending|\w+er one|make it \w+ier|any (?:changes|edits))"
)
_ASSENT = r"(?:Sure(?: thing)?|Certainly|Of course|Absolutely|Okay|OK|Got it|Understood|No problem|Happy to help)"
_PREFACE = re.compile(
    rf"{_ASSENT}[.!]?$|{_ASSENT}[,.!—– ]+(?:I|let|here)\b.*(?::$|{_WORK})|Sure thing.*[:!]$"
    r"|(?:What an? \w+|Great|Good|Nice|Fun|Lovely|Love (?:this|the)) (?:prompt|request|challenge|idea|constraints?"
    r"|(?:set|list|combination) of words) ?(?:!|[—–-] )"
    rf"|(?:Here(?: is|'s| are| you go| it is)|Below)\b(?:.*{_WORK}|.{{0,12}}[:.!]$|.*\b(?:for you|your \w+|table):$)"
    rf"|I(?:'ve|'ll|'d be| have| will)? (?:\w+ )?(?:writ|wrot|craft|kep|keep|revis|mend|adjust|happy)\w*\b.*{_WORK}.*:$"
    rf"|(?:Revised|Updated|Final|Corrected|Your|The)? ?{_WORK}(?: \(.*\))?:$|(?:Title|Subject):"
    r"|(?:\w+,? ){0,2}the user (?:wants|is asking (?:me )?for) (?:me to write|an? (?:\S+ ){0,2}(?:story|summary))\b"
    rf"|(?:I'm sorry|Sorry|I apologi[sz]e)?\W*(?:but )?I (?:can't|cannot|am unable to) (?:help|assist|write|comply)"
    rf"(?: with)? (?:that|this)\b",
    re.IGNORECASE,
)
_PREFACE_AND_TEXT = re.compile(rf"\A({_ASSENT}[,.!] Here(?: is|['’]s) [^:.\n]{{,60}}:) +(?=\S)", re.IGNORECASE)
_REPORT = re.compile(
    r"[(\[✅✓✔\ufe0f ]*(?:(?:Total |Final )?(?:Word|Character) count\b|Words\W+\d+|(?:Total|Length)\W+\d+ words"
    r"|(?:About |Exactly |Approximately |~)?\d+ (?:words|characters)(?:\W*$|[,;:)\]])"
    r"|(?:(?:Key|Required |Target )?words(?: used| included)?|Keyword \w+|Verification|Checks?|Changes(?: made)?)"
    r"(?::|$))",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"\(?(?:(?:Just |Please )?Let me know|Would you like|(?:Do you )?want (?:me|a|it)|Shall I|Should I"
    r"|If you(?:'d| would)? (?:like|want|need|prefer)|I can(?: also)? |Happy to|(?:I )?hope (?:you|this|that|it)"
    rf"|Note:|Feel free)(?=.*(?:{_WORK}|{_REVISING}))"
    r"|(?:I )?hope (?:this|that) (?:helps|works)|(?:Tell me|Let me know) what you think"
    r"|(?:I hope you )?enjoy(?:ed)?(?: it)?\W*$"
    r"|(?:This|The|Each|Every) (?:\w+ )?(?:story|version|draft|summary|description|wording) "
    r"(?:uses|includes|meets|keeps|contains|incorporates|follows|comes (?:in|to)|stays)\b",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:Copy|Edit|Retry|Share|code|text|plaintext|txt|markdown|Plaintext|Markdown|Copy table"
    r"|Export to Sheets|Show thinking|Thought process|Thought for [\w ]{1,20}"
    r"|(?:ChatGPT|Claude|Gemini)(?: is AI and)? can make mistakes\b.*)"
)
_GREETING = re.compile(r"(?:Dear|Hi|Hello|Hey|Good (?:morning|afternoon|evening))\b")
LONGEST_TITLE = 10  # words


def is_preface(line: str) -> bool:
    return bool(_PREFACE.match(_straight(line))) or is_report(line) or _is_about_craft(line)


def with_preface_apart(reply: str) -> str:
    """For a text that follows its preface on the same line."""
    return _PREFACE_AND_TEXT.sub(r"\1\n", reply)


def is_report(line: str) -> bool:
    """Whether it opens an account of how the rules were met, as "Word count: 52" does."""
    return bool(_REPORT.match(line))


def is_closing_remark(line: str) -> bool:
    return bool(_OFFER.match(_straight(line))) or _is_about_craft(line)


def mentions_the_work(line: str) -> bool:
    return bool(re.search(f"{_WORK}|{_CRAFT}", line, re.IGNORECASE))


def is_window_label(line: str) -> bool:
    return bool(_WINDOW.fullmatch(line))


def looks_like_title(line: str, next_line: str) -> bool:
    """For a title that has lost its markup, as it does when it is copied from the screen."""
    words = line.strip('"“”').split()
    if not 0 < len(words) <= LONGEST_TITLE or not words[-1][-1].isalnum() or _GREETING.match(line):
        return False
    is_capitalized = all(not word[0].islower() or word in STOP_WORDS for word in words)
    return not next_line or (is_capitalized and ends_sentence(next_line))


def _is_about_craft(line: str) -> bool:
    """A story may speak of a word count too, but not in such a voice."""
    is_in_voice = re.match(r"\W*(?:I|It|This|That|Each|Every|All|These|Note)\b", line) and line[0] not in '"“'
    return bool(is_in_voice and re.search(_CRAFT, line, re.IGNORECASE) and re.search(_WORK, line, re.IGNORECASE))


def _straight(line: str) -> str:
    return line.replace("’", "'")
