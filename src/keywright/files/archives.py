"""Office files are zip archives of XML, and a small one can unpack to gigabytes."""

import io
import zlib
from zipfile import BadZipFile, ZipFile

from keywright.errors import InputError
from keywright.files.text import MEGABYTE, Source

DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, TypeError, ValueError)
_MOST_PACKING = 250  # times; tables reach about 30


def check_unpacked_size(data: bytes, source: Source, most_megabytes: int) -> None:
    """zipfile reads no more than the size that an archive declares."""
    with ZipFile(io.BytesIO(data)) as archive:
        # A photograph is packed already, and counts only for what it grows.
        size = sum(part.file_size - part.compress_size * ("/media/" in part.filename) for part in archive.infolist())
    if size > min(most_megabytes * MEGABYTE, max(5 * MEGABYTE, _MOST_PACKING * len(data))):
        raise InputError(
            f"{source} unpacks to {size / MEGABYTE:,.0f} MB, over the limit of {most_megabytes} MB or "
            f"{_MOST_PACKING} times its size; split it into parts, or save it as text"
        )
