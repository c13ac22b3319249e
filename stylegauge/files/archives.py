"""Files inside zip and gzip archives, recognised by content."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from stylegauge.errors import UserError, first_line
from stylegauge.files import limits

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_CLUTTER = {"thumbs.db", "desktop.ini"}


def is_clutter(path: PurePosixPath) -> bool:
    """What an operating system or an editor leaves beside the user's files."""
    hidden = any(part.startswith((".", "__", "~$")) for part in path.parts)
    return hidden or path.name.lower() in _CLUTTER or path.name.endswith("~")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(
            f"{name} is a truncated or damaged archive ({first_line(error)}). "
            "Download or copy it again."
        ) from None


def too_expanded(name: str, limit: int) -> UserError:
    return UserError(
        f"{name} expands to more than {limit >> 20:,} MiB, the limit for a file of its size. "
        "Check that it is the right file, and unpack it yourself if it is."
    )


def gunzipped(data: bytes, name: str) -> bytes:
    """Anything but gzip is returned as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    limit, size = limits.expansion_limit(len(data)), 0
    with _explaining_damage(name), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while block := stream.read(1 << 20):  # counted first, so that a refusal takes no memory
            if (size := size + len(block)) > limit:
                raise too_expanded(name, limit)
        stream.seek(0)
        return stream.read()


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    with _explaining_damage(name):
        archive = zipfile.ZipFile(io.BytesIO(data))
    members, limit = archive.infolist(), limits.expansion_limit(len(data))
    if len(members) > limits.MAX_MEMBERS:
        raise UserError(f"{name} holds more than {limits.MAX_MEMBERS:,} files. Give fewer.")
    if sum(member.file_size for member in members) > limit:
        raise too_expanded(name, limit)
    # zipfile stops at a member's declared size only with these two.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise UserError(
            f"{name} uses an unusual compression. Unpack it, or zip it in the usual way."
        )
    return archive


def unpack(data: bytes, name: str, wanted: Callable[[str], bool] = bool) -> dict[str, bytes]:
    """By path, the members of a zip that are `wanted`. Any other file is its own member, ""."""
    if not is_zip(data):
        return {"": gunzipped(data, name)}
    with open_zip(data, name) as archive, _explaining_damage(name):
        return {
            member.filename: archive.open(member).read(member.file_size + 1)
            for member in archive.infolist()
            if not (member.is_dir() or is_clutter(PurePosixPath(member.filename)))
            and wanted(member.filename)
        }


def unwrapped(data: bytes, name: str) -> bytes:
    """The one file that a gzip or a zip holds."""
    members = unpack(data, name)
    if len(members) != 1:
        raise UserError(f"{name} holds {len(members)} files. Unpack it, and give the one to read.")
    return members.popitem()[1]
