"""Files from the page, read as the command line reads them."""

from typing import Any

from pydantic import Base64Bytes, BaseModel

from keywright.errors import InputError
from keywright.files.notes import collecting_notes
from keywright.files.records import read_document
from keywright.files.text import Upload


class SentFile(BaseModel):
    name: str
    content: Base64Bytes

    @property
    def upload(self) -> Upload:
        return Upload(self.name, self.content)


def document(file: SentFile) -> dict[str, Any]:
    with collecting_notes() as notes:
        text = read_document(file.upload)
    if not text.strip():
        raise InputError(f"{file.name} holds no text; choose another file")
    return {"text": text, "notes": notes}
