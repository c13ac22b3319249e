"""The results of `overlap`."""

from typing import Any


def to_2(results: dict[str, Any]) -> None:
    pass
