"""Text as people save it: any common encoding, any line ending.

UTF-8, UTF-16 and UTF-32 are read, and so are the usual Windows code pages of European and East
Asian languages. For those, a warning names the encoding and quotes a passage to check, as a few
words may be too little to tell them apart. A file has one encoding, and may be gzipped or zipped.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.files import limits
from stylegauge.files.archives import unwrapped
from stylegauge.progress import log
from stylegauge.text.escaping import printable

# Left to choose from all that it knows, chardet takes "café crème" for Latvian.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "gb18030", "big5", "cp932", "cp949"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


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
    except UserError:
        raise
    except ValueError:  # a NUL or half a character
        raise UserError(f"{str(path)[:60]!r} is no valid path. Check it.") from None


def _encoding(data: bytes) -> str:
    # Loading chardet's models takes 0.17 s, which most files can be spared. UTF-16 has NULs.
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    detected = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return detected["encoding"] or "utf-8"  # it names none for what it takes to be binary


def decode(data: bytes, name: str) -> str:
    """`name` is the file's, for messages. A warning names any encoding that is not Unicode."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{name}, line {line}: this is damaged, or is not text in a known encoding. "
            "Save it as UTF-8."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: a NUL byte, so this is not text. Save it as UTF-8.")
    if not encoding.startswith("utf") and (example := _BEYOND_ASCII.search(text)):
        start = example.start()
        line, passage = text.count("\n", 0, start) + 1, text[max(start - 15, 0) : start + 25]
        log.warning(
            f"{printable(name)} is not Unicode, and was read as {encoding}: line {line} has "
            f"{passage!r}. If that is garbled, save the file as UTF-8."
        )
    # Files joined with `cat` have a byte order mark in the middle too. DOS ends one with ^Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def without_surrogates(text: str) -> str:
    """An emoji that was cut in two is valid in JSON and Python, but cannot be written as UTF-8."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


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
