"""What the `results.json` of `shortcut` holds."""

from typing import Literal, NotRequired, TypedDict

from stylegauge.core.topic_confounding import Description
from stylegauge.core.topic_reliance import Finding


class ShortcutSettings(TypedDict):
    """`topic` and `id` name columns. Without `topic`, the topics were found."""

    topic: str | None
    id: str | None
    seed: int
    resamples: int


class ShortcutData(TypedDict):
    """What identifies the table, without its text."""

    labels: list[str]
    hash: str


class ShortcutResults(Description, Finding):
    """What `stylegauge.shortcut` returns."""

    kind: Literal["shortcut"]
    format: int
    versions: dict[str, str]
    settings: ShortcutSettings
    data: ShortcutData
    topics: int
    clusterings: NotRequired[int]  # the first release's results lack it
