"""A workbook written again with other texts in some cells.

Its sheet's XML is edited in place, since openpyxl would drop charts, pictures and the saved values of formulas.
"""

import re
from collections.abc import Iterator, Mapping
from typing import IO
from xml.sax.saxutils import escape

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter

from keywright.files.archives import with_parts_changed
from keywright.files.refilling import Edits
from keywright.files.sheets import storable, without_escapes
from keywright.files.tables import Origin

_ELEMENT = rb"<((?:\w+:)?)%s(\s[^>]*?)?(?:/>|>(.*?)</\1%s>)"  # its prefix, attributes and content
_ROW, _CELL = (re.compile(_ELEMENT % (tag, tag), re.DOTALL) for tag in (b"row", b"c"))


def refill_workbook(original: IO[bytes], origin: Origin, edits: Edits, file: IO[bytes], width: int) -> None:
    """A cell keeps its format. The sheet becomes at least `width` cells wide."""
    reader = ExcelReader(original, read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    sheet = next(part.target for found, part in reader.parser.find_sheets() if found.name == origin.sheet)
    changes = {
        sheet: lambda part: _sheet_pieces(_widened(part, width), edits, origin.header_number),
        reader.parser.workbook_part_name: lambda part: [_recalculating(part)],
    }
    with reader.archive as archive:
        file.write(with_parts_changed(archive, changes))


def _recalculating(workbook: bytes) -> bytes:
    """A formula may depend on a cell that was filled. Without a calcPr element, Excel calculates anew anyway."""
    workbook = re.sub(rb"""\sfullCalcOnLoad=["']\w+["']""", b"", workbook)
    return re.sub(rb"<(?:\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', workbook)


def _widened(sheet: bytes, width: int) -> bytes:
    """Some programs read no further than the size that a sheet records."""
    size = re.search(rb"""<(?:\w+:)?dimension ref=["'](\w+:)?([A-Z]+)\d""", sheet)
    if not size or _place(size[2]) >= width - 1:
        return sheet
    return sheet[: size.start(2)] + (b"" if size[1] else b"A1:") + _letters(width - 1) + sheet[size.end(2) :]


def _sheet_pieces(sheet: bytes, edits: Edits, header_number: int) -> Iterator[bytes]:
    rows, number, copied = _ROW.finditer(sheet), 0, 0
    for due, texts in edits:
        while number < due:
            row = next(rows)
            number = int(_attribute(row, b"r") or number + 1)
        prefix, attributes, content = row.groups(b"")
        attributes = re.sub(rb"""\sspans=["'][^"']*["']""", b"", attributes)  # a hint, which may no longer hold
        content = _sheet_cells(prefix, number, content, texts, is_header=number == header_number)
        yield sheet[copied : row.start()] + b"<%srow%s>%s</%srow>" % (prefix, attributes, content, prefix)
        copied = row.end()
    yield sheet[copied:]


def _sheet_cells(prefix: bytes, number: int, content: bytes, texts: Mapping[int, str], is_header: bool) -> bytes:
    cells, styles, place, end = {}, {}, -1, 0
    for cell in _CELL.finditer(content):
        place = _place(name) if (name := _attribute(cell, b"r")) else place + 1
        cells[place], styles[place], end = cell[0], _attribute(cell, b"s"), cell.end()
    for place, text in texts.items():
        style = styles.get(place) or (is_header and styles[max(styles)])  # a new heading looks like the last
        cells[place] = b'<%(p)sc r="%(name)s"%(style)s t="inlineStr"><%(p)sis>%(text)s</%(p)sis></%(p)sc>' % {
            b"p": prefix,
            b"name": b"%s%d" % (_letters(place), number),
            b"style": b' s="%s"' % style if style else b"",
            b"text": b'<%st xml:space="preserve">%s</%st>' % (prefix, _xml(text), prefix),
        }
    return b"".join(cells[place] for place in sorted(cells)) + content[end:]


def _xml(text: str) -> bytes:
    return escape(without_escapes(storable(text))).encode("ascii", "xmlcharrefreplace")


def _attribute(element: re.Match[bytes], name: bytes) -> bytes | None:
    found = re.search(rb"""\s%s\s*=\s*["']([^"']*)""" % name, element[2] or b"")
    return found[1] if found else None


def _place(cell_name: bytes) -> int:
    return column_index_from_string(cell_name.rstrip(b"0123456789").decode()) - 1


def _letters(place: int) -> bytes:
    return get_column_letter(place + 1).encode()
