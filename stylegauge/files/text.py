"""Text as people save it: any common encoding, any line ending."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from stylegauge.core.errors import UserError
from stylegauge.core.progress import log
from stylegauge.files import limits
from stylegauge.files.archives import unwrapped

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# In Western text few letters are outside ASCII; in other scripts whole words are.
_STRAY_SHARE = 0.2


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("stylegauge_stray", _as_windows_1252)


def read_bytes(path: Path) -> bytes:
    too_large = UserError(f"{path} is over {limits.MAX_BYTES >> 30} GiB. Give a part of it.")
    try:
        if path.stat().st_size > limits.MAX_BYTES:
            raise too_large
        if path.is_file():
            return path.read_bytes()
        data = bytearray()
        with path.open("rb") as pipe:  # whose size shows only as it is read
            while block := pipe.read(1 << 20):
                data += block
                if len(data) > limits.MAX_BYTES:
                    raise too_large
        return bytes(data)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def decode(data: bytes, name: str) -> str:
    """`name` is the file's, for messages. Any guess is logged as a warning."""
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            raise UserError(f"{name} is damaged or is not text. Save it as UTF-8.") from None
    else:
        text = _decode_narrow(data, name)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: a NUL byte, so this is not text. Save it as UTF-8.")
    # Files joined with `cat` have a byte order mark in the middle too. DOS ends one with ^Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > min(len(data), 4096) / 20 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_narrow(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    strays = list(map(len, re.findall("[\udc80-\udcff]+", data.decode("utf-8", "surrogateescape"))))
    in_words = sum(length for length in strays if length > 3)
    if sum(strays) <= 4 or (sum(strays) <= _STRAY_SHARE * len(data) and in_words < sum(strays) / 2):
        log.warning(
            f"{name}, from line {line}: bytes that are not UTF-8 were read as Windows-1252."
        )
        return data.decode("utf-8", "stylegauge_stray")
    from charset_normalizer import from_bytes

    guess = from_bytes(data).best()
    if guess is None:
        raise UserError(f"{name}, line {line}: not text in a known encoding. Save it as UTF-8.")
    log.warning(f"{name} is not UTF-8, and was read as {guess.encoding}. Check its text.")
    return str(guess)


def split_lines(text: str) -> list[str]:
    """Only a line ending ends a line: str.splitlines would also cut at U+2028 and shift rows."""
    lines = text.split("\n" if "\n" in text.rstrip("\n") or "\r" not in text.rstrip() else "\r")
    if lines[-1] in ("", "\n"):
        lines.pop()
    return [line.strip("\r\n") for line in lines]


def check_line_length(lines: Sequence[str], name: str) -> None:
    if max(map(len, lines), default=0) > limits.MAX_LINE:
        number = next(n for n, line in enumerate(lines, 1) if len(line) > limits.MAX_LINE)
        raise UserError(
            f"{name}, line {number} is over {limits.MAX_LINE:,} characters long. "
            "Check that it is the right file, or split the line."
        )


def to_lines(data: bytes, name: str) -> list[str]:
    """Of a text file that may be gzipped or zipped."""
    lines = split_lines(decode(unwrapped(data, name), name))
    check_line_length(lines, name)
    return lines
