"""The body of a Word document as it reads with its changes accepted, without hidden text or comments."""

import io
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn

from keywright.errors import InputError
from keywright.files.archives import DAMAGE, check_unpacked_size

_MAX_UNPACKED_MEGABYTES = 50
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box, once more
_PARAGRAPH, _RUN, _ROW, _CELL = map(qn, ("w:p", "w:r", "w:tr", "w:tc"))


def word_text(data: bytes, name: str) -> str:
    try:
        check_unpacked_size(data, name, _MAX_UNPACKED_MEGABYTES)
        document = docx.Document(io.BytesIO(data))
        body, hidden_styles = document.element.body, _hidden_styles(document)
        for gone in list(body.iter(qn("w:del"), qn("w:moveFrom"), _FALLBACK)):
            gone.getparent().remove(gone)
        text = "\n\n".join(filter(None, _blocks(body, hidden_styles)))
    except InputError:
        raise
    except (*DAMAGE, OpcError, AttributeError):
        raise InputError(f"{name} is not a Word document, or is damaged; save it as .docx, PDF or text") from None
    if not text:
        raise InputError(f"{name} has no text; if it holds pictures of pages, run them through OCR first")
    return text


def _blocks(body: Any, hidden_styles: set[str]) -> list[str]:
    """Paragraphs, and a table's rows with tabs between their cells."""
    blocks: dict[Any, dict[Any, list[str]]] = {}
    for paragraph in body.iter(_PARAGRAPH):
        runs = (run for run in paragraph.iter(_RUN) if next(run.iterancestors(_PARAGRAPH)) is paragraph)
        text = "".join(run.text for run in runs if not _is_hidden(run, paragraph, hidden_styles))
        row, cell = (next(paragraph.iterancestors(tag), paragraph) for tag in (_ROW, _CELL))
        blocks.setdefault(row, {}).setdefault(cell, []).append(text.strip())
    return ["\t".join(" ".join(filter(None, cell)) for cell in row.values()).strip() for row in blocks.values()]


def _is_hidden(run: Any, paragraph: Any, hidden_styles: set[str]) -> bool:
    if run.rPr is not None and run.rPr.vanish is not None:
        return run.rPr.vanish.val
    return bool(hidden_styles) and (run.style in hidden_styles or paragraph.style in hidden_styles)


def _hidden_styles(document: Any) -> set[str]:
    hidden: set[str] = set()
    styles = [style for style in document.styles if hasattr(style, "font")]
    found = {style.style_id for style in styles if style.font.hidden}
    while found:
        hidden |= found
        heirs = (style for style in styles if style.element.basedOn_val in found and style.font.hidden is None)
        found = {style.style_id for style in heirs} - hidden
    return hidden
