"""Reading a chat model's answer, as a server sends it or as a person copies it from a chat window."""

import html
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from keywright.prompts import talk
from keywright.rules.matching import letter_runs
from keywright.rules.text import compose, count_words, ends_sentence, is_word, normalize, unwrapped

_FENCE = re.compile(r" *(?:```[^`]*|~~~\w*|:::.*)")  # the last is ChatGPT's, around a piece of writing
_OPENS_ON_ITS_LINE = re.compile(r"^ *```(?=[^`\n]*[.!?]\s)", re.MULTILINE)
_CLOSES_ON_ITS_LINE = re.compile(r"(?<=[.!?\"”])```$", re.MULTILINE)
_BETWEEN_ROWS = re.compile(r"^```\n+```\w*\n(?=(?!1\.)\d+\. .*\|)", re.MULTILINE)  # a block for each row is one table
_FENCE_ON_SCREEN = re.compile(r"^(?:Copy code|CopyEdit|Use code with caution\.?)$", re.MULTILINE)
_RULE = re.compile(r" *(?:(?:[-*_] ?){3,}|⸻)")
_SPEAKER = re.compile(r"^(?:ChatGPT|Claude|Gemini|Copilot) (?:said|responded):?$", re.MULTILINE)
_TITLE = re.compile(r" *(?:#+ .*|\*\*[^*]*[^*.!?]\*\*)")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,2}|`)(?=[^\s*_])((?:(?!\1)[^*])++)(?<![\s\\])\1(?![*\w])")
_DECORATION = re.compile(
    r"^ *(?:#+|>+|[●⏺])(?: +|$)|\*\*|\\(?=[^\w\s])|\[cite_start]| ?\[cite: [\d, ]+]| ?:contentReference\[\S*}"
    r"| ?【[^【】]*†[^【】]*】| ?\ue200[^\ue200\ue201]*\ue201|\x1b\[[\d;]*m"
)
_COUNT = re.compile(r"(?<=\S) (?:[-–—] )?[(\[](?:word count: \d+|~?\d+ words?)[)\]]\.?(?= *(?:[|\t]|$))", re.IGNORECASE)
_LABEL = re.compile(r"^(?:Story|Text|Summary|Headline|Description|Draft|Answer): +")
_LABELLED = re.compile(r"^(?:Sentence|Text|Here is|Here's)\b.*:|\n")
_PART = re.compile(
    r"\W{0,9}(?i:Story|Draft|Version|Option) #?(\d{1,4})(?: of \d+)?(?: \([^()]*\))?"
    r"(?:(?:[:.] | -| ?[–—]) *(\W*\w.*)|\W*)"
)

_NUMBER = re.compile(r"(?:Sentence (\d{1,4})[.):]?|\(?(\d{1,4})([a-h])?(?:[.):]|(?= *(?:[|\t]|$))))(?:\s+|$|(?=\|))")
_BULLET = re.compile(r"^\s*(?:[-*•◦–]|\(?[a-h][.)])\s+")
_SIZE = r"(?:(?:even |extra |very )?(?:natural|original|short|middle|medium|long)(?:er|est)?|wording|version|option)"
_SIZE_LABEL = re.compile(
    rf"^\(?{_SIZE}(?: {_SIZE}| \w)?(?: \([^()]*\))?[:)] +| [(\[](?:{_SIZE}|[-+]?\d\d?)[)\]]$", re.IGNORECASE
)
_COLUMN = re.compile(rf"[-: ]*|#|no\.|(?:sentence|line|{_SIZE})(?:[ /]+(?:{_SIZE}|[\w#]|\([^()]*\)))*", re.IGNORECASE)
_BREAK = re.compile(r"\W*+(?:(?:new )?paragraph(?: \d+| break)?|(?:blank|empty) line)?\W*", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"“”]*)["”]')


class Row(NamedTuple):
    """The wordings of one sentence."""

    number: int | None
    wordings: list[str]
    opens_paragraph: bool


class Part(NamedTuple):
    """One of the texts in a reply, with the number in its heading."""

    number: int | None
    reply: str


def parts_of(reply: str) -> list[Part]:
    """What stands under each heading such as "Story 2" or "Option 1". Each further code block is a part too."""
    parts: list[tuple[int | None, list[str]]] = [(None, [])]
    is_fenced = False
    for line in _lines(reply):
        if _FENCE.fullmatch(line):
            is_fenced = not is_fenced
            if is_fenced and any(map(_FENCE.fullmatch, parts[-1][1])):
                parts.append((None, []))
        if "|" not in line and (heading := _PART.fullmatch(_unmarked(line))):
            rest = heading[2] or ""
            is_title = rest and count_words(rest) <= talk.LONGEST_TITLE and not rest.rstrip('"”').endswith(".")
            parts.append((int(heading[1]), ["```"] * is_fenced + [f"# {rest}" if is_title else rest]))
        else:
            parts[-1][1].append(line)
    return [Part(number, "\n".join(lines)) for number, lines in parts]


