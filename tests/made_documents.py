"""Small documents, made in memory."""

import io

from keywright.files.records import read_document
from keywright.files.text import Upload


def read(name, content):
    return read_document(Upload(name, content if isinstance(content, bytes) else content.encode()))


def pdf(*pages, trailer="", rotation=0):
    """Each page is a content stream."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        objects.append(f"<</Type/Page/Rotate {rotation}/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def lines(top, *texts, size=12, state=""):
    return f"q {state} BT /F {size} Tf 14 TL 72 {top} Td {' T* '.join(f'({text}) Tj' for text in texts)} ET Q\n"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()
