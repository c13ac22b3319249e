"""An item's id: a hash of its source and target style, a hyphen, and a hash of its output.

It has only consonants, so no spreadsheet takes it for a number, a date or a word. Raters' files
hold these ids, so a change here would make every packet that is out unreadable.
"""

import re
import unicodedata

from stylegauge.files.storage import fingerprint

_LETTERS = "bcdfghjklmnpqrstvwxz"
_SOURCE_LETTERS, _OUTPUT_LETTERS = 8, 6


def as_seen(text: str) -> str:
    """Without the differences that no rater can see."""
    return re.sub(r"[ \t]+", " ", unicodedata.normalize("NFC", text)).strip()


def source_id(source: str, target: str | None) -> str:
    return _hash([as_seen(source), target], _SOURCE_LETTERS)


def output_id(source: str, output: str) -> str:
    """The id of this rewrite of the source that has the id `source`."""
    return _sealed(f"{source}-{_hash([source, 'output', as_seen(output)], _OUTPUT_LETTERS)}")


def check_id(source: str, check: str) -> str:
    """It differs from the id of an output with the same text, so a check never scores a system."""
    return _sealed(f"{source}-{_hash([source, 'check', check], _OUTPUT_LETTERS)}")


def source_of(item: str) -> str:
    return item[:_SOURCE_LETTERS]


def is_item_id(item: str) -> bool:
    """The last letter follows from the others, which exposes 19 typing mistakes in 20."""
    return item == _sealed(item[:-1])


def as_number(source: str) -> int:
    return int(fingerprint(source), 16)


def _sealed(item: str) -> str:
    return item + _hash(item, 1)


def _hash(value: object, letters: int) -> str:
    number, base = int(fingerprint(value), 16), len(_LETTERS)
    return "".join(_LETTERS[number // base**place % base] for place in range(letters))
