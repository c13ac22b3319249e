"""The options of `shortcut`, for the function and the command."""

from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import Pairs, PathLike
from stylegauge.options import option


@dataclass(frozen=True)
class ShortcutOptions:
    """The table, the names of its columns, and how to find topics where it has none."""

    table: object = option(
        "table", "Held-out text, label and prediction, a row each.", ..., is_argument=True
    )
    _: KW_ONLY
    text: str | None = option("COLUMN", "The text. [default: text]")
    label: str | None = option("COLUMN", "The true label. [default: label]")
    prediction: str | None = option("COLUMN", "Your label. [default: prediction]")
    topic: str | None = option("COLUMN", "The topic. [default: topic, or found]")
    topics: int | None = option("N", "Find this many topics in the text.")
    id: str | None = option("COLUMN", "Rows with one value here have the same content.")
    label_map: Pairs = option("OLD=LABEL", "Rename a prediction; repeat it.", repeats=True)
    seed: int = option("N", "For the topics and the resamples.", 0)
    out: PathLike | None = option("DIR", "Write the results and the report there.")