def plain_answer(reply: str) -> str:
    return read_answer(reply)[0]


def read_answer(reply: str, keywords: Sequence[str] = (), opening: str = "") -> tuple[str, list[str]]:
    """The answer without the markup, title and talk that chat models add though told not to, and the lines left out.

    The user's own `keywords` and `opening` are never taken for markup or talk.
    """
    marked, left_out = _inside_fence(_lines(reply))
    is_literal = any(_unmarked(words) != words for words in (*keywords, opening.strip()))
    lines = ["" if _RULE.fullmatch(line) else line if is_literal else _unmarked(line) for line in marked]
    filled = [at for at, line in enumerate(lines) if line.strip()]

    def may_go(at: int) -> bool:
        return not _is_row(lines[at]) and not normalize(opening).startswith(normalize(lines[at]))

    def is_talk_before(at: int) -> bool:
        return may_go(at) and talk.is_preface(lines[at].strip())

    def is_title(at: int) -> bool:
        return may_go(at) and bool(_TITLE.fullmatch(marked[at]) or talk.looks_like_title(lines[at], lines[at + 1]))

    kept = list(filled)
    while kept and is_talk_before(kept[0]):
        kept.pop(0)
    kept = kept[: _end_of_text(lines, marked, kept)]
    if len(kept) > 1 and is_title(kept[0]):
        kept.pop(0)
    while len(kept) > 1 and (is_talk_before(kept[0]) or (marked[kept[0]].startswith("#") and is_title(kept[0]))):
        kept.pop(0)
    body = range(kept[0], kept[-1] + 1) if kept else range(0)
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(_COUNT.sub("", lines[at]) for at in body)).strip()
    left_out += [lines[at].strip() for at in filled if at not in body]
    if not (opening and normalize(text).startswith(normalize(opening))):
        text = _unquoted(_LABEL.sub("", text))
    return text, list(filter(is_word, left_out))


def plain_wording(reply: str) -> str | None:
    """One sentence, without the quotation marks that wrap it. None if it has a label or a remark."""
    return None if _LABELLED.search(reply) else _unquoted(reply)


def rows_of(answer: str) -> list[Row]:
    return read_table(answer)[0]


def read_table(answer: str) -> tuple[list[Row], list[str]]:
    """The rows of a table of wordings, with or without numbers, and the lines around it. A plain text has no rows."""
    rows = _rows(answer)
    marked = [at for at, row in enumerate(rows) if row.number is not None or len(row.wordings) > 1]
    if not marked or (len(marked) < len(rows) / 2 and all(len(row.wordings) == 1 for row in rows)):
        return [], []
    start, end = marked[0], marked[-1] + 1
    if rows[start].number is None:  # with the numbers lost, a sentence that has one wording is known by its place alone
        while start and not rows[start].opens_paragraph and ends_sentence(rows[start - 1].wordings[0]):
            start -= 1
        while end < len(rows) and not rows[end].opens_paragraph and ends_sentence(rows[end].wordings[0]):
            end += 1
    around = [row.wordings[0] for row in rows[:start] + rows[end:]]
    rows = [row for row in rows[start:end] if row.wordings]
    if len(rows) > 1 and all(_QUOTED.fullmatch(wording) for row in rows for wording in row.wordings):
        rows = [row._replace(wordings=list(map(_unquoted, row.wordings))) for row in rows]
    is_double_spaced = all(row.opens_paragraph for row in rows[1:])
    return [row._replace(opens_paragraph=False) for row in rows] if is_double_spaced else rows, around


