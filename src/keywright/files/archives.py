"""Office files are zip archives of XML, and a small one can unpack to gigabytes."""

import io
import shutil
import zlib
from collections.abc import Callable, Iterable, Mapping
from zipfile import BadZipFile, ZipFile, ZipInfo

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


def with_parts_changed(archive: ZipFile, changes: Mapping[str, Callable[[bytes], Iterable[bytes]]]) -> bytes:
    """A copy in which each named part has gone through its function."""
    with ZipFile(packed := io.BytesIO(), "w") as copy:
        for part in archive.infolist():
            like = ZipInfo(part.filename, part.date_time)
            like.compress_type = part.compress_type
            with archive.open(part) as before, copy.open(like, "w") as after:
                if part.filename in changes:
                    after.writelines(changes[part.filename](before.read()))
                else:
                    shutil.copyfileobj(before, after)  # a picture may unpack to more than memory holds
    return packed.getvalue()
