"""The results of `shortcut`."""

from typing import Any


def to_2(results: dict[str, Any]) -> None:
    pass