def verdicts_in(reply: str) -> dict[int, bool]:
    """Each number that it answers Yes or No."""
    found = re.findall(r"^\W*(?:sentence )?(\d*)\W*(yes|no)\b", reply, re.IGNORECASE | re.MULTILINE)
    return {int(number or place): word.lower() == "yes" for place, (number, word) in enumerate(found, 1)}


def _lines(reply: str) -> list[str]:
    """Of the last turn, if the whole chat was copied."""
    text = "\n".join(line.rstrip() for line in compose(reply).splitlines())
    text = _FENCE_ON_SCREEN.sub("```", text)
    text = _CLOSES_ON_ITS_LINE.sub("\n```", _OPENS_ON_ITS_LINE.sub("```\n", _BETWEEN_ROWS.sub("", text)))
    text = talk.with_preface_apart(_SPEAKER.split(text)[-1])
    return [line for line in text.split("\n") if not talk.is_window_label(line.strip())]


def _inside_fence(lines: list[str]) -> tuple[list[str], list[str]]:
    """The first block of code, and the lines outside it. One that is not closed runs to the end."""
    fences = [at for at, line in enumerate(lines) if _FENCE.fullmatch(line)]
    start, end = [*fences, len(lines), len(lines)][:2]
    if not any(lines[start + 1 : end]):
        return [line for line in lines if not _FENCE.fullmatch(line)], []
    outside = [_unmarked(line).strip() for line in lines[:start] + lines[end:] if not _FENCE.fullmatch(line)]
    return unwrapped("\n".join(lines[start + 1 : end])).split("\n"), outside


def _end_of_text(lines: list[str], marked: list[str], filled: list[int]) -> int:
    """How many of the `filled` lines come before the remarks on them."""
    end = len(filled)
    for place, at in enumerate(filled[1:], 1):
        is_ruled_off = any(map(_RULE.fullmatch, marked[filled[place - 1] : at]))
        if talk.is_report(lines[at].strip()) or (is_ruled_off and _is_remark(lines[at], talk.mentions_the_work)):
            end = place
            break
    while end > 1 and _is_remark(lines[filled[end - 1]], talk.is_closing_remark):
        end -= 1
    return end


def _is_remark(line: str, test: Callable[[str], bool]) -> bool:
    return not _is_row(line) and test(line.strip())


def _is_row(line: str) -> bool:
    return bool(_NUMBER.match(line.strip())) or "|" in line or "\t" in line.strip()


def _unmarked(line: str) -> str:
    line = _DECORATION.sub("", _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", line)))  # twice, for bold within italics
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), line).replace("\xa0", " ").rstrip()


def _unquoted(text: str) -> str:
    return quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text


def _rows(answer: str) -> list[Row]:
    """A row for each line, but for one that only lists more wordings of the sentence before it."""
    rows: list[Row] = []
    follows_blank = is_listing = False
    for line in unwrapped(answer).splitlines():
        bare = _BULLET.sub("", line.strip("| \t"))
        label = _NUMBER.match(bare)
        cells = [" ".join(cell.split()) for cell in re.split(r"[|\t]|<br ?/?>", bare[label.end() :] if label else bare)]
        if not label and all(map(_COLUMN.fullmatch, cells)) and bare:
            continue
        if not label and _BREAK.fullmatch(bare):
            follows_blank = True
            continue
        number = int(label[1] or label[2]) if label else None
        wordings = [
            _SIZE_LABEL.sub("", _BULLET.sub("", cell)) for cell in cells if is_word(cell) and not cell.isdigit()
        ]
        last = rows[-1] if rows else Row(None, [], False)
        if label:
            goes_on = bool(label[3]) and number == last.number  # as "1b." does
        else:
            is_under = line.startswith((" ", "\t", "|")) or bool(_BULLET.match(line) or _SIZE_LABEL.match(bare))
            goes_on = last.number is not None and (
                (is_under and (is_listing or not follows_blank))
                or (is_listing and (not last.wordings or _share_words(last.wordings[0], bare)))
            )
        if goes_on:
            last.wordings.extend(wordings)
        elif label or wordings:
            rows.append(Row(number, wordings, follows_blank))
            is_listing = len(wordings) < 2 or line.endswith("|")
        follows_blank = False
    return rows


def _share_words(wording: str, other: str) -> bool:
    """Whether they have as much in common as two wordings of one sentence do."""
    words, others = set(letter_runs(wording)), set(letter_runs(other))
    return 2 * len(words & others) >= min(len(words), len(others))
