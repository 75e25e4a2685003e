"""A CSV or TSV file written again with other texts in some cells, and every other byte as it was."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO

from keywright.files.sheets import guarded
from keywright.files.tables import SEPARATORS, Origin, is_filled, split_rows
from keywright.files.text import text_encoding

Edits = Iterator[tuple[int, Mapping[int, str]]]  # a row's number, rising, and its new texts by their place in it

_BYTE_ORDER_MARK = "\ufeff"
_NEEDS_QUOTES = re.compile(rf'[{SEPARATORS}"\r\n]|^ ')


def refill_text(original: IO[bytes], origin: Origin, edits: Edits, file: IO[bytes], width: int, separator: str) -> None:
    """Rows are filled out to `width` cells. The `separator` may be another than the original's, if that had none."""
    encoding = text_encoding(original)
    original.seek(0)
    lines = io.TextIOWrapper(original, encoding, newline="")
    try:
        first = lines.readline()
        file.write(_BYTE_ORDER_MARK.encode(encoding) if first.startswith(_BYTE_ORDER_MARK) else b"")
        unread = chain([first.removeprefix(_BYTE_ORDER_MARK)], lines)
        file.writelines(line.encode(encoding) for line in islice(unread, origin.lines_above))
        file.writelines(row.encode(encoding) for row in _text_rows(unread, origin, edits, width, separator))
    finally:
        lines.detach()


def _text_rows(lines: Iterator[str], origin: Origin, edits: Edits, width: int, separator: str) -> Iterator[str]:
    mark = re.escape(origin.separator)
    field = re.compile(rf'{mark}( *+"(?:[^"]++|"")*+"|[^{mark}]*+)')
    taken: list[str] = []  # the lines of the row that was last read

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    due, texts = next(edits, (0, {}))
    for number, row in enumerate(split_rows("the table", taking(), origin.separator), origin.header_number):
        typed = "".join(taken)
        taken.clear()
        if number != due and (len(row.cells) >= width or not is_filled(row.cells)):
            yield typed
            continue
        content = typed.rstrip("\r\n")
        fields = field.findall(origin.separator + content)
        if separator != origin.separator:
            fields = [_text_field(cell, "") for cell in row.cells]
        fields += [""] * (width - len(fields))
        if number == due:
            fields += [""] * (max(texts) + 1 - len(fields))
            for place, text in texts.items():
                fields[place] = _text_field(guarded(text), fields[place])
            due, texts = next(edits, (0, {}))
        yield separator.join(fields) + typed[len(content) :]


def _text_field(text: str, before: str) -> str:
    return '"' + text.replace('"', '""') + '"' if before.startswith('"') or _NEEDS_QUOTES.search(text) else text
