"""Markdown, with the keywords in bold and nothing else acted on."""

import re
from collections.abc import Sequence

from keywright.formats.pieces import Piece, cut
from keywright.rules.result import Verdict

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=//)")
_BLOCK_MARKUP = re.compile(r"^\d+(?=[.)](?:\s|$))|^(?=[-+=])")


def markdown(texts: Sequence[Verdict]) -> str:
    if len(texts) == 1:
        return _marked(texts[0]) + "\n"
    return "\n".join(f"## {number}\n\n{_marked(text)}\n" for number, text in enumerate(texts, 1))


def _marked(verdict: Verdict) -> str:
    lines = "".join(map(_piece, cut(verdict))).split("\n")
    text = "\n".join(_BLOCK_MARKUP.sub(r"\g<0>\\", line.strip()) for line in lines)
    return re.sub(r"(?<=.)\n(?=.)", "  \n", text)  # two spaces keep a line break


def _piece(piece: Piece) -> str:
    text = _INLINE_MARKUP.sub(r"\\\g<0>", piece.text)
    return re.sub(r"\S(?:.*\S)?", r"**\g<0>**", text) if piece.keyword else text
