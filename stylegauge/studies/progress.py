"""What a study of many trainings returns when it is not asked to finish."""

from typing import Literal, TypedDict


class Progress(TypedDict):
    """The result of a shard or a dry run: how many runs there are, and the names of those left."""

    kind: Literal["progress"]
    runs: int
    to_do: list[str]
