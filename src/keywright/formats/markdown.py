"""Markdown, with the keywords in bold and nothing else acted on."""

import re
from collections.abc import Sequence

from keywright.formats.appendices import Entry, appendices
from keywright.formats.extras import Extras
from keywright.formats.pieces import Piece, cut
from keywright.rules.result import Verdict

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=//)")
_BLOCK_MARKUP = re.compile(r"^\d+(?=[.)](?:\s|$))|^(?=[-+=])")


def markdown(texts: Sequence[Verdict], extras: Extras) -> str:
    blocks = [f"# {_piece(Piece(extras.title))}"] if extras.title else []
    for number, text in enumerate(texts, 1):
        blocks += [f"## {number}"] * (len(texts) > 1) + [_section(text), *_lines(extras.asked(number - 1))]
    if extras.glossary:
        lines = (
            f"- {_piece(Piece(word, word))}: {_piece(Piece(meaning))}" for word, meaning in extras.glossary.items()
        )
        blocks += ["## Glossary", "\n".join(lines)]
    if any(extras.questions):
        blocks.append("## Answers")
        for at in range(len(texts)):
            blocks += [f"### {at + 1}"] * (len(texts) > 1) + _lines(extras.key(at))
    return "\n\n".join(blocks) + "\n"


def _lines(lines: list[str]) -> list[str]:
    return [_piece(Piece(line)) for line in lines]


def _section(verdict: Verdict) -> str:
    lists = [f"### {heading}\n\n" + "\n".join(map(_item, entries)) for heading, entries in appendices(verdict).items()]
    return "\n\n".join([_marked(verdict), *lists])


def _item(entry: Entry) -> str:
    return "- " + "  \n  ".join(f"*{label}:* {_piece(Piece(quoted))}" for label, quoted in entry)


def _marked(verdict: Verdict) -> str:
    lines = "".join(map(_piece, cut(verdict))).split("\n")
    text = "\n".join(_BLOCK_MARKUP.sub(r"\g<0>\\", line.strip()) for line in lines)
    return re.sub(r"(?<=.)\n(?=.)", "  \n", text)  # two spaces keep a line break


def _piece(piece: Piece) -> str:
    text = _INLINE_MARKUP.sub(r"\\\g<0>", piece.text)
    return re.sub(r"\S(?:.*\S)?", r"**\g<0>**", text) if piece.keyword else text
