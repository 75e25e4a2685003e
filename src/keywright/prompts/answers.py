"""Reading a chat model's answer, as a server sends it or as a person copies it from a chat window."""

import re
import unicodedata
from typing import NamedTuple

_FENCED = re.compile(r"^ *```.*\n((?s:.*?))\n *```", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*_])([^*\n]*?[^\s*])\1(?![*\w])")
_ITSELF = r"\b(?:story|text|version|draft|summary|description|wordings?|sentences?|lines|words|rules|table|headline)\b"
_PREFACE = re.compile(
    rf"\A(?:(?:#+ .*|\*\*.*\*\*|Title:.*|(?:Sure|Certainly|Of course|Absolutely|Okay)\b[^.\n]*[:!]|[-*_]{{3,}}"
    rf"|(?:(?:Sure|Certainly|Of course|Okay)\W+)?Here(?: is|['’]s| are| you go)\b(?:.*{_ITSELF}.*|.{{0,12}}):) *\n\s*)+"
)
_REMARK = re.compile(
    rf"\n\s*(?:[-*_]{{3,}}\s+)?[*_]*(?:[(\[]?(?:Word count\W+\d+|(?:About )?\d+ words)\b"
    rf"|(?:Let me know|Would you like|Want me|I can|I hope|Note:|Feel free)(?=.*(?:{_ITSELF}|adjust|tweak|revis))).*\Z",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"^(?:Sentence|Text|Here is|Here's)\b.*:|\n")
_NUMBER = re.compile(r"(?:Sentence )?(\d{1,4})(?:[.):](?:\s+|$)|\s*(?=[|\t]))")
_HEADING = re.compile(r"[-: ]*|(?i:#|no\.|(?:sentence|natural|short|middle|medium|long|wording|version|option)[\w #]*)")


class Row(NamedTuple):
    """The wordings of one sentence."""

    number: int | None
    wordings: list[str]
    opens_paragraph: bool


def plain_answer(reply: str) -> str:
    """Without the fence, title, preface, bold keywords and closing remark that chat models add though told not to."""
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", reply).splitlines()).strip()
    if fenced := _FENCED.search(text):
        text = fenced[1]
    return _EMPHASIS.sub(r"\2", _REMARK.sub("", _REMARK.sub("", _PREFACE.sub("", text)))).strip()


def plain_wording(reply: str) -> str | None:
    """One sentence, without the quotation marks that wrap it. None if it has a label or a remark."""
    is_wrapped = reply[:1] + reply[-1:] in ('""', "“”") and not re.search('["“”]', reply[1:-1])
    return None if _LABELLED.search(reply) else reply[1:-1] if is_wrapped else reply


def rows_of(answer: str) -> list[Row]:
    """Of a table of wordings, with or without numbers. A plain text has none."""
    rows, follows_blank = [], False
    for line in answer.splitlines():
        line = line.strip("| ").removeprefix("- ")
        label = _NUMBER.match(line)
        cells = [_unquoted(cell.strip()) for cell in re.split(r"\\?\||\t", line[label.end() :] if label else line)]
        if line and not all(map(_HEADING.fullmatch, cells)):
            rows.append(Row(int(label[1]) if label else None, list(filter(None, cells)), follows_blank))
        follows_blank = not line
    marked = [at for at, row in enumerate(rows) if row.number is not None or len(row.wordings) > 1]
    if not marked or (len(marked) < len(rows) / 2 and all(len(row.wordings) == 1 for row in rows)):
        return []
    rows = rows[marked[0] : marked[-1] + 1]  # what stands around a table is talk
    is_double_spaced = all(row.opens_paragraph for row in rows[1:])
    return [row._replace(opens_paragraph=False) for row in rows] if is_double_spaced else rows


def verdicts_in(reply: str) -> dict[int, bool]:
    """Each number that it answers Yes or No."""
    found = re.findall(r"^\W*(?:sentence )?(\d*)\W*(yes|no)\b", reply, re.IGNORECASE | re.MULTILINE)
    return {int(number or place): word.lower() == "yes" for place, (number, word) in enumerate(found, 1)}


def _unquoted(cell: str) -> str:
    return re.sub(r"^`(.*)`$", r"\1", cell)
