"""Whether a text's quotation marks and brackets are all closed."""

import re

_CLOSER_OF = {"(": ")", "[": "]", "{": "}", "“": "”", "„": "“", "«": "»", "‘": "’"}
_MARK = re.compile(
    r"""(?P<not_a_mark>(?<=\w)['’](?=\w)"""  # it's
    r"""|(?<!\w)['‘’](?i:em|til|tis|twas|n['’]?|cause|\d\ds?)(?!\w)"""  # 'til, the '90s
    r"""|[:;]-?[()](?!\w))"""  # a smiley
    r"""|[][(){}„“”«»‘’"']"""
)
_LIST_LABEL = re.compile(r"(?<!\S)(?:\d\d?|[a-z])\Z")


def is_balanced(text: str) -> bool:
    return not unmatched_marks(text)


def unmatched_marks(text: str) -> str:
    """The marks that close nothing, then those left open, in their curly forms. Apostrophes and inches are neither."""
    stray, opened = "", list[str]()
    for match in _MARK.finditer(text):
        if match["not_a_mark"]:
            continue
        mark, before = match[0], text[max(match.start() - 3, 0) : match.start()]
        if mark in "\"'":
            opens = (not before or before[-1].isspace() or before[-1] in "([{“‘") or (
                before[-1] in "—–:\"'" and text[match.end() : match.end() + 1].isalnum()
            )
            mark = ("“”" if mark == '"' else "‘’")[not opens]
        if opened and (_CLOSER_OF[opened[-1]] == mark or opened[-1] + mark == "„”"):
            opened.pop()
        elif mark in _CLOSER_OF:
            opened.append(mark)
        elif not _needs_no_partner(mark, before):
            stray += mark
    return stray + "".join(opened)


def _needs_no_partner(closer: str, before: str) -> bool:
    """As in "the dogs' bowls", a 12" pan, or "a) tea"."""
    if closer == ")":
        return _LIST_LABEL.search(before) is not None
    return before[-1:].isalnum() if closer == "’" else closer == "”" and before[-1:].isdigit()
