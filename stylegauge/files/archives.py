"""Files inside zip and gzip archives, recognised by content."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO

from stylegauge.core.errors import UserError, first_line

# The largest Bible we know expands to 20 MB.
MAX_EXPANDED_BYTES = 1 << 30


def unpack(data: bytes, name: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Members by name: those of a zip that are `wanted`, or else the one file itself."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return {name: _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)), name)}
        if not data.startswith(b"PK"):
            return {name: data}
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {
                f"{name}:{member}": _read_limited(archive.open(member), name)
                for member in archive.namelist()
                if not PurePosixPath(member).name.startswith(".") and wanted(member)
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise UserError(
            f"{name} is a truncated or damaged archive ({first_line(error)}). "
            "Download or copy it again."
        ) from None


def _read_limited(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data = bytearray()
    while block := stream.read(1 << 20):
        data += block
        if len(data) > MAX_EXPANDED_BYTES:
            raise UserError(f"{name} expands to more than 1 GiB. Check that it is the right file.")
    return bytes(data)
